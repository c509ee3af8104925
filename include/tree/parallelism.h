/*
 * How many processes were active at each moment. A process is active while it has no living child, or while
 * the critical path is charged to it: a shell that waits for a command does not count.
 */
#pragma once
#include "tree/critical_path.h"

struct parallelism_step {
	struct span span; /* not empty */
	uint32_t active;
	const struct path_segment *segment; /* the critical path meanwhile; NULL outside the root's lifetime */
};

/**
 * Calls `visit` for consecutive spans, from the first process's start to the last one's end, which may be after
 * the root's. Neighbours can have the same count. Nothing is stored: there are up to five steps a process.
 */
void parallelism_sweep(const struct forest *forest, const struct critical_path *path,
                       void (*visit)(void *context, const struct parallelism_step *step), void *context);
