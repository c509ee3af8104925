/*
 * Whether two siblings ran in step, as the stages of a pipeline do, going by their times alone.
 *
 * There are two tolerances. The critical path knows each fork and exit, and can ask for a close match. The gate
 * sees only execs, and must find the same stages in every run however busy the machine was.
 */
#pragma once
#include <stdbool.h>

#include "base/duration.h"

/** One event within this time of another is taken to follow from it. It allows for a busy machine. */
#define PROMPTLY_NS (20 * NS_PER_MS)
/** in_step_roughly() holds for no shorter span. */
#define IN_STEP_MIN_ROUGH_NS (100 * NS_PER_MS)

struct in_step_span {
	int64_t start_ns, end_ns;
};

/** `later` was forked promptly after `earlier`, which was still alive. No time is negative. */
bool in_step_started_together(struct in_step_span earlier, struct in_step_span later);
/** `last` ended promptly after `earlier`. No time is negative. */
bool in_step_ended_together(struct in_step_span earlier, struct in_step_span last);

/** `other` began and ended within a tenth of `duration_ns` of the exec that began at `start_ns`. */
bool in_step_roughly(struct in_step_span other, int64_t start_ns, int64_t duration_ns);
