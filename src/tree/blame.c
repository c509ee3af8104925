#include "tree/blame.h"

#include "blame_rows.h"
#include "indexes.h"

static void add_to_row(struct blame_row *row, const struct blame_row *more)
{
	if (more->path_ns > row->path_ns)
		row->is_mostly_tracer = more->is_mostly_tracer;
	row->path_ns += more->path_ns;
	row->self_ns = duration_add_known(row->self_ns, more->self_ns);
	row->cpu_ns = duration_add_known(row->cpu_ns, more->cpu_ns);
	row->count += more->count;
}

static struct blame_row row_of_leftovers(struct blame *blame, struct slice name)
{
	return (struct blame_row){
	    .group = grouping_add_leftovers(&blame->grouping, name), .exec = FOREST_NONE, .kind = BLAME_OTHER};
}

static void push_unless_empty(struct blame *blame, struct blame_row row)
{
	if (row.path_ns || row.count)
		VECTOR_PUSH(&blame->rows, row);
}

/* Until the rows are sorted, a group's number is the index of its row. */
static void add_rows_for_new_groups(struct blame *blame, int64_t self_and_cpu_ns)
{
	const struct grouping *grouping = &blame->grouping;
	VECTOR_RESERVE(&blame->rows, grouping_count(grouping));
	for (uint32_t i = (uint32_t)blame->rows.count; i < grouping_count(grouping); i++) {
		struct group group = grouping_get(grouping, i);
		size_t program_length = i < grouping->label_count ? forest_program(grouping->forest, i).length : 0;
		VECTOR_PUSH(&blame->rows, {0, self_and_cpu_ns, self_and_cpu_ns, 0, i, FOREST_NONE,
		                           (uint16_t)program_length, (uint8_t)group.kind});
	}
}

static struct blame_row *row_of_exec(struct blame *blame, uint32_t exec, struct blame_row *rejected)
{
	return blame->is_selected[exec] ? &blame->rows.items[blame->grouping.group_of[exec]] : rejected;
}

static void add_execs(struct blame *blame, struct blame_row *rejected)
{
	const struct forest *forest = blame->grouping.forest;
	const int64_t *charged_ns = blame->path->charged_ns;
	for (uint32_t i = 0; i < forest->execs.count; i++) {
		const struct exec *exec = forest->execs.items[i].exec;
		struct blame_row *row = row_of_exec(blame, i, rejected);
		uint32_t script = forest_env_script(forest, i);
		bool is_counted = script != FOREST_NONE && row_of_exec(blame, script, rejected) == row;
		add_to_row(row,
		           &(struct blame_row){.self_ns = exec->self_ns, .cpu_ns = exec->cpu_ns, .count = !is_counted});
		if (row != rejected && (row->exec == FOREST_NONE || charged_ns[i] > charged_ns[row->exec]))
			row->exec = i;
	}
}

/* A pipeline is selected if any of its stages is, and time that belongs to no exec always is. */
static bool is_segment_selected(const struct blame *blame, size_t index)
{
	const struct forest *forest = blame->grouping.forest;
	const struct path_segment *segment = &blame->path->segments.items[index];
	if (segment->exec == FOREST_NONE || blame->is_selected[segment->exec])
		return true;
	if (segment->pipeline == PATH_NO_PIPELINE)
		return false;
	const struct path_pipeline *pipeline = &blame->path->pipelines.items[segment->pipeline];
	uint32_t stage = pipeline->first_process;
	for (uint32_t i = 0; i < pipeline->stage_count; i++, stage = forest->processes.items[stage].next_sibling) {
		uint32_t exec = forest_last_exec(forest, stage);
		if (exec != FOREST_NONE && blame->is_selected[exec])
			return true;
	}
	return false;
}

static void add_segments(struct blame *blame, struct blame_row *rejected)
{
	for (size_t i = 0; i < blame->path->segments.count; i++) {
		struct blame_row *row = rejected;
		if (is_segment_selected(blame, i)) {
			uint32_t group = grouping_of_segment(&blame->grouping, blame->path, i);
			add_rows_for_new_groups(blame, UNKNOWN);
			row = &blame->rows.items[group];
		}
		row->path_ns += span_length(critical_path_span(blame->path, i));
		if (row->kind == BLAME_PIPELINE && row->count++ == 0)
			row->exec = blame->path->segments.items[i].exec;
	}
}

static void mark_mostly_tracer(struct blame *blame)
{
	const struct forest *forest = blame->grouping.forest;
	AUTO_FREE int64_t *tracer_ns = xcalloc(blame->rows.count, sizeof(*tracer_ns));
	for (size_t i = 0; i < forest->execs.count; i++) {
		if (exec_mostly_tracer(forest->execs.items[i].exec) != 1 || !blame->is_selected[i])
			continue;
		uint32_t group = blame->grouping.group_of[i];
		tracer_ns[group] += blame->path->charged_ns[i];
		blame->rows.items[group].is_mostly_tracer = tracer_ns[group] > blame->rows.items[group].path_ns / 2;
	}
}

/* Whether it sums several labels of one program. */
static bool is_shared(const struct blame_row *row)
{
	return row->kind == BLAME_PROGRAM && row->program_length;
}

/* Empty for a row that is not named by a label. */
static struct slice program_of(const struct blame *blame, const struct blame_row *row)
{
	return slice_take(grouping_get(&blame->grouping, row->group).name, row->program_length);
}

struct slice blame_row_label(const struct blame *blame, const struct blame_row *row)
{
	return is_shared(row) ? program_of(blame, row) : grouping_get(&blame->grouping, row->group).name;
}

static void sort_rows(struct blame *blame, size_t first, int (*order)(const void *, const void *, void *blame))
{
	if (first < blame->rows.count)
		qsort_r(blame->rows.items + first, blame->rows.count - first, sizeof(struct blame_row), order, blame);
}

static int compare_by_time(const void *left, const void *right, void *blame)
{
	const struct blame_row *a = left, *b = right;
	if (a->path_ns != b->path_ns)
		return COMPARE(b->path_ns, a->path_ns);
	if (a->self_ns != b->self_ns)
		return COMPARE(b->self_ns, a->self_ns);
	return slice_compare(blame_row_label(blame, a), blame_row_label(blame, b));
}

void blame_init_grouped(struct blame *blame, struct grouping *grouping, const struct critical_path *path,
                        struct filter *filter)
{
	const struct forest *forest = grouping->forest;
	*blame = (struct blame){.total_ns = forest_elapsed_ns(forest), .grouping = *grouping, .path = path};
	*grouping = (struct grouping){0};
	blame->is_selected = xcalloc(forest->execs.count, sizeof(*blame->is_selected));
	for (size_t i = 0; i < forest->execs.count; i++)
		blame->is_selected[i] = !filter || filter_accepts(filter, forest->execs.items[i].exec);

	struct blame_row rejected = row_of_leftovers(blame, SLICE("(not selected)"));
	blame->rejected_group = rejected.group;
	blame->rest_group = FOREST_NONE;
	add_rows_for_new_groups(blame, 0);
	add_execs(blame, &rejected);
	add_segments(blame, &rejected);
	mark_mostly_tracer(blame);

	size_t count = blame->rows.count;
	blame->rows.count = 0;
	for (size_t i = 0; i < count; i++) {
		struct blame_row row = blame->rows.items[i];
		if (row.kind == BLAME_PHASE && row.exec != FOREST_NONE)
			row.exec = blame->grouping.phase_of[row.exec];
		push_unless_empty(blame, row);
	}
	push_unless_empty(blame, rejected);
	sort_rows(blame, 0, compare_by_time);
}

void blame_init(struct blame *blame, const struct forest *forest, const struct critical_path *path,
                struct filter *filter)
{
	struct grouping grouping;
	grouping_init(&grouping, forest, path, GROUP_BY_LABEL, NULL);
	blame_init_grouped(blame, &grouping, path, filter);
}

void blame_deinit(struct blame *blame)
{
	VECTOR_FREE(&blame->rows);
	grouping_deinit(&blame->grouping);
	grouping_deinit(&blame->part_grouping);
	free(blame->merged_into);
	free(blame->row_causes);
	VECTOR_FREE(&blame->row_blocked);
	VECTOR_FREE(&blame->causes);
	free(blame->parts);
	free(blame->is_selected);
	*blame = (struct blame){0};
}

static int compare_by_program(const void *a, const void *b, const struct blame *blame)
{
	return slice_compare(program_of(blame, a), program_of(blame, b));
}

/* Rows of one program stay in order of time, so the first is the costliest. */
static int compare_by_program_then_time(const void *a, const void *b, void *blame)
{
	int order = compare_by_program(a, b, blame);
	return order ? order : compare_by_time(a, b, blame);
}

static void group_small_rows(struct blame *blame)
{
	struct blame_row *rows = blame->rows.items;
	size_t count = blame->rows.count, large = 0;
	while (large < count && rows[large].path_ns > 0 &&
	       rows[large].path_ns >= blame->total_ns / BLAME_OWN_ROW_DIVISOR)
		large++;
	if (large == count)
		return;
	sort_rows(blame, large, compare_by_program_then_time);

	size_t kept = large + 1;
	for (size_t i = kept; i < count; i++) {
		struct blame_row *group = &rows[kept - 1];
		if (!group->program_length || compare_by_program(group, &rows[i], blame)) {
			rows[kept++] = rows[i];
			continue;
		}
		add_to_row(group, &rows[i]);
		blame->merged_into[rows[i].group] = group->group;
		group->kind = BLAME_PROGRAM;
	}
	blame->rows.count = kept;
	sort_rows(blame, 0, compare_by_time);
}

void blame_condense(struct blame *blame, size_t limit)
{
	struct blame_row rest = row_of_leftovers(blame, SLICE("(everything else)"));
	blame->rest_group = rest.group;
	blame->merged_into = indexes_create_unset(grouping_count(&blame->grouping));
	group_small_rows(blame);
	/* A whole folder or target of a parallel build may be off the path, and is still part of the answer. */
	bool keeps_all =
	    !blame->total_ns || blame->grouping.key == GROUP_BY_SOURCE || blame->grouping.key == GROUP_BY_TARGET;
	while (blame->rows.count) {
		const struct blame_row *last = &blame->rows.items[blame->rows.count - 1];
		if (blame->rows.count <= limit && (last->path_ns || keeps_all))
			break;
		if (last->kind == BLAME_PIPELINE || !last->count)
			rest.path_ns += last->path_ns;
		else
			add_to_row(&rest, last);
		blame->merged_into[last->group] = rest.group;
		blame->rows.count--;
	}
	rest.is_mostly_tracer = false;
	push_unless_empty(blame, rest);
}

uint32_t *blame_rows_by_group(const struct blame *blame)
{
	uint32_t *row_of = indexes_create_unset(grouping_count(&blame->grouping));
	for (uint32_t i = 0; i < blame->rows.count; i++)
		row_of[blame->rows.items[i].group] = i;
	for (uint32_t group = 0; blame->merged_into && group < grouping_count(&blame->grouping); group++)
		for (uint32_t into = group;
		     row_of[group] == FOREST_NONE && (into = blame->merged_into[into]) != FOREST_NONE;)
			row_of[group] = row_of[into];
	return row_of;
}

uint32_t blame_group_of_segment(struct blame *blame, size_t segment)
{
	return is_segment_selected(blame, segment) ? grouping_of_segment(&blame->grouping, blame->path, segment)
	                                           : blame->rejected_group;
}

void blame_find_parts(struct blame *blame)
{
	struct grouping *parts = &blame->part_grouping;
	grouping_init(parts, blame->grouping.forest, blame->path,
	              blame->grouping.key == GROUP_BY_LABEL ? GROUP_BY_SITE : GROUP_BY_PROGRAM, NULL);
	if (!parts->is_informative)
		return;
	blame->parts = xcalloc(blame->rows.count, sizeof(*blame->parts));
	AUTO_FREE uint32_t *row_of = blame_rows_by_group(blame);
	CLEANUP(map_deinit) struct map sums = {0};
	for (size_t i = 0; i < blame->path->segments.count; i++) {
		uint32_t row = row_of[blame_group_of_segment(blame, i)];
		uint32_t key[] = {row, grouping_of_segment(parts, blame->path, i)};
		struct group part = grouping_get(parts, key[1]);
		if (blame->rows.items[row].group == blame->rejected_group ||
		    blame->rows.items[row].group == blame->rest_group || part.kind == BLAME_OTHER)
			continue;
		int64_t *sum = map_obtain(&sums, SLICE_OF_BYTES(key), sizeof(*sum));
		*sum += span_length(critical_path_span(blame->path, i));
		if (*sum > blame->parts[row].path_ns)
			blame->parts[row] = (struct blame_part){part.name, *sum};
	}
}

struct slice blame_row_name(const struct blame *blame, const struct blame_row *row, struct buffer *out)
{
	out->length = 0;
	buffer_add(out, blame_row_label(blame, row));
	if (row->kind == BLAME_PROGRAM)
		buffer_add_string(out, " (various)");
	return buffer_slice(out);
}

const char *blame_row_kind(const struct blame_row *row)
{
	static const char *const kinds[] = {
	    [BLAME_LABEL] = "label",   [BLAME_PIPELINE] = "pipeline", [BLAME_PROGRAM] = "program",
	    [BLAME_OTHER] = "other",   [BLAME_SHIM] = "shim",         [BLAME_PHASE] = "phase",
	    [BLAME_FOLDER] = "folder", [BLAME_SITE] = "site",         [BLAME_SOURCE] = "source",
	    [BLAME_TARGET] = "target",
	};
	return kinds[row->kind];
}
