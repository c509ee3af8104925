#include "analysis/in_step.h"

/* Long stages rarely coincide by chance, so their lifetime divided by these numbers is added to PROMPTLY_NS. */
#define START_TOLERANCE_DIVISOR 10
#define END_TOLERANCE_DIVISOR 25

bool in_step_started_together(struct in_step_span earlier, struct in_step_span later)
{
	return later.start_ns - earlier.start_ns <=
	           PROMPTLY_NS + (later.end_ns - later.start_ns) / START_TOLERANCE_DIVISOR &&
	       earlier.end_ns > later.start_ns;
}

bool in_step_ended_together(struct in_step_span earlier, struct in_step_span last)
{
	return earlier.end_ns <= last.end_ns &&
	       last.end_ns - earlier.end_ns <= PROMPTLY_NS + (last.end_ns - last.start_ns) / END_TOLERANCE_DIVISOR;
}
