/* The arguments of execve and execveat. They hold any text at all, so they are tokenised and never searched. */
#pragma once
#include "../parsed_line.h"

/**
 * Appends the decoded path to `text`, and then each argument with a NUL after it. Leaves `cur` past every
 * string of the call. Fails if a string or a list has no end.
 */
bool exec_arguments_parse(struct cursor *cur, bool has_descriptor, struct buffer *text,
                          struct exec_arguments *out);
