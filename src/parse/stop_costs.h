/*
 * Estimates how long strace held each task up. Every line stands for one stop of the task. The cost of a stop
 * changes severalfold within a log, as the two processes move between cores, so it is a running average of the
 * gaps that line_counter.h samples.
 */
#pragma once
#include "base/idmap.h"
#include "parsed_line.h"

struct stop_costs {
	int64_t first_ns; /* the median gap at the start of the log; UNKNOWN if no estimate can be made */
	int64_t median_ns, mean_ns;
	unsigned busy_samples; /* for how many more samples a long gap counts in full */
	struct idmap tasks;    /* by tid */
};

void stop_costs_init(struct stop_costs *costs, int64_t first_ns);
void stop_costs_deinit(struct stop_costs *costs);
void stop_costs_accept_sample(struct stop_costs *costs, int32_t tid, const struct line_sample *sample);
void stop_costs_add_lines(struct stop_costs *costs, int32_t tid, uint32_t count);
/** The cost of the task's lines since the last call. */
int64_t stop_costs_take(struct stop_costs *costs, int32_t tid, bool has_ended);
/** Delivers an EVENT_STOPS for each task whose last lines no event followed. */
void stop_costs_finish(struct stop_costs *costs, struct event_sink sink);
