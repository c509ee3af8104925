/*
 * Keeps the logs of `record` out of the current folder while the command runs, unless -o names them. There they
 * would fail a check for a clean tree, be staged by `git add -A`, or be removed by `git clean`.
 */
#pragma once
#include <stdbool.h>

#include "base/error.h"

struct staged_log {
	char *path, *temporary_path;
	int descriptor; /* keeps the contents even if the command empties the temporary folder */
};

/** Whether a log can be written elsewhere and then moved to `path`. A link or a pipe is written in place. */
bool default_log_can_be_staged(const char *path);
/** Creates the empty temporary file. On success, the caller must call default_log_deinit(). */
MUST_CHECK struct error *default_log_stage(const char *path, struct staged_log *log);
/** Moves the log to `path`. If another file has appeared there, `path` is first changed to a name beside it. */
MUST_CHECK struct error *default_log_publish(struct staged_log *log, bool is_private);
void default_log_deinit(struct staged_log *log);
