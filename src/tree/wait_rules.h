/* What the critical path's rules need to know about one process. */
#pragma once
#include "tree/forest.h"

/** One event within this time of another is taken to follow from it. It allows for a busy machine. */
#define PROMPTLY_NS (20 * NS_PER_MS)

/** A process's children, as indexes in order of start. */
struct siblings {
	const uint32_t *items;
	size_t count;
};

/** The last exec of a process, or FOREST_NONE. */
uint32_t waiting_last_exec(const struct forest *forest, uint32_t process);
/** Whether an exec, which may be FOREST_NONE, runs one of the programs in a list that ends with NULL. */
bool waiting_program_is_among(const struct forest *forest, uint32_t exec, const char *const *programs);
/** Whether an exec is a program such as make, which waits for every child and joins none by pipes. */
bool waiting_runs_jobs(const struct forest *forest, uint32_t exec);
/** Whether a process was told to stop, rather than ending by itself. */
bool waiting_fate_is_stop(struct fate fate);
bool waiting_was_stopped(const struct forest *forest, uint32_t process);
