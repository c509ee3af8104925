/* What the remedy of a finding about jobs would gain, from the simulator of `predict`. */
#pragma once
#include "tree/forest.h"

/** Set `forest` and `log`, and zero the rest. The run is only planned when a gain is first asked for. */
struct gains {
	const struct forest *forest;
	const struct log_facts *log;
	struct gain_simulator *simulator;
};

void gains_deinit(struct gains *gains);

/**
 * If the job runner started every job as soon as it was ready, on the recorded cores.
 * With `ignores_free_slots`, only files order the jobs, as they would without a .NOTPARALLEL.
 */
int64_t gains_from_more_jobs(struct gains *gains, uint32_t exec, bool ignores_free_slots);
/** If the job that this exec is part of started as soon as its inputs were ready. */
int64_t gains_from_earlier_start(struct gains *gains, uint32_t exec);
