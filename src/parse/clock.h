/*
 * Turns the stamps of one file, as printed, into a time that keeps rising.
 * All zeroes is the state before any line.
 */
#pragma once
#include "parsed_line.h"

#define NS_PER_DAY (86400 * NS_PER_SECOND)

struct clock {
	int64_t base_ns;        /* -r: the sum of the batches before; -t: the midnights passed */
	int64_t time_of_day_ns; /* -t: the latest seen */
	int64_t latest_ns;
};

/** Batches come in order. A line without columns takes the time of the one before it. */
void clock_resolve(struct clock *clock, enum clock_style style, struct batch *batch);
