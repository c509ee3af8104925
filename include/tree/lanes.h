/*
 * Places execs on a timeline. An exec lies one level below its parent, on the same lane, if it fits there.
 * Otherwise it opens the first lane that is empty at its start. So the execs of a lane nest like calls.
 */
#pragma once
#include "analysis/filter.h"
#include "tree/forest.h"

/** Viewers limit how deep slices nest, so a longer chain goes on in another lane. */
#define LANES_MAX_DEPTH 64

struct lane_place {
	uint32_t lane; /* FOREST_NONE for an exec that is not shown */
	uint32_t depth;
};

struct lanes {
	struct lane_place *places; /* by exec */
	uint32_t count;
};

/** Shows the execs that `filter` accepts, and their ancestors. */
void lanes_init(struct lanes *lanes, const struct forest *forest, struct filter *filter);
/** Safe on all zeroes. */
void lanes_deinit(struct lanes *lanes);

/** False for FOREST_NONE. */
static inline bool lanes_show(const struct lanes *lanes, uint32_t exec)
{
	return exec != FOREST_NONE && lanes->places[exec].lane != FOREST_NONE;
}
