/* The part of a path that is the same in every run and every checkout. docs/labels.md describes the rules. */
#pragma once
#include "base/buffer.h"

/** Whether label_add_name() would mask anything. */
bool label_is_temporary(struct slice path);
/** Appends the name and the folders that surely lie inside the project. `output` may be empty. */
void label_add_source(struct buffer *out, struct slice path, struct slice output);
/** The same with fewer folders: scripts are often started from outside their project. */
void label_add_script(struct buffer *out, struct slice path);
