/* Where results go: standard output, or a file that appears whole or not at all. */
#pragma once
#include <stdbool.h>
#include <stdio.h>
#include <sys/types.h>

#include "base/error.h"

struct output {
	FILE *file;    /* write freely: output_commit() finds any failure */
	char *path;    /* NULL for standard output */
	bool replaces; /* false when `path` is a device or FIFO, which is written directly */
};

/** NULL and "-" are standard output. */
MUST_CHECK struct error *output_open(struct output *output, const char *path);
/** Flushes, and puts a file in place. After a failure the file's earlier contents are untouched. */
MUST_CHECK struct error *output_commit(struct output *output);
/** Drops what was not committed. Safe on a zeroed or committed output. */
void output_deinit(struct output *output);
/** Replaces `path`, all at once, with a copy of the open file `source`. `mode` is for a new file. */
MUST_CHECK struct error *output_install(int source, const char *path, mode_t mode);
/** Fails if `path` is a read-only file. output_open() checks this too. */
MUST_CHECK struct error *output_check_writable(const char *path);
/** Whether it is a name such as /dev/stdout, which means an open stream even if it leads to a regular file. */
bool output_names_a_descriptor(const char *path);
