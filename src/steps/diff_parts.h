/* What the files that make a diff share. */
#pragma once
#include "steps/diff_causes.h"

#define PIPELINE_SEPARATOR " | "

/** Loops over the indexes of the execs of a step, which may be NULL. */
// NOLINTBEGIN(bugprone-macro-parentheses): `exec` is a declarator
#define DIFF_EACH_EXEC(exec, run, step)                                                                        \
	for (uint32_t exec = (step) ? (step)->first_exec : FOREST_NONE; exec != FOREST_NONE;                       \
	     exec = (run)->next_exec[exec])
// NOLINTEND(bugprone-macro-parentheses)

void diff_rows_sort(struct diff_rows *rows);

/** The run that has diff_row_step(). */
static inline const struct diff_run *diff_row_run(const struct diff *diff, const struct diff_row *row)
{
	return row->new_step ? diff->new : diff->old;
}

/** Whether both runs show the metric. */
static inline bool diff_row_knows(const struct diff_row *row, enum metric metric)
{
	return row->old.of[metric] != UNKNOWN && row->new.of[metric] != UNKNOWN;
}

static inline int64_t diff_longer_run_ns(const struct diff *diff)
{
	return MAX(diff->old->total_ns, diff->new->total_ns);
}

/** A step's self time by cause. That of servers is left out, since other steps decide how long they run. */
struct step_times {
	int64_t of[CAUSE_COUNT];
};

struct step_times diff_step_times(const struct diff_run *run, const struct step *step);
/** The file or peer on which a step waited longest for this cause, or empty. */
struct slice diff_step_waited_on(const struct diff_run *run, const struct step *step, enum cause cause);
/** Sets `own_change_ns` and `is_cut_off` of every step. */
void diff_measure_own_changes(struct diff *diff);
/** Whether a change in a step's own time is too large to be noise. */
bool diff_is_significant(const struct diff *diff, int64_t change_ns, int64_t old_ns);

/** A job runner whose limit changed. */
struct changed_runner {
	struct diff_cause cause;
	/** The elapsed time that a unit of self time below it cost in the old run; 0 if the limit had no effect. */
	double old_cost;
};

struct changed_runners {
	VECTOR(struct changed_runner) list;
	uint32_t
	    *above; /* by step: the number, from 1, of the runner under which it mostly ran; NULL if none did */
};

/** It also corrects `own_change_ns` of the steps below them. */
struct changed_runners diff_find_changed_runners(struct diff *diff);
void diff_find_causes(struct diff *diff);
