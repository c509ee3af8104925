/* The values of environment variables that have a secret's name. They are masked wherever they appear. */
#pragma once
#include "in_word.h"

/** `variable` is NAME=VALUE. Short values, paths and switches are ignored. */
void known_values_learn(struct slice variable);
/** Changes whenever a value is learned. */
size_t known_values_version(void);
/** If the text was cut, the start of a value at its end is marked too. */
void known_values_mark(struct secret_marks *marks, const struct decoded *text);
