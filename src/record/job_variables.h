/* Logs the limit of jobs that a job runner finds in its environment. The variable's text may hold secrets. */
#pragma once
#include <sys/types.h>

#include "base/buffer.h"

/** The process has just started the program at `path`. Appends a `jobs` line if that is a job runner. */
void job_variables_add_line(struct buffer *lines, pid_t pid, struct slice path);
