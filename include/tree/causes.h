/*
 * What an exec's time was spent on. The log says when a process was blocked and on what. The rest of its time
 * is split by the exec's totals of CPU time and of waiting for a core, and what those do not cover is unknown.
 */
#pragma once
#include "analysis/cause_times.h"
#include "tree/critical_path.h"

/** Appends the parts of an exec's self time, which add up to it. Appends nothing if that is not known. */
void causes_add_exec(struct cause_times *times, const struct forest *forest, uint32_t exec);

typedef void cause_visitor(void *context, size_t segment, struct cause_time time);

/** Calls `visit` with the parts of each segment, in order. They add up to the segment, and none is empty. */
void causes_visit_path(const struct forest *forest, const struct critical_path *path, cause_visitor *visit,
                       void *context);

/** For how long an exec, or a fork that it owns, was blocked for this cause, even while its children ran. */
int64_t causes_blocked_ns(const struct forest *forest, uint32_t exec, enum cause cause);
/** Whether the log says more about causes than an exec's CPU time does. */
bool causes_are_known(const struct forest *forest);
