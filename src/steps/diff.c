#include <assert.h>
#include <math.h>

#include "diff_parts.h"
#include "label/label.h"
#include "steps/match.h"

#define PIPELINE_SEPARATOR " | "
/* A change in time stands out from this part of the longer run, and of the step itself. */
#define NOTABLE_RUN_PARTS 50
#define NOTABLE_STEP_PARTS 10
#define NOTABLE_PARALLELISM_FACTOR 1.25

void diff_run_deinit(struct diff_run *run)
{
	for (struct diff_step *step = map_first(&run->steps); step; step = map_next(step))
		VECTOR_FREE(&step->execs);
	map_deinit(&run->steps);
}

void diff_cost_add(struct diff_cost *sum, const struct diff_cost *part)
{
	sum->count += part->count;
	sum->path_ns += part->path_ns;
	sum->self_ns = duration_add_known(sum->self_ns, part->self_ns);
	sum->cpu_ns = duration_add_known(sum->cpu_ns, part->cpu_ns);
}

struct diff_step *diff_run_add(struct diff_run *run, struct slice label, struct diff_step step)
{
	struct diff_step *entry = map_obtain(&run->steps, label, sizeof(*entry));
	entry->kind = step.kind;
	entry->program_length = step.program_length ? step.program_length : label.length;
	diff_cost_add(&entry->cost, &step.cost);
	return entry;
}

const char *diff_change_name(enum diff_change change)
{
	static const char *const names[] = {
	    [DIFF_KEPT] = "kept", [DIFF_ADDED] = "added", [DIFF_REMOVED] = "removed", [DIFF_RENAMED] = "renamed"};
	return names[change];
}

static bool has_execs(const struct diff_step *step)
{
	return step && step->execs.count;
}

/* Only the steps that `other` lacks can have been renamed. */
static void collect_lone_steps(const struct diff_run *run, const struct diff_run *other, struct run_set *set)
{
	VECTOR_PUSH(&set->runs, {0});
	for (const struct diff_step *lone = map_first(&run->steps); lone; lone = map_next(lone)) {
		if (!has_execs(lone) || map_find(&other->steps, map_key(lone)))
			continue;
		struct step *step = run_set_step(set, map_key(lone), 1);
		step->program_length = (uint32_t)lone->program_length;
		step->start_ns = lone->execs.items[0]->start_ns;
		step->names_source = label_names_source(lone->execs.items[0]);
		step->samples.items[0] =
		    (struct sample){{lone->cost.count, lone->cost.self_ns, lone->cost.cpu_ns, UNKNOWN}};
	}
}

static struct diff_row *add_row(struct diff *diff, const struct diff_step *old, const struct diff_step *new,
                                enum diff_change change)
{
	const struct diff_step *named = new ? new : old;
	assert(named);
	struct diff_row *row = VECTOR_ADD(&diff->rows);
	*row = (struct diff_row){
	    map_key(named), old ? map_key(old) : SLICE(""), named->kind, change, .step_count = 1, .old_step = old,
	    .new_step = new};
	row->old = old ? old->cost : row->old;
	row->new = new ? new->cost : row->new;
	row->names_source = has_execs(named) && label_names_source(named->execs.items[0]);
	return row;
}

static void add_lone_steps(struct diff *diff)
{
	CLEANUP(run_set_deinit) struct run_set old = {0};
	CLEANUP(run_set_deinit) struct run_set new = {0};
	collect_lone_steps(diff->old, diff->new, &old);
	collect_lone_steps(diff->new, diff->old, &new);
	struct matches matches = {0};
	match_steps_to_explain(&old, &new, &matches);
	VECTOR_EACH(match, &matches)
		add_row(diff, match->old_step ? map_find(&diff->old->steps, map_key(match->old_step)) : NULL,
		        match->new_step ? map_find(&diff->new->steps, match->label) : NULL,
		        !match->old_step   ? DIFF_ADDED
		        : !match->new_step ? DIFF_REMOVED
		                           : DIFF_RENAMED);
	VECTOR_FREE(&matches);
}

/* A pipeline has a row only while it is on the path and its slow stage is unknown, so a lone row proves
 * nothing. */
static bool has_lone_stage(const struct diff_step *step, const struct diff_run *run,
                           const struct diff_run *other)
{
	for (struct slice rest = map_key(step); step->kind == DIFF_PIPELINE && rest.length;) {
		const char *end = slice_find(rest, PIPELINE_SEPARATOR);
		struct slice stage = end ? slice_between(rest.data, end) : rest;
		if (map_find(&run->steps, stage) && !map_find(&other->steps, stage))
			return true;
		rest = slice_drop(rest, stage.length + strlen(PIPELINE_SEPARATOR));
	}
	return false;
}

static void add_other_rows(struct diff *diff)
{
	for (const struct diff_step *step = map_first(&diff->new->steps); step; step = map_next(step)) {
		const struct diff_step *was = map_find(&diff->old->steps, map_key(step));
		if (was || !has_execs(step))
			add_row(diff, was, step,
			        !was && has_lone_stage(step, diff->new, diff->old) ? DIFF_ADDED : DIFF_KEPT);
		if (has_execs(was) && has_execs(step)) {
			checkouts_add_step(&diff->checkouts, was->execs.items[0], step->execs.items[0]);
			diff->has_common_step = true;
		}
	}
	for (const struct diff_step *step = map_first(&diff->old->steps); step; step = map_next(step))
		if (!has_execs(step) && !map_find(&diff->new->steps, map_key(step)))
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

void diff_init(struct diff *diff, const struct diff_run *old, const struct diff_run *new, argument_mask *mask)
{
	*diff = (struct diff){old, new};
	if (old->root && new->root)
		checkouts_add_roots(&diff->checkouts, old->root, new->root);
	add_other_rows(diff);
	add_lone_steps(diff);
	checkouts_finish(&diff->checkouts);
	VECTOR_EACH(row, &diff->rows) {
		if (!has_execs(row->old_step) || !has_execs(row->new_step))
			continue;
		row->arguments = argument_diff_of(&row->old_step->execs, &row->new_step->execs, &diff->checkouts, mask);
		if (row->change == DIFF_RENAMED)
			argument_diff_drop_own_files(&row->arguments, diff_step_subject(row->old_step));
		if (row->change == DIFF_RENAMED || row->names_source)
			argument_diff_drop_own_files(&row->arguments, diff_step_subject(row->new_step));
	}
	diff_rows_sort(&diff->rows);
}

void diff_row_deinit(struct diff_row *row)
{
	argument_diff_deinit(&row->arguments);
	script_line_deinit(&row->line);
}

void diff_deinit(struct diff *diff)
{
	VECTOR_EACH(row, &diff->rows)
		diff_row_deinit(row);
	VECTOR_EACH(row, &diff->others)
		diff_row_deinit(row);
	VECTOR_FREE(&diff->rows);
	VECTOR_FREE(&diff->others);
	checkouts_deinit(&diff->checkouts);
	map_deinit(&diff->names);
}

static void collect_lines(const struct diff_step *step, struct script_lines *lines)
{
	for (size_t i = 0; step && i < step->execs.count; i++)
		script_lines_add(lines, step->execs.items[i], MAX(step->execs.items[i]->self_ns, 0));
}

static void find_line(struct diff_row *row)
{
	if (row->kind != DIFF_STEP)
		return;
	CLEANUP(script_lines_deinit) struct script_lines before = {0};
	CLEANUP(script_lines_deinit) struct script_lines after = {0};
	collect_lines(row->old_step, &before);
	collect_lines(row->new_step, &after);
	struct script_lines_over_runs old = {&before, 1, row->old.count, MAX(row->old.self_ns, 0)};
	struct script_lines_over_runs new = {&after, 1, row->new.count, MAX(row->new.self_ns, 0)};
	bool by_count = row->old.count != row->new.count;
	bool has_shrunk = by_count ? row->new.count < row->old.count : row->new.self_ns < row->old.self_ns;
	/* The line that lost most is named as the old run had it: it may be gone. */
	bool is_old = has_shrunk && (by_count || map_count(&after.by_name) > 1);
	row->line_is_old = is_old;
	row->line = script_line_copy(script_lines_most_grown(is_old ? new : old, is_old ? old : new, by_count));
}

void diff_find_lines(struct diff *diff)
{
	VECTOR_EACH(row, &diff->rows)
		find_line(row);
	VECTOR_EACH(row, &diff->others)
		find_line(row);
}

bool diff_row_differs_beyond_time(const struct diff_row *row)
{
	bool has_execs = row->kind == DIFF_STEP || row->kind == DIFF_ALIKE;
	return row->change != DIFF_KEPT || (has_execs && row->old.count != row->new.count) ||
	       !argument_diff_is_empty(&row->arguments);
}

bool diff_row_stands_out(const struct diff *diff, const struct diff_row *row)
{
	int64_t change = llabs(diff_row_change_ns(row));
	return diff_row_differs_beyond_time(row) ||
	       (change > MAX(diff->old->total_ns, diff->new->total_ns) / NOTABLE_RUN_PARTS &&
	        change > row->old.path_ns / NOTABLE_STEP_PARTS);
}

bool diff_parallelism_changed(const struct diff *diff)
{
	double before = diff->old->parallelism, after = diff->new->parallelism;
	return fmax(before, after) >= NOTABLE_PARALLELISM_FACTOR * fmax(fmin(before, after), 1);
}
