/* What the critical path's rules need to know about one process. */
#pragma once
#include "analysis/in_step.h"
#include "tree/forest.h"

/** A process's children, as indexes in order of start. */
struct siblings {
	const uint32_t *items;
	size_t count;
};

/** The last exec of a process, or FOREST_NONE. */
uint32_t wait_rules_last_exec(const struct forest *forest, uint32_t process);
/** Whether an exec, which may be FOREST_NONE, runs one of the programs in a list that ends with NULL. */
bool wait_rules_program_is_among(const struct forest *forest, uint32_t exec, const char *const *programs);
/** Whether an exec is a program such as make, which waits for every child and joins none by pipes. */
bool wait_rules_runs_jobs(const struct forest *forest, uint32_t exec);
bool wait_rules_was_stopped(const struct forest *forest, uint32_t process);
