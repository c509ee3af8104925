/* What making a diff and condensing it share. */
#pragma once
#include "steps/diff.h"

void diff_row_deinit(struct diff_row *row);
void diff_rows_sort(struct diff_rows *rows);

/** The step that gives the row its label. The row of everything else has none. */
static inline const struct step *diff_row_step(const struct diff_row *row)
{
	return row->new_step ? row->new_step : row->old_step;
}

/** The run in which that step is. */
static inline const struct diff_run *diff_row_run(const struct diff *diff, const struct diff_row *row)
{
	return row->new_step ? diff->new : diff->old;
}
