/* Why one run took longer than another: a row for each step, which together add up to the difference. */
#pragma once
#include "steps/argument_diff.h"
#include "steps/diff_run.h"

enum diff_change {
	DIFF_KEPT,
	DIFF_ADDED,
	DIFF_REMOVED,
	DIFF_RENAMED,
};

const char *diff_change_name(enum diff_change change);

/** In a row that sums several steps, what is not a sum is that of the step that grew most. */
struct diff_row {
	struct slice label, old_label; /* the second is empty for an added step */
	enum step_kind kind;
	enum diff_change change;
	struct sample old, new;                 /* all zeroes for a run without the step */
	const struct step *old_step, *new_step; /* either may be NULL */
	struct argument_diff arguments;
	/** The change in self time, without what is due to waiting more or less for a core. */
	int64_t own_change_ns;
	struct script_line line; /* after diff_find_lines(); `file` is NULL if it is not known */
	uint32_t step_count;
	uint32_t folded_into; /* the index in `steps` of the step that heads its row, which is mostly its own */
	uint32_t cause;       /* the number, from 1, of the listed cause that it is part of; or 0 */
	bool line_is_old;     /* it is a line of the old run's script */
	bool is_folded;       /* it sums steps of one program that changed in the same way */
	bool is_cut_off;      /* one log ends before the step does, so its change is not known */
};

struct diff_rows VECTOR_OF(struct diff_row);

/** It borrows from the two runs. */
struct diff {
	const struct diff_run *old, *new;
	struct diff_rows steps;  /* one for each step, the largest change in path_ns first */
	struct diff_rows rows;   /* what a report shows: the same as `steps` until diff_condense() */
	struct diff_rows others; /* steps that changed in more than their time, but are summed in the last row */
	size_t more_others;      /* how many more there are of those */
	VECTOR(struct diff_cause) causes; /* see diff_causes.h; the largest first */
	struct checkouts checkouts;
	bool has_common_step;
	struct map names; /* of the rows that sum several */
};

void diff_init(struct diff *diff, const struct diff_run *old, const struct diff_run *new);
/** Safe on all zeroes. */
void diff_deinit(struct diff *diff);
/** Folds steps that changed in the same way, and sums those past `limit`, or that hardly changed, in one row.
 */
void diff_condense(struct diff *diff, size_t limit);
/** Call it last. */
void diff_find_lines(struct diff *diff);

static inline int64_t diff_row_change_ns(const struct diff_row *row)
{
	return row->new.path_ns - row->old.path_ns;
}

/** The step that gives the row its label. The row of everything else has none. */
static inline const struct step *diff_row_step(const struct diff_row *row)
{
	return row->new_step ? row->new_step : row->old_step;
}

static inline struct slice diff_row_program(const struct diff_row *row)
{
	return step_program(diff_row_step(row));
}

/** Whether it was added or removed, or has another name, count or arguments. */
bool diff_row_differs_beyond_time(const struct diff_row *row);
/** 1 if the step itself got slower by more than noise, -1 if it got faster, and otherwise 0. */
int diff_row_trend(const struct diff *diff, const struct diff_row *row);
bool diff_parallelism_changed(const struct diff *diff);
