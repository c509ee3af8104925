/* Sums over an exec and everything below it, as `above` in tree/attribution.h links them. */
#pragma once
#include "tree/critical_path.h"

/** By exec, for the caller to free: the time of the critical path in it and in all that it led to. */
NEVER_NULL int64_t *lineage_sum_path(const struct forest *forest, const struct critical_path *path);
