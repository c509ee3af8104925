/*
 * Guesses who ended a wait to open a named pipe. Nothing holds the other end until that wait is over, and a
 * writer such as `echo done >pipe` closes it again at once, so the recorder cannot see who it was. But a script
 * opens the pipe right after one of its commands has ended.
 */
#pragma once
#include "../wait_index.h"

/** Adds a guessed stretch for each such wait whose end coincides with the end of a process in one other job. */
void named_pipes_guess(struct wait_index *index, const struct forest *forest);
