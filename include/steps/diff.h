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

struct diff_row {
	struct slice label, old_label; /* the second is empty for an added step */
	enum step_kind kind;
	bool is_folded; /* it sums steps of one program that changed in the same way */
	enum diff_change change;
	struct sample old, new; /* all zeroes for a run without the step */
	struct argument_diff arguments;
	struct script_line line;                /* after diff_find_lines(); `file` is NULL if it is not known */
	bool line_is_old;                       /* it is a line of the old run's script */
	size_t step_count;                      /* more than one in a row that sums several */
	const struct step *old_step, *new_step; /* of the step that grew most; either may be NULL */
};

struct diff_rows VECTOR_OF(struct diff_row);

/** It borrows from the two runs. */
struct diff {
	const struct diff_run *old, *new;
	struct diff_rows rows;   /* the largest change in path_ns first */
	struct diff_rows others; /* steps that changed in more than their time, but are summed in the last row */
	size_t more_others;      /* how many more there are of those */
	struct checkouts checkouts;
	bool has_common_step;
	struct map names; /* of the rows that sum several */
};

/** `mask` may be NULL. */
void diff_init(struct diff *diff, const struct diff_run *old, const struct diff_run *new, argument_mask *mask);
/** Safe on all zeroes. */
void diff_deinit(struct diff *diff);
/** Folds steps that changed alike, and sums those past `limit`, or that hardly changed, in one more row. */
void diff_condense(struct diff *diff, size_t limit);
/** Comes last. */
void diff_find_lines(struct diff *diff);

static inline int64_t diff_row_change_ns(const struct diff_row *row)
{
	return row->new.path_ns - row->old.path_ns;
}

/** Whether it came, went, or has another name, count or arguments. */
bool diff_row_differs_beyond_time(const struct diff_row *row);
/** That, or its time changed by enough to matter to the whole. */
bool diff_row_stands_out(const struct diff *diff, const struct diff_row *row);
bool diff_parallelism_changed(const struct diff *diff);
