/* One side of a diff: the rows of blame for a run, as a set of one run. */
#pragma once
#include "analysis/filter.h"
#include "steps/run_set.h"
#include "tree/forest.h"

struct diff_run {
	struct run_set set; /* labels are raw bytes here, and the steps' path_ns add up to total_ns */
	const struct forest *forest;
	uint32_t *next_exec; /* by exec: the next of its step in order of start, or FOREST_NONE */
	int64_t total_ns;
	double parallelism; /* processes at work at once, on average */
	bool is_cut_off;    /* the log ends before the command does */
};

/** The forest must be finished, have an exec, and outlive the run. Execs that `filter` rejects share one step.
 */
void diff_run_init(struct diff_run *run, const struct forest *forest, const struct summary *summary,
                   struct filter *filter, struct strings *warnings);
/** Safe on all zeroes. */
void diff_run_deinit(struct diff_run *run);
/** Warns if the two were recorded in ways that cost the command different amounts of time. */
void diff_run_warn_of_tracers(const struct diff_run *old, const struct diff_run *new, struct strings *warnings);

static inline const struct exec *diff_run_exec(const struct diff_run *run, uint32_t exec)
{
	return run->forest->execs.items[exec].exec;
}

/** Or UNKNOWN. */
static inline int64_t diff_run_millicores(const struct diff_run *run)
{
	return run->set.runs.items[0].millicores;
}
