/* Finds the secrets in a text of several words. secrets.c implements it. */
#pragma once
#include "in_word.h"

/** See secrets_find_in_arguments() for the arguments. */
void secret_search_arguments(struct secret_marks *marks, struct slice arguments, uint64_t cut_arguments);
void secret_search_script(struct secret_marks *marks, struct slice script);
/** Takes the quoted strings of a line that strace wrote for the words of a command. */
void secret_search_trace(struct secret_marks *marks, struct slice line);
