/* The few largest phases of a run, for a line on the first screen. */
#pragma once
#include "tree/critical_path.h"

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
