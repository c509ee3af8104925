#include "analysis/in_step.h"

#include <math.h>

/* The longer the stages, the less likely is chance. These parts of a life are added to PROMPTLY_NS. */
#define START_UP_PARTS 10
#define WIND_UP_PARTS 25
#define ROUGH_PARTS 10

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

bool in_step_roughly(struct in_step_span other, int64_t start_ns, int64_t duration_ns)
{
	double slack = (double)duration_ns / ROUGH_PARTS;
	return duration_ns >= IN_STEP_MIN_ROUGH_NS && fabs((double)other.start_ns - (double)start_ns) <= slack &&
	       fabs((double)other.end_ns - (double)duration_add(start_ns, duration_ns)) <= slack;
}
