/* The few largest phases of a run, or parts of its compiles, for a line on the first screen. */
#pragma once
#include "tree/grouping.h"

/** A phase shorter than 1/N of the run is not named. */
#define MIN_PHASE_DIVISOR 40
/** Phases are shown only if 1/N of the run is in execs below their heads. */
#define MIN_PHASE_DEPTH_DIVISOR 4

/** Largest first. There are none where they would say no more than the labels do. */
struct main_groups {
	enum grouping_key key;
	int64_t whole_ns; /* of which they are shares */
	struct {
		struct buffer name; /* raw bytes */
		int64_t ns;
	} items[5];
	size_t count;
};

void main_groups_of_phases(struct main_groups *groups, const struct forest *forest,
                           const struct critical_path *path);
/**
 * Splits the compiles, if they are a large part of the run, by source folder or else by target. It counts all
 * of them, because the critical path of a parallel build passes through only one job slot.
 */
void main_groups_of_compiles(struct main_groups *groups, const struct forest *forest,
                             const struct critical_path *path);
/** Safe on all zeroes. */
void main_groups_deinit(struct main_groups *groups);
