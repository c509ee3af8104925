#include "tree/blame.h"

#include "wait_rules.h"

/* A label with less than this part of the run shares a row with the others of its program. */
#define OWN_ROW_DIVISOR 20

static void add_to_row(struct blame_row *row, const struct blame_row *more)
{
	row->path_ns += more->path_ns;
	row->self_ns = duration_add_known(row->self_ns, more->self_ns);
	row->cpu_ns = duration_add_known(row->cpu_ns, more->cpu_ns);
	row->count += more->count;
}

static struct blame_row row_without_execs(struct slice label, enum blame_kind kind)
{
	return (struct blame_row){label, .self_ns = UNKNOWN, .cpu_ns = UNKNOWN, .kind = kind};
}

static void push_unless_empty(struct blame *blame, struct blame_row row)
{
	if (row.path_ns || row.count)
		VECTOR_PUSH(&blame->rows, row);
}

static void add_labels(struct blame *blame, const struct forest *forest, const struct critical_path *path,
                       struct filter *filter, struct blame_row *rejected)
{
	VECTOR_RESERVE(&blame->rows, forest->labels.count);
	for (uint32_t label = 0; label < forest->labels.count; label++)
		VECTOR_PUSH(&blame->rows, {forest_label(forest, label), .kind = BLAME_LABEL,
		                           .program_length = (uint16_t)forest_program(forest, label).length});
	for (size_t i = 0; i < forest->execs.count; i++) {
		const struct forest_exec *node = &forest->execs.items[i];
		add_to_row(!filter || filter_accepts(filter, node->exec) ? &blame->rows.items[node->label] : rejected,
		           &(struct blame_row){.path_ns = path->charged_ns[i],
		                               .self_ns = node->exec->self_ns,
		                               .cpu_ns = node->exec->cpu_ns,
		                               .count = 1});
	}
	blame->rows.count = 0;
	for (size_t i = 0; i < forest->labels.count; i++)
		push_unless_empty(blame, blame->rows.items[i]);
}

/* Returns whether the filter accepts any stage. */
static bool name_pipeline(struct buffer *name, const struct forest *forest,
                          const struct path_pipeline *pipeline, struct filter *filter)
{
	bool accepted = !filter;
	uint32_t stage = pipeline->first_process;
	name->length = 0;
	for (uint32_t i = 0; i < pipeline->stage_count; i++, stage = forest->processes.items[stage].next_sibling) {
		uint32_t exec = wait_rules_last_exec(forest, stage);
		buffer_add_string(name, i ? " | " : "");
		if (exec == FOREST_NONE) {
			buffer_add_string(name, "(subshell)");
			continue;
		}
		buffer_add(name, forest_label(forest, forest->execs.items[exec].label));
		accepted = accepted || filter_accepts(filter, forest->execs.items[exec].exec);
	}
	return accepted;
}

static struct blame_row *pipeline_row(struct blame *blame, struct slice name)
{
	size_t *position = map_obtain(&blame->pipeline_names, name, sizeof(*position)); /* from 1 */
	if (!*position) {
		VECTOR_PUSH(&blame->rows, row_without_execs(map_key(position), BLAME_PIPELINE));
		*position = blame->rows.count;
	}
	return &blame->rows.items[*position - 1];
}

/* The segments that no single exec is charged for. */
static void add_other_segments(struct blame *blame, const struct forest *forest,
                               const struct critical_path *path, struct filter *filter,
                               struct blame_row *rejected)
{
	struct blame_row between = row_without_execs(SLICE("(between runs)"), BLAME_OTHER);
	struct blame_row unseen = row_without_execs(SLICE("(started before the trace)"), BLAME_OTHER);
	AUTO_BUFFER struct buffer name = {0};
	for (size_t i = 0; i < path->segments.count; i++) {
		const struct path_segment *segment = &path->segments.items[i];
		int64_t length = span_length(critical_path_span(path, i));
		if (segment->pipeline == PATH_BETWEEN_ROOTS) {
			between.path_ns += length;
		} else if (segment->pipeline == PATH_NO_PIPELINE) {
			unseen.path_ns += segment->exec == FOREST_NONE ? length : 0;
		} else if (name_pipeline(&name, forest, &path->pipelines.items[segment->pipeline], filter)) {
			add_to_row(pipeline_row(blame, buffer_slice(&name)),
			           &(struct blame_row){.path_ns = length, .count = 1});
		} else {
			rejected->path_ns += length;
		}
	}
	push_unless_empty(blame, between);
	push_unless_empty(blame, unseen);
}

static int compare_by_time(const void *left, const void *right)
{
	const struct blame_row *a = left, *b = right;
	if (a->path_ns != b->path_ns)
		return COMPARE(b->path_ns, a->path_ns);
	return a->self_ns != b->self_ns ? COMPARE(b->self_ns, a->self_ns) : slice_compare(a->label, b->label);
}

void blame_init(struct blame *blame, const struct forest *forest, const struct critical_path *path,
                struct filter *filter)
{
	*blame = (struct blame){.total_ns = forest->end_ns - forest->start_ns};
	struct blame_row rejected = {SLICE("(not selected)"), .kind = BLAME_OTHER};
	add_labels(blame, forest, path, filter, &rejected);
	add_other_segments(blame, forest, path, filter, &rejected);
	push_unless_empty(blame, rejected);
	VECTOR_SORT(&blame->rows, compare_by_time);
}

void blame_deinit(struct blame *blame)
{
	VECTOR_FREE(&blame->rows);
	map_deinit(&blame->pipeline_names);
}

static struct slice program_of(const struct blame_row *row)
{
	return row->kind == BLAME_PIPELINE || row->kind == BLAME_OTHER
	           ? SLICE("")
	           : slice_take(row->label, row->program_length);
}

static int compare_by_program(const void *a, const void *b)
{
	return slice_compare(program_of(a), program_of(b));
}

static void group_small_rows(struct blame *blame)
{
	struct blame_row *rows = blame->rows.items;
	size_t count = blame->rows.count, large = 0;
	while (large < count && rows[large].path_ns > 0 && rows[large].path_ns >= blame->total_ns / OWN_ROW_DIVISOR)
		large++;
	if (large == count)
		return;
	vector_sort_items(rows + large, count - large, sizeof(*rows), compare_by_program);

	size_t kept = large + 1;
	for (size_t i = kept; i < count; i++) {
		struct blame_row *group = &rows[kept - 1];
		if (!program_of(group).length || compare_by_program(group, &rows[i])) {
			rows[kept++] = rows[i];
			continue;
		}
		add_to_row(group, &rows[i]);
		group->label = program_of(group);
		group->kind = BLAME_PROGRAM;
	}
	blame->rows.count = kept;
	VECTOR_SORT(&blame->rows, compare_by_time);
}

void blame_condense(struct blame *blame, size_t limit)
{
	group_small_rows(blame);
	struct blame_row rest = {SLICE("(everything else)"), .kind = BLAME_OTHER};
	while (blame->rows.count) {
		const struct blame_row *last = &blame->rows.items[blame->rows.count - 1];
		if (blame->rows.count <= limit && (last->path_ns || !blame->total_ns))
			break;
		if (last->kind == BLAME_PIPELINE || !last->count)
			rest.path_ns += last->path_ns;
		else
			add_to_row(&rest, last);
		blame->rows.count--;
	}
	push_unless_empty(blame, rest);
}

struct slice blame_row_name(const struct blame_row *row, struct buffer *out)
{
	out->length = 0;
	buffer_add(out, row->label);
	if (row->kind == BLAME_PROGRAM)
		buffer_add_string(out, " (various)");
	return buffer_slice(out);
}

const char *blame_row_kind(const struct blame_row *row)
{
	static const char *const kinds[] = {[BLAME_LABEL] = "label",
	                                    [BLAME_PIPELINE] = "pipeline",
	                                    [BLAME_PROGRAM] = "program",
	                                    [BLAME_OTHER] = "other"};
	return kinds[row->kind];
}
