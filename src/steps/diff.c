#include <assert.h>
#include <math.h>

#include "diff_parts.h"
#include "steps/match.h"

#define NOTABLE_PARALLELISM_FACTOR 1.25

const char *diff_change_name(enum diff_change change)
{
	static const char *const names[] = {
	    [DIFF_KEPT] = "kept", [DIFF_ADDED] = "added", [DIFF_REMOVED] = "removed", [DIFF_RENAMED] = "renamed"};
	return names[change];
}

static bool has_execs(const struct step *step)
{
	return step && step->first_exec != FOREST_NONE;
}

static void add_row(struct diff *diff, const struct step *old, const struct step *new, enum diff_change change)
{
	const struct step *named = new ? new : old;
	assert(named);
	struct diff_row *row = VECTOR_ADD(&diff->steps);
	*row = (struct diff_row){map_key(named),  old ? map_key(old) : SLICE(""),
	                         named->kind,     .change = change,
	                         .step_count = 1, .old_step = old,
	                         .new_step = new};
	if (old)
		row->old = old->samples.items[0];
	if (new)
		row->new = new->samples.items[0];
}

static bool cannot_be_renamed(void *context, const struct step *step)
{
	const struct diff *diff = context;
	return !has_execs(step) ||
	       (map_find(&diff->old->set.steps, map_key(step)) && map_find(&diff->new->set.steps, map_key(step)));
}

/* Adds the steps that only one run has under their label. */
static void add_lone_steps(struct diff *diff)
{
	struct matches matches = match_steps(&diff->old->set, &diff->new->set,
	                                     (struct step_filter){cannot_be_renamed, diff}, MATCH_TO_EXPLAIN);
	VECTOR_EACH(match, &matches)
		add_row(diff, match->old_step, match->new_step,
		        !match->old_step   ? DIFF_ADDED
		        : !match->new_step ? DIFF_REMOVED
		                           : DIFF_RENAMED);
	VECTOR_FREE(&matches);
}

/* A pipeline has a row only while it is on the path and its slow stage is unknown. It is new only if a stage
 * is. */
static bool has_lone_stage(const struct step *step, const struct diff_run *run, const struct diff_run *other)
{
	for (struct slice rest = map_key(step), stage;
	     step->kind == STEP_PIPELINE && label_chain_take(&rest, PIPELINE_SEPARATOR, &stage);)
		if (map_find(&run->set.steps, stage) && !map_find(&other->set.steps, stage))
			return true;
	return false;
}

static void add_other_rows(struct diff *diff)
{
	for (const struct step *step = map_first(&diff->new->set.steps); step; step = map_next(step)) {
		const struct step *was = map_find(&diff->old->set.steps, map_key(step));
		if (was || !has_execs(step))
			add_row(diff, was, step,
			        !was && has_lone_stage(step, diff->new, diff->old) ? DIFF_ADDED : DIFF_KEPT);
		if (has_execs(was) && has_execs(step)) {
			checkouts_add_step(&diff->checkouts, diff_run_exec(diff->old, was->first_exec),
			                   diff_run_exec(diff->new, step->first_exec));
			diff->has_common_step = true;
		}
	}
	for (const struct step *step = map_first(&diff->old->set.steps); step; step = map_next(step))
		if (!has_execs(step) && !map_find(&diff->new->set.steps, map_key(step)))
			add_row(diff, step, NULL, has_lone_stage(step, diff->old, diff->new) ? DIFF_REMOVED : DIFF_KEPT);
}

static int compare_largest_change_first(const void *a, const void *b)
{
	const struct diff_row *one = a, *other = b;
	int order = COMPARE(llabs(diff_row_change_ns(other)), llabs(diff_row_change_ns(one)));
	return order ? order : slice_compare(one->label, other->label);
}

void diff_rows_sort(struct diff_rows *rows)
{
	VECTOR_SORT(rows, compare_largest_change_first);
}

/* The caller frees the vector. */
static struct exec_list list_execs(const struct diff_run *run, const struct step *step)
{
	struct exec_list execs = {0};
	DIFF_EACH_EXEC(i, run, step)
		VECTOR_PUSH(&execs, diff_run_exec(run, i));
	return execs;
}

static void compare_arguments(const struct diff *diff, struct diff_row *row)
{
	struct exec_list old = list_execs(diff->old, row->old_step), new = list_execs(diff->new, row->new_step);
	row->arguments = argument_diff_of(&old, &new, &diff->checkouts);
	VECTOR_FREE(&old);
	VECTOR_FREE(&new);
	if (row->change == DIFF_RENAMED)
		argument_diff_drop_own_files(&row->arguments, step_subject(row->old_step));
	if (row->change == DIFF_RENAMED || row->new_step->names_source)
		argument_diff_drop_own_files(&row->arguments, step_subject(row->new_step));
}

void diff_init(struct diff *diff, const struct diff_run *old, const struct diff_run *new)
{
	*diff = (struct diff){old, new};
	checkouts_add_roots(&diff->checkouts, diff_run_exec(old, 0), diff_run_exec(new, 0));
	add_other_rows(diff);
	add_lone_steps(diff);
	checkouts_finish(&diff->checkouts);
	VECTOR_EACH(row, &diff->steps)
		if (has_execs(row->old_step) && has_execs(row->new_step))
			compare_arguments(diff, row);
	diff_rows_sort(&diff->steps);
	for (uint32_t i = 0; i < diff->steps.count; i++)
		diff->steps.items[i].folded_into = i;
	diff_measure_own_changes(diff);
	diff_find_causes(diff);
	diff->rows = diff->steps;
}

/* The steps own their arguments, and the rows and the others their lines. */
void diff_deinit(struct diff *diff)
{
	VECTOR_EACH(row, &diff->steps)
		argument_diff_deinit(&row->arguments);
	VECTOR_EACH(row, &diff->rows)
		script_line_deinit(&row->line);
	VECTOR_EACH(row, &diff->others)
		script_line_deinit(&row->line);
	VECTOR_EACH(cause, &diff->causes)
		argument_diff_deinit(&cause->arguments);
	if (diff->rows.items != diff->steps.items)
		VECTOR_FREE(&diff->rows);
	VECTOR_FREE(&diff->steps);
	VECTOR_FREE(&diff->others);
	VECTOR_FREE(&diff->causes);
	checkouts_deinit(&diff->checkouts);
	map_deinit(&diff->names);
}

static void collect_lines(const struct diff_run *run, const struct step *step, struct script_lines *lines)
{
	DIFF_EACH_EXEC(i, run, step)
		script_lines_add(lines, attribution_line(run->forest, i), MAX(diff_run_exec(run, i)->self_ns, 0));
}

static void find_line(const struct diff *diff, struct diff_row *row)
{
	if (row->kind != STEP_EXECS || row->is_folded)
		return;
	CLEANUP(script_lines_deinit) struct script_lines before = {0};
	CLEANUP(script_lines_deinit) struct script_lines after = {0};
	collect_lines(diff->old, row->old_step, &before);
	collect_lines(diff->new, row->new_step, &after);
	struct script_lines_over_runs old = {&before, 1, row->old.of[METRIC_COUNT],
	                                     MAX(row->old.of[METRIC_SELF], 0)};
	struct script_lines_over_runs new = {&after, 1, row->new.of[METRIC_COUNT],
	                                     MAX(row->new.of[METRIC_SELF], 0)};
	bool by_count = row->old.of[METRIC_COUNT] != row->new.of[METRIC_COUNT];
	bool has_shrunk = by_count ? row->new.of[METRIC_COUNT] < row->old.of[METRIC_COUNT]
	                           : row->new.of[METRIC_SELF] < row->old.of[METRIC_SELF];
	/* The line that lost most is named as the old run had it: it may be gone. */
	bool is_old = has_shrunk && (by_count || map_count(&after.by_name) > 1);
	row->line_is_old = is_old;
	row->line = script_line_copy(script_lines_most_grown(is_old ? new : old, is_old ? old : new, by_count));
}

void diff_find_lines(struct diff *diff)
{
	VECTOR_EACH(row, &diff->rows)
		find_line(diff, row);
	VECTOR_EACH(row, &diff->others)
		find_line(diff, row);
}

bool diff_row_differs_beyond_time(const struct diff_row *row)
{
	if (row->is_cut_off)
		return false;
	return row->change != DIFF_KEPT ||
	       (row->kind == STEP_EXECS && row->old.of[METRIC_COUNT] != row->new.of[METRIC_COUNT]) ||
	       !argument_diff_is_empty(&row->arguments);
}

bool diff_parallelism_changed(const struct diff *diff)
{
	double before = diff->old->parallelism, after = diff->new->parallelism;
	return fmax(before, after) >= NOTABLE_PARALLELISM_FACTOR * fmax(fmin(before, after), 1);
}
