/*
 * Which exec led to which: an exec comes from the one that it replaced, or else from its parent. So the last
 * command of a script lies below the script like the others, though the shell ran it without a fork.
 */
#pragma once
#include "tree/critical_path.h"

/**
 * By exec, for the caller to free: the exec that led to it, or FOREST_NONE. That is always a smaller index, so
 * a loop over the execs goes down the tree, and a loop backwards goes up.
 */
NEVER_NULL uint32_t *lineage_create(const struct forest *forest);
/** By exec, for the caller to free: the time of the critical path in it and in all that it led to. */
NEVER_NULL int64_t *lineage_sum_path(const struct forest *forest, const struct critical_path *path,
                                     const uint32_t *above);
