/* What the remedy of a finding about jobs would gain, from the simulator of `predict`. */
#pragma once
#include "simulation.h"

/** Set `graph` and `log`, and zero the rest. The run is only planned when a gain is first asked for. */
struct gains {
	struct job_graph *graph;
	const struct log_facts *log;
	struct plan plan;
	struct simulation *simulation;
	int64_t replay_ns;
	double *busy_ns; /* by runner, in the replay */
};

void gains_deinit(struct gains *gains);

/**
 * If the chosen pools had no limit, on the recorded cores. Each runner's own gain goes into `by_runner`, which
 * must be zeroed. With ORDER_FILES, the jobs are ordered as they would be without a .NOTPARALLEL.
 */
int64_t gains_from_more_jobs(struct gains *gains, const bool *is_chosen, enum ordering ordering,
                             double *by_runner);
/** If the job started as soon as its inputs were ready. */
int64_t gains_from_earlier_start(struct gains *gains, uint32_t job);
