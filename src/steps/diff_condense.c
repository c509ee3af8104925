/* Shortens a diff for people: many steps that changed in the same way are one row, and small changes share the
 * last. */
#include <math.h>

#include "base/duration.h"
#include "base/median.h"
#include "diff_parts.h"
#include "steps/statistics.h"

#define MIN_FOLDED 4
#define FOLDING_ROUNDS 3
/* A change of less than 1/N of the longer run gets no row for its time alone. */
#define SMALL_CHANGE_DIVISOR 200
/* A step that differs from its siblings by less than this is never an outlier. */
#define MIN_DEPARTURE_NS (20.0 * NS_PER_MS)

/* The steps of one program that were added, were removed, or had their arguments changed in one way. */
struct similar_steps {
	VECTOR(struct diff_row *) members;
	bool by_cpu;
	double factor, typical_ns; /* the medians of new over old time, and of the time itself */
};

static void add_words(struct buffer *key, const struct argument_list *list)
{
	VECTOR_EACH(word, &list->words)
		buffer_addf(key, "%s\n", *word);
	buffer_add_char(key, '\0');
}

static struct slice describe_change(const struct diff_row *row, struct buffer *key)
{
	key->length = 0;
	buffer_addf(key, "%d %d %d %.*s\n%s\n", row->change, row->is_cut_off,
	            COMPARE(row->old.of[METRIC_COUNT], row->new.of[METRIC_COUNT]),
	            SLICE_ARGS(diff_row_program(row)),
	            row->arguments.new_program ? row->arguments.new_program : "");
	add_words(key, &row->arguments.removed);
	add_words(key, &row->arguments.added);
	return buffer_slice(key);
}

/* Not the time on the path, which in a parallel build moves from file to file by chance. */
static double time_of(const struct similar_steps *group, const struct sample *cost)
{
	return (double)(group->by_cpu                      ? cost->of[METRIC_CPU]
	                : cost->of[METRIC_SELF] == UNKNOWN ? cost->path_ns
	                                                   : cost->of[METRIC_SELF]);
}

static void measure(struct similar_steps *group)
{
	size_t count = group->members.count;
	size_t files = 0, with_cpu = 0;
	VECTOR_EACH(row, &group->members) {
		files += diff_row_step(*row)->names_source;
		with_cpu += diff_row_knows(*row, METRIC_CPU);
	}
	group->by_cpu = 2 * files > count && with_cpu == count;
	AUTO_FREE int64_t *permille = xcalloc(count, sizeof(*permille));
	AUTO_FREE int64_t *times = xcalloc(count, sizeof(*times));
	for (size_t i = 0; i < count; i++) {
		double before = time_of(group, &group->members.items[i]->old),
		       after = time_of(group, &group->members.items[i]->new);
		permille[i] = statistics_round(1000 * after / fmax(before, 1));
		times[i] = statistics_round(fmax(before, after));
	}
	group->factor = (double)median_upper(permille, count) / 1000;
	group->typical_ns = (double)median_upper(times, count);
}

/* An outlier differs from its siblings by much of the whole difference, or of its own time and theirs. */
static bool is_outlier(const struct diff *diff, const struct similar_steps *group, const struct diff_row *row)
{
	bool has_both = row->old_step && row->new_step;
	double before = time_of(group, &row->old), after = time_of(group, &row->new);
	double expected = has_both ? before * group->factor : group->typical_ns;
	double departure = fabs((has_both ? after : before + after) - expected);
	double old_ns = (double)diff->old->total_ns, new_ns = (double)diff->new->total_ns;
	bool matters = departure > fabs(new_ns - old_ns) / 4 && departure > fmax(old_ns, new_ns) / 50;
	return departure >= MIN_DEPARTURE_NS &&
	       (matters || (departure > expected / 2 && departure > 2 * group->typical_ns));
}

static int64_t growth_of(const struct diff_row *row)
{
	return llabs(MAX(row->new.of[METRIC_SELF], 0) - MAX(row->old.of[METRIC_SELF], 0));
}

/* Only a line that started most of them, and without its function: a Makefile's is one member's target. */
static struct script_line common_line(const struct diff *diff, const struct similar_steps *group)
{
	size_t count = group->members.count;
	CLEANUP(script_lines_deinit) struct script_lines lines = {0};
	for (size_t i = 0; i < count; i++) {
		const struct diff_row *row = group->members.items[i];
		script_lines_add(&lines,
		                 attribution_line(diff_row_run(diff, row)->forest, diff_row_step(row)->first_exec), 1);
	}
	const struct script_line *line = script_lines_heaviest(&lines);
	struct script_line copy = script_line_copy(line && 2 * (size_t)line->count > count ? line : NULL);
	if (copy.function)
		*copy.function = '\0';
	return copy;
}

static struct diff_row sum_members(struct diff *diff, const struct similar_steps *group)
{
	const struct diff_row *head = group->members.items[0];
	size_t count = group->members.count, files = 0;
	VECTOR_EACH(row, &group->members) {
		head = growth_of(*row) > growth_of(head) ? *row : head;
		files += diff_row_step(*row)->names_source;
	}
	struct diff_row sum = *head;
	VECTOR_EACH(row, &group->members) {
		(*row)->folded_into = sum.folded_into;
		if (*row == head)
			continue;
		sample_add(&sum.old, &(*row)->old);
		sample_add(&sum.new, &(*row)->new);
		sum.own_change_ns = duration_add(sum.own_change_ns, (*row)->own_change_ns);
	}
	AUTO_FREE char *name = xasprintf("%.*s (%zu %s)", SLICE_ARGS(diff_row_program(head)), count,
	                                 2 * files > count ? "files" : "steps");
	sum.label = map_intern(&diff->names, slice_from_string(name));
	sum.old_label = sum.old_step ? sum.label : SLICE("");
	sum.is_folded = true;
	sum.line = common_line(diff, group);
	sum.line_is_old = !sum.new_step;
	sum.step_count = (uint32_t)count;
	return sum;
}

static void add_unfolded(struct diff *diff, const struct similar_steps *group)
{
	VECTOR_EACH(row, &group->members)
		VECTOR_PUSH(&diff->rows, **row);
}

/* Adds the rows for the members that are similar, and leaves the outliers in the group. */
static void fold(struct diff *diff, struct similar_steps *group)
{
	measure(group);
	struct similar_steps similar = {0};
	size_t outlier_count = 0;
	VECTOR_EACH(row, &group->members) {
		if (is_outlier(diff, group, *row))
			group->members.items[outlier_count++] = *row;
		else
			VECTOR_PUSH(&similar.members, *row);
	}
	group->members.count = outlier_count;
	if (similar.members.count >= MIN_FOLDED)
		VECTOR_PUSH(&diff->rows, sum_members(diff, &similar));
	else
		add_unfolded(diff, &similar);
	VECTOR_FREE(&similar.members);
}

static void fold_steps(struct diff *diff)
{
	CLEANUP(map_deinit) struct map groups = {0};
	AUTO_BUFFER struct buffer key = {0};
	diff->rows = (struct diff_rows){0};
	VECTOR_EACH(row, &diff->steps) {
		if (diff_row_step(row)->first_exec == FOREST_NONE) {
			VECTOR_PUSH(&diff->rows, *row);
			continue;
		}
		struct similar_steps *group = map_obtain(&groups, describe_change(row, &key), sizeof(*group));
		VECTOR_PUSH(&group->members, row);
	}
	for (struct similar_steps *group = map_first(&groups); group; group = map_next(group)) {
		/* The outliers may be similar to each other. */
		for (int round = 0; round < FOLDING_ROUNDS && group->members.count >= MIN_FOLDED; round++)
			fold(diff, group);
		add_unfolded(diff, group);
		VECTOR_FREE(&group->members);
	}
	diff_rows_sort(&diff->rows);
}

static bool is_small(const struct diff *diff, const struct diff_row *row)
{
	int64_t min_ns = diff_longer_run_ns(diff) / SMALL_CHANGE_DIVISOR;
	return llabs(diff_row_change_ns(row)) <= min_ns && growth_of(row) <= 4 * min_ns &&
	       !diff_row_differs_beyond_time(row);
}

static void add_to_rest(struct diff_row *rest, const struct diff_row *row)
{
	bool counts_execs = row->kind != STEP_PIPELINE && (row->old.of[METRIC_COUNT] || row->new.of[METRIC_COUNT]);
	sample_add(&rest->old, counts_execs ? &row->old : &(struct sample){.path_ns = row->old.path_ns});
	sample_add(&rest->new, counts_execs ? &row->new : &(struct sample){.path_ns = row->new.path_ns});
	rest->step_count += row->step_count;
}

static int64_t lifetime_of(const struct diff *diff, const struct diff_row *row)
{
	uint32_t first = diff_row_step(row)->first_exec;
	return first == FOREST_NONE ? 0 : diff_run_exec(diff_row_run(diff, row), first)->duration_ns;
}

/* A step that lasts long, if only through its children, has the most effect on the run. */
static int compare_longest_lived_first(const void *a, const void *b, void *diff)
{
	const struct diff_row *one = a, *other = b;
	int order = COMPARE(lifetime_of(diff, other), lifetime_of(diff, one));
	return order ? order : slice_compare(one->label, other->label);
}

void diff_condense(struct diff *diff, size_t limit)
{
	fold_steps(diff);
	struct diff_row rest = {SLICE("(everything else)"), SLICE("(everything else)"), STEP_OTHER};
	size_t kept = 0;
	VECTOR_EACH(row, &diff->rows) {
		if (kept < limit && (limit == SIZE_MAX || !is_small(diff, row))) {
			diff->rows.items[kept++] = *row;
			continue;
		}
		add_to_rest(&rest, row);
		/* The cause is often such a step: make takes no time itself, but its -j8 is gone. */
		if (diff_row_differs_beyond_time(row))
			VECTOR_PUSH(&diff->others, *row);
		else
			script_line_deinit(&row->line);
	}
	diff->rows.count = kept;
	if (rest.step_count)
		VECTOR_PUSH(&diff->rows, rest);

	if (diff->others.count)
		qsort_r(diff->others.items, diff->others.count, sizeof(rest), compare_longest_lived_first, diff);
	for (; diff->others.count > limit; diff->more_others++)
		script_line_deinit(&diff->others.items[--diff->others.count].line);
}
