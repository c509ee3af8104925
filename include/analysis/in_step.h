/* Whether two siblings ran in step, as the stages of a pipeline do, going by their times alone. */
#pragma once
#include <stdbool.h>

#include "base/duration.h"

/** One event within this time of another is taken to follow from it. It allows for a busy machine. */
#define PROMPTLY_NS (20 * NS_PER_MS)

struct in_step_span {
	int64_t start_ns, end_ns;
};

/** `later` was forked promptly after `earlier`, which was still alive. No time is negative. */
bool in_step_started_together(struct in_step_span earlier, struct in_step_span later);
/** `last` ended promptly after `earlier`. No time is negative. */
bool in_step_ended_together(struct in_step_span earlier, struct in_step_span last);
