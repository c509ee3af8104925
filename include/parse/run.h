/* A run is one log, or the files of one `strace -ff`. */
#pragma once
#include <stdbool.h>
#include <stdint.h>

#include "base/error.h"
#include "base/vector.h"

struct run {
	char *name;           /* for messages */
	struct strings paths; /* "-" is standard input */
	bool file_per_task;   /* each path ends in ".<tid>" */
};

struct runs VECTOR_OF(struct run);

/** Groups files, folders and -ff prefixes into runs, in the order given. Always call runs_deinit(). */
MUST_CHECK struct error *runs_find(const char *const *operands, size_t count, struct runs *runs);
void runs_deinit(struct runs *runs);

/** Unix time of the last change to any of its files, or 0 for a pipe. */
int64_t run_written_ns(const struct run *run);

/** The number that ends a path of the form PREFIX.<digits>, or 0. */
int32_t run_task_of(const char *path);
