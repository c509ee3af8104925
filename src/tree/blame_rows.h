/* Which row of a blame each segment of the critical path ended up in. */
#pragma once
#include "tree/blame.h"

uint32_t blame_group_of_segment(struct blame *blame, size_t segment);
/** By group, for the caller to free: the row that holds its time, or FOREST_NONE for an empty group. */
NEVER_NULL uint32_t *blame_rows_by_group(const struct blame *blame);
