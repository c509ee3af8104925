#include "analysis/in_step.h"

/* The longer the stages, the less likely is chance. These parts of a life are added to PROMPTLY_NS. */
#define START_UP_PARTS 10
#define WIND_UP_PARTS 25

bool in_step_started_together(struct in_step_span earlier, struct in_step_span later)
{
	return later.start_ns - earlier.start_ns <=
	           PROMPTLY_NS + (later.end_ns - later.start_ns) / START_UP_PARTS &&
	       earlier.end_ns > later.start_ns;
}

bool in_step_ended_together(struct in_step_span earlier, struct in_step_span last)
{
	return earlier.end_ns <= last.end_ns &&
	       last.end_ns - earlier.end_ns <= PROMPTLY_NS + (last.end_ns - last.start_ns) / WIND_UP_PARTS;
}
