/* Lists of time by cause. */
#pragma once
#include "base/vector.h"
#include "model/exec.h"

struct cause_time {
	enum cause cause;
	struct slice on; /* as in struct blocked_time; borrowed */
	int64_t ns;
};

struct cause_times VECTOR_OF(struct cause_time);

/** Merges the entries that have the same cause and `on`, and puts the largest first. */
void causes_sort(struct cause_times *times);
/**
 * Appends the parts of `ns`, a time in which an exec was not seen blocked. `awake_ns` is all such time of the
 * exec. Its CPU time and its wait for a core are spread over that evenly, and what they do not cover is
 * unknown.
 */
void causes_split_awake(struct cause_times *times, const struct exec *exec, int64_t ns, int64_t awake_ns);

/** `ns` times `part` over `whole`, rounded down, and at most `ns`. */
static inline int64_t causes_share(int64_t ns, int64_t part, int64_t whole)
{
	return part >= whole ? ns : MIN(ns, (int64_t)((double)ns * ((double)part / (double)whole)));
}
