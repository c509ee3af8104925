/* The page in assets/, with the run in it as JSON. assets/run.js reads what is written here. */
#include <inttypes.h>

#include "base/idmap.h"
#include "export_shared.h"
#include "report/command_line.h"
#include "report/exec_fields.h"

/** assets/page.html with its style and scripts, which scripts/embed-page cuts in two where the run goes. */
extern const unsigned char page_before_run[], page_after_run[];

/* A list that is written an element at a time. */
struct list {
	FILE *out;
	bool has_elements;
};

static struct list list_begin(FILE *out, const char *key)
{
	fprintf(out, ",\n\"%s\": [", key);
	return (struct list){out, false};
}

static FILE *list_next(struct list *list)
{
	fputs(list->has_elements ? ",\n" : "\n", list->out);
	list->has_elements = true;
	return list->out;
}

static void list_end(const struct list *list)
{
	fputc(']', list->out);
}

/* These two write one field of a row that has more. */
static void write_number(FILE *out, int64_t value)
{
	if (value == UNKNOWN)
		fputs("null,", out);
	else
		fprintf(out, "%" PRId64 ",", value);
}

static void write_value(FILE *out, json_t *value)
{
	json_write(out, value);
	fputc(',', out);
}

static int64_t index_or_unknown(uint32_t index)
{
	return index == FOREST_NONE ? UNKNOWN : index;
}

static json_t *describe_run(const struct export_source *source)
{
	const struct timeline *timeline = source->timeline;
	const struct summary *summary = timeline->summary;
	json_t *about = json_object();
	json_set(about, "version", json_string(EXECTIME_VERSION));
	json_set(about, "start", json_integer(timeline->forest->start_ns));
	json_set(about, "end", json_integer(timeline->forest->end_ns));
	json_set(about, "execCount", json_integer((json_int_t)summary->exec_count));
	json_set(about, "failedExecCount", json_from_measure(summary_failed_exec_count(summary)));
	json_set(about, "hasPath", json_boolean(timeline->path));
	json_set(about, "opensStacks", json_boolean(source->stack_detail == STACKS_FULL));
	json_set(about, "redacted", json_boolean(source->redact));
	json_set(about, "warnings", export_warnings(source));
	return about;
}

/* Many execs share a stack, so they refer to it by its index. `stacks` collects those that are needed. */
static void write_launch(FILE *out, const struct timeline *timeline, struct launch launch, struct idmap *stacks)
{
	const struct resolved_stack *stack = timeline_stack_of(timeline, launch);
	if (!stack) {
		fputs("null,", out);
		return;
	}
	idmap_put(stacks, launch.stack->index, (void *)stack);
	const char *caveat = launch_caveat(launch.evidence);
	write_value(out, json_pack("[I, s?]", (json_int_t)launch.stack->index, caveat));
}

static void write_stacks(FILE *out, const struct idmap *stacks)
{
	struct list list = list_begin(out, "stacks");
	for (size_t i = 0; i < stacks->capacity; i++) {
		const struct idmap_slot *slot = &stacks->slots[i];
		if (slot->value)
			json_write(list_next(&list), json_pack("[I, {s: o, s: o}]", (json_int_t)slot->key, "short",
			                                       export_calls(slot->value, STACKS_SHORT), "full",
			                                       export_calls(slot->value, STACKS_FULL)));
	}
	list_end(&list);
}

static void write_exec(FILE *out, const struct export_source *source, uint32_t index, struct idmap *stacks)
{
	const struct timeline *timeline = source->timeline;
	const struct forest *forest = timeline->forest;
	const struct forest_exec *node = &forest->execs.items[index];
	const struct exec *exec = node->exec;
	struct span span = forest_exec_span(forest, index);
	fputc('[', out);
	write_number(out, exec->id);
	write_number(out, index_or_unknown(node->parent));
	write_number(out, exec_fields[FIELD_PID].get(exec));
	write_number(out, span.start_ns);
	write_number(out, span_length(span));
	write_number(out, exec_fields[FIELD_SELF].get(exec));
	for (size_t i = FIELD_FIRST_USAGE; i < FIELD_FIRST_UNNAMED; i++)
		write_number(out, exec_fields[i].get(exec));
	write_number(out, timeline->path ? timeline->path->charged_ns[index] : UNKNOWN);
	write_number(out, timeline->path && timeline->path->passes[index]);
	write_number(out, timeline->lanes.places[index].lane);
	write_number(out, timeline->lanes.places[index].depth);
	write_number(out, exec_is_truncated(exec));
	write_launch(out, timeline, launch_of(exec), stacks);
	write_launch(out, timeline, launch_replacement_of(exec), stacks);
	write_value(out, json_string(fate_describe(exec->fate).text));
	write_value(out, export_text(forest_program(forest, node->label), source->redact));
	write_value(out, export_text(forest_label(forest, node->label), source->redact));
	write_value(out, export_text(exec_path(exec), source->redact));
	json_write(out, export_arguments(exec, source->redact));
	fputc(']', out);
}

static void write_execs(FILE *out, const struct export_source *source)
{
	const struct timeline *timeline = source->timeline;
	struct idmap stacks = {0};
	struct list list = list_begin(out, "execs");
	for (uint32_t i = 0; i < timeline->forest->execs.count && !ferror(out); i++) {
		if (lanes_show(&timeline->lanes, i))
			write_exec(list_next(&list), source, i, &stacks);
		else
			fputs("null", list_next(&list));
	}
	list_end(&list);
	write_stacks(out, &stacks);
	idmap_deinit(&stacks, NULL);
}

static void write_path(FILE *out, const struct timeline *timeline)
{
	struct list list = list_begin(out, "path");
	for (size_t i = 0; timeline->path && i < timeline->path->segments.count; i++) {
		const struct path_segment *segment = &timeline->path->segments.items[i];
		if (!lanes_show(&timeline->lanes, segment->exec))
			continue;
		struct span span = critical_path_span(timeline->path, i);
		fprintf(list_next(&list), "[%" PRId64 ",%" PRId64 ",%" PRIu32 ",%d]", span.start_ns, span_length(span),
		        segment->exec, segment->pipeline != PATH_NO_PIPELINE);
	}
	list_end(&list);
}

static void write_activity(void *list, int64_t from_ns, uint32_t active)
{
	fprintf(list_next(list), "%" PRId64 ",%" PRIu32, from_ns, active);
}

static void write_blame(FILE *out, const struct blame *blame, bool redact)
{
	AUTO_BUFFER struct buffer name = {0};
	struct list list = list_begin(out, "blame");
	VECTOR_EACH(row, &blame->rows) {
		json_t *entry = json_object();
		json_set(entry, "kind", json_string(blame_row_kind(row)));
		json_set(entry, "key", export_text(row->label, redact));
		json_set(entry, "name", export_text(blame_row_name(row, &name), redact));
		json_set(entry, "count", json_integer(row->count));
		json_set(entry, "onPath", json_integer(row->path_ns));
		json_set(entry, "self", json_from_measure(row->self_ns));
		json_set(entry, "cpu", json_from_measure(row->cpu_ns));
		json_write(list_next(&list), entry);
	}
	list_end(&list);
}

void export_html(FILE *out, const struct export_source *source)
{
	const struct timeline *timeline = source->timeline;
	fputs((const char *)page_before_run, out);
	fputs("{\"about\": ", out);
	json_write(out, describe_run(source));
	write_blame(out, &timeline->blame, source->redact);
	write_execs(out, source);
	write_path(out, timeline);
	struct list activity = list_begin(out, "activity");
	timeline_each_activity(timeline, write_activity, &activity);
	list_end(&activity);
	fputs("}\n", out);
	fputs((const char *)page_after_run, out);
}
