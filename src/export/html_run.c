/*
 * One run as JSON for the page. Each fact about the execs is a column: an array with an element for each exec
 * that is shown, which the page finds by its name. Execs refer to one another by id.
 */
#include <inttypes.h>

#include "base/idmap.h"
#include "html_data.h"
#include "report/blame_report.h"
#include "report/command_line.h"
#include "report/exec_fields.h"

struct run_writer {
	FILE *out;
	const struct export_source *source;
	const struct timeline *timeline;
	struct map texts;
	struct map scripts;  /* struct shared_script, by the text of its frames */
	struct idmap stacks; /* the resolved stacks that are used, by their index */
	struct buffer scratch;
	const struct exec_field *field; /* of the column in progress, if it is one of exec_fields */
};

struct shared_script {
	const struct script_stack *stack;
	int64_t number;
};

/** Gives a number, perhaps that of a text, or UNKNOWN. */
typedef int64_t column_getter(struct run_writer *writer, uint32_t index, const struct exec *exec);

static int64_t id_of(const struct run_writer *writer, uint32_t index)
{
	return index == FOREST_NONE ? UNKNOWN : writer->timeline->forest->execs.items[index].exec->id;
}

static int64_t text_unless_empty(struct run_writer *writer, struct slice text)
{
	return text.length ? page_texts_number(&writer->texts, text) : UNKNOWN;
}

static uint32_t label_of_index(const struct run_writer *writer, uint32_t index)
{
	return writer->timeline->forest->execs.items[index].label;
}

static int64_t stack_number(struct run_writer *writer, struct launch launch)
{
	const struct resolved_stack *stack = timeline_stack_of(writer->timeline, launch);
	if (!stack)
		return UNKNOWN;
	idmap_put(&writer->stacks, launch.stack->index, (void *)stack);
	return launch.stack->index;
}

static int64_t stack_note(struct run_writer *writer, struct launch launch)
{
	const char *caveat = writer->timeline->launches ? launch_caveat(launch.evidence) : NULL;
	return caveat && launch.stack ? text_unless_empty(writer, slice_from_string(caveat)) : UNKNOWN;
}

static int64_t script_number(struct run_writer *writer, const struct script_stack *stack)
{
	if (!stack || !stack->count)
		return UNKNOWN;
	writer->scratch.length = 0;
	for (uint32_t i = 0; i < stack->count; i++) {
		export_add_frame(&writer->scratch, &stack->frames[i]);
		buffer_add_char(&writer->scratch, '\0');
	}
	struct shared_script *script =
	    map_obtain(&writer->scripts, buffer_slice(&writer->scratch), sizeof(*script));
	if (!script->stack)
		*script = (struct shared_script){stack, (int64_t)map_count(&writer->scripts) - 1};
	return script->number;
}

static int64_t chain_text(struct run_writer *writer, const struct exec *exec)
{
	writer->scratch.length = 0;
	launch_summary_add(&writer->scratch, writer->timeline->launches, exec);
	return text_unless_empty(writer, buffer_slice(&writer->scratch));
}

static int64_t fate_text(struct run_writer *writer, const struct exec *exec)
{
	struct fate_text fate = fate_describe(exec->fate);
	return text_unless_empty(writer, slice_from_string(fate.text));
}

/* The name by which the page asks for each column, and its value for one exec. */
#define EXEC_COLUMNS(COLUMN)                                                                                   \
	COLUMN(id, exec->id)                                                                                       \
	COLUMN(parent, exec_fields[FIELD_PARENT].get(exec))                                                        \
	COLUMN(pid, exec_fields[FIELD_PID].get(exec))                                                              \
	COLUMN(start, forest_exec_span(timeline->forest, index).start_ns)                                          \
	COLUMN(duration, span_length(forest_exec_span(timeline->forest, index)))                                   \
	COLUMN(self, exec_fields[FIELD_SELF].get(exec))                                                            \
	COLUMN(onPath, timeline->path ? timeline->path->charged_ns[index] : UNKNOWN)                               \
	COLUMN(passes, timeline->path && timeline->path->passes[index])                                            \
	COLUMN(lane, timeline->lanes.places[index].lane)                                                           \
	COLUMN(depth, timeline->lanes.places[index].depth)                                                         \
	COLUMN(isCut, exec_is_truncated(exec))                                                                     \
	COLUMN(isFailed,                                                                                           \
	       exec->fate.kind == END_SIGNAL || (exec->fate.kind == END_EXIT && exec->fate.exit_code > 0))         \
	COLUMN(isUnfinished, exec->fate.kind == END_UNKNOWN)                                                       \
	COLUMN(isTracer, exec_mostly_tracer(exec))                                                                 \
	COLUMN(envScript, exec->env_script ? exec->env_script->id : UNKNOWN)                                       \
	COLUMN(fate, fate_text(writer, exec))                                                                      \
	COLUMN(program,                                                                                            \
	       page_texts_number(&writer->texts, forest_program(timeline->forest, label_of_index(writer, index)))) \
	COLUMN(label,                                                                                              \
	       page_texts_number(&writer->texts, forest_label(timeline->forest, label_of_index(writer, index))))   \
	COLUMN(path, text_unless_empty(writer, exec_path(exec)))                                                   \
	COLUMN(cwd, text_unless_empty(writer, exec_context(exec)->cwd))                                            \
	COLUMN(package, text_unless_empty(writer, exec_context(exec)->package))                                    \
	COLUMN(hook, text_unless_empty(writer, exec_context(exec)->hook))                                          \
	COLUMN(script, script_number(writer, exec_context(exec)->script))                                          \
	COLUMN(chain, chain_text(writer, exec))                                                                    \
	COLUMN(launch, stack_number(writer, launch_of(exec)))                                                      \
	COLUMN(launchNote, stack_note(writer, launch_of(exec)))                                                    \
	COLUMN(replacement, stack_number(writer, launch_replacement_of(exec)))                                     \
	COLUMN(replacementNote, stack_note(writer, launch_replacement_of(exec)))

#define DEFINE_GETTER(name, value)                                                                             \
	static int64_t get_##name(struct run_writer *writer, uint32_t index, const struct exec *exec)              \
	{                                                                                                          \
		const struct timeline *timeline = writer->timeline;                                                    \
		(void)timeline, (void)index, (void)exec;                                                               \
		return (value);                                                                                        \
	}
EXEC_COLUMNS(DEFINE_GETTER)

static int64_t get_field(struct run_writer *writer, uint32_t index, const struct exec *exec)
{
	(void)index;
	return writer->field->get(exec);
}

/* A column that is unknown for every exec is left out. */
static void write_column(struct run_writer *writer, const char *name, column_getter *get)
{
	const struct timeline *timeline = writer->timeline;
	struct page_list list = {0};
	size_t unwritten = 0;
	for (uint32_t i = 0; i < timeline->forest->execs.count; i++) {
		if (!lanes_show(&timeline->lanes, i))
			continue;
		int64_t value = get(writer, i, timeline->forest->execs.items[i].exec);
		if (value == UNKNOWN && !list.out) {
			unwritten++;
			continue;
		}
		if (!list.out)
			list = page_list_begin(writer->out, name);
		for (; unwritten; unwritten--)
			page_list_add_number(&list, UNKNOWN);
		page_list_add_number(&list, value);
	}
	if (list.out)
		page_list_end(&list);
}

static void write_execs(struct run_writer *writer)
{
	const struct timeline *timeline = writer->timeline;
	fputs(",\n\"execs\": {\"command\": [", writer->out);
	struct page_list commands = {writer->out};
	for (uint32_t i = 0; i < timeline->forest->execs.count && !ferror(writer->out); i++)
		if (lanes_show(&timeline->lanes, i))
			json_write(page_list_next(&commands),
			           export_arguments(timeline->forest->execs.items[i].exec, writer->source->redact));
	page_list_end(&commands);
#define WRITE_COLUMN(name, value) write_column(writer, #name, get_##name);
	EXEC_COLUMNS(WRITE_COLUMN)
	for (size_t i = FIELD_FIRST_USAGE; i < exec_field_count; i++) {
		writer->field = &exec_fields[i];
		write_column(writer, writer->field->key, get_field);
	}
	fputc('}', writer->out);
}

static void write_stacks(const struct run_writer *writer)
{
	struct page_list list = page_list_begin(writer->out, "stacks");
	for (size_t i = 0; i < writer->stacks.capacity; i++) {
		const struct idmap_slot *slot = &writer->stacks.slots[i];
		if (slot->value)
			json_write(page_list_next(&list), json_pack("[I, {s: o, s: o}]", (json_int_t)slot->key, "short",
			                                            export_calls(slot->value, STACKS_SHORT), "full",
			                                            export_calls(slot->value, STACKS_FULL)));
	}
	page_list_end(&list);
}

static void write_scripts(const struct run_writer *writer)
{
	bool redact = writer->source->redact;
	struct page_list list = page_list_begin(writer->out, "scripts");
	for (const struct shared_script *script = map_first(&writer->scripts); script; script = map_next(script))
		json_write(page_list_next(&list), json_pack("{s: o?, s: o, s: o}", "site",
		                                            export_site(script->stack, writer->timeline->home, redact),
		                                            "short", export_frames(script->stack, STACKS_SHORT, redact),
		                                            "full", export_frames(script->stack, STACKS_FULL, redact)));
	page_list_end(&list);
}

/* Each is its start, length, exec and pipeline. */
static void write_path(struct run_writer *writer)
{
	const struct critical_path *path = writer->timeline->path;
	struct page_list list = page_list_begin(writer->out, "path");
	for (size_t i = 0; path && i < path->segments.count; i++) {
		if (!timeline_shows_segment(writer->timeline, i))
			continue;
		const struct path_segment *segment = &path->segments.items[i];
		page_list_add_number(&list, segment->start_ns);
		page_list_add_number(&list, span_length(critical_path_span(path, i)));
		page_list_add_number(&list, id_of(writer, segment->exec));
		page_list_add_number(&list, segment->pipeline < path->pipelines.count ? segment->pipeline : UNKNOWN);
	}
	page_list_end(&list);
}

/* Each is the ids of its stages that are shown. */
static void write_pipelines(struct run_writer *writer)
{
	const struct timeline *timeline = writer->timeline;
	struct page_list list = page_list_begin(writer->out, "pipelines");
	struct timeline_execs stages = {0};
	for (size_t i = 0; timeline->path && i < timeline->path->pipelines.count; i++) {
		timeline_list_stages(timeline, &timeline->path->pipelines.items[i], &stages);
		json_t *ids = json_array();
		VECTOR_EACH(stage, &stages)
			json_push(ids, json_integer(id_of(writer, *stage)));
		json_write(page_list_next(&list), ids);
	}
	VECTOR_FREE(&stages);
	page_list_end(&list);
}

static void add_group_name(struct run_writer *writer, struct page_list *list, const struct grouping *grouping,
                           uint32_t group)
{
	page_list_add_number(list, page_texts_number(&writer->texts, grouping_get(grouping, group).name));
}

/* The name of the group of each exec and of each segment that is shown. */
static void write_grouping(struct run_writer *writer, const struct timeline_grouping *grouped)
{
	static const char *const names[] = {[GROUP_BY_LABEL] = "label",
	                                    [GROUP_BY_PHASE] = "phase",
	                                    [GROUP_BY_FOLDER] = "folder",
	                                    [GROUP_BY_SITE] = "site",
	                                    [GROUP_BY_PROGRAM] = "program"};
	const struct timeline *timeline = writer->timeline;
	const struct grouping *grouping = &grouped->grouping;
	fprintf(writer->out, "\n{\"key\": \"%s\"", names[grouping->key]);
	struct page_list list = page_list_begin(writer->out, "execs");
	for (uint32_t i = 0; i < timeline->forest->execs.count; i++)
		if (lanes_show(&timeline->lanes, i))
			add_group_name(writer, &list, grouping, grouping->group_of[i]);
	page_list_end(&list);
	list = page_list_begin(writer->out, "segments");
	for (size_t i = 0; timeline->path && i < timeline->path->segments.count; i++)
		if (timeline_shows_segment(timeline, i))
			add_group_name(writer, &list, grouping, grouped->group_of_segment[i]);
	page_list_end(&list);
	fputc('}', writer->out);
}

static void write_groupings(struct run_writer *writer)
{
	struct page_list list = page_list_begin(writer->out, "groupings");
	VECTOR_EACH(grouped, &writer->timeline->groupings) {
		page_list_next(&list);
		write_grouping(writer, grouped);
	}
	page_list_end(&list);
}

static void add_activity(void *list, int64_t from_ns, uint32_t active)
{
	page_list_add_number(list, from_ns);
	page_list_add_number(list, active);
}

static json_t *describe_run(const struct export_source *source, struct slice name)
{
	const struct timeline *timeline = source->timeline;
	json_t *about = json_object();
	json_set(about, "name", export_text(name, source->redact));
	json_set(about, "home", export_text(timeline->home, source->redact));
	json_set(about, "start", json_integer(timeline->forest->start_ns));
	json_set(about, "end", json_integer(timeline->forest->end_ns));
	json_set(about, "execCount", json_integer((json_int_t)timeline->summary->exec_count));
	json_set(about, "probeCount", json_from_measure(summary_failed_exec_count(timeline->summary)));
	json_set(about, "hasPath", json_boolean(timeline->path));
	json_set(about, "opensStacks", json_boolean(source->stack_detail == STACKS_FULL));
	struct machine_load load = machine_load_of(timeline->forest, timeline->summary);
	AUTO_BUFFER struct buffer machine = {0};
	blame_report_add_machine(&machine, &load);
	json_set(about, "machine", export_text(buffer_slice(&machine), false));
	return about;
}

void page_write_run(FILE *out, const struct export_source *source, struct slice name)
{
	struct run_writer writer = {out, source, source->timeline};
	fputs("\n{\"about\": ", out);
	json_write(out, describe_run(source, name));
	write_execs(&writer);
	write_stacks(&writer);
	write_scripts(&writer);
	write_path(&writer);
	write_pipelines(&writer);
	write_groupings(&writer);
	struct page_list activity = page_list_begin(out, "activity");
	timeline_each_activity(source->timeline, add_activity, &activity);
	page_list_end(&activity);
	page_write_findings(out, source);
	page_texts_write(out, &writer.texts, source->redact);
	fputc('}', out);

	map_deinit(&writer.texts);
	map_deinit(&writer.scripts);
	idmap_deinit(&writer.stacks, NULL);
	buffer_deinit(&writer.scratch);
}
