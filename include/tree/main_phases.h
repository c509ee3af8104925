/* The few largest phases of a run, for a line on the first screen. */
#pragma once
#include "tree/critical_path.h"

/** A phase shorter than 1/N of the run is not named. */
#define MIN_PHASE_DIVISOR 40
/** Phases are shown only if 1/N of the run is in execs below their heads. */
#define MIN_PHASE_DEPTH_DIVISOR 4

/** Largest first. There are none where they would say no more than the labels do. */
struct main_phases {
	struct {
		struct buffer name; /* raw bytes */
		int64_t path_ns;
	} items[5];
	size_t count;
};

void main_phases_init(struct main_phases *phases, const struct forest *forest,
                      const struct critical_path *path);
/** Safe on all zeroes. */
void main_phases_deinit(struct main_phases *phases);
