/* Where results go: standard output, or a file that appears whole or not at all. */
#pragma once
#include <stdbool.h>
#include <stdio.h>

#include "base/error.h"

struct output {
	FILE *file;       /* write freely: output_commit() finds any failure */
	char *path;       /* NULL for standard output */
	bool replaces;    /* false when `path` is a device or FIFO, which is written directly */
	char *draft_path; /* NULL while the draft has no name */
};

/** NULL and "-" are standard output. */
MUST_CHECK struct error *output_open(struct output *output, const char *path);
/** Flushes, and puts a file in place. After a failure the file's earlier contents are untouched. */
MUST_CHECK struct error *output_commit(struct output *output);
/** Drops what was not committed. Safe on a zeroed or committed output. */
void output_deinit(struct output *output);
/** /dev/stdout and its like may lead to a regular file, but mean the stream that the shell opened. */
bool output_names_a_descriptor(const char *path);
