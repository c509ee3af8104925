/* What making a diff and condensing it share. */
#pragma once
#include "steps/diff.h"

void diff_cost_add(struct diff_cost *sum, const struct diff_cost *part);
void diff_row_deinit(struct diff_row *row);
void diff_rows_sort(struct diff_rows *rows);

/** The part of the label after the program. */
static inline struct slice diff_step_subject(const struct diff_step *step)
{
	return slice_drop(map_key(step), step->program_length + 1);
}
