/*
 * The execs of a run as JSON for the page. Each is a row of numbers, whose names are in `columns`. What many
 * execs share is written once, in a list of its own, and their rows hold its place there.
 */
#include "base/idmap.h"
#include "batches.h"
#include "html_data.h"
#include "launch/line_text.h"
#include "report/command_line.h"
#include "report/exec_fields.h"
#include "secret/redact.h"

/* What the rows so far refer to. */
struct shared_parts {
	const struct timeline *timeline;
	struct map texts;      /* the number of each, from 1 */
	struct idmap contexts; /* the number of each, by address */
	VECTOR(const struct exec_context *) context_list;
	struct buffer text;  /* of the cell that is being written */
	struct idmap stacks; /* resolved stacks, by their index */
};

static void parts_deinit(struct shared_parts *parts)
{
	map_deinit(&parts->texts);
	buffer_deinit(&parts->text);
	idmap_deinit(&parts->contexts, free);
	VECTOR_FREE(&parts->context_list);
	idmap_deinit(&parts->stacks, NULL);
}

static int64_t text_number(struct shared_parts *parts, struct slice text)
{
	if (!text.length)
		return UNKNOWN;
	size_t *number = map_obtain(&parts->texts, text, sizeof(*number));
	if (!*number)
		*number = map_count(&parts->texts);
	return (int64_t)*number - 1;
}

static int64_t context_number(struct shared_parts *parts, const struct exec_context *context)
{
	if (!context)
		return UNKNOWN;
	size_t *number = idmap_get(&parts->contexts, (intptr_t)context);
	if (!number) {
		number = xmalloc(sizeof(*number));
		*number = parts->context_list.count;
		idmap_put(&parts->contexts, (intptr_t)context, number);
		VECTOR_PUSH(&parts->context_list, context);
	}
	return (int64_t)*number;
}

static int64_t program_number(struct shared_parts *parts, const struct exec *exec)
{
	parts->text.length = 0;
	command_line_add_program(&parts->text, exec);
	return text_number(parts, buffer_slice(&parts->text));
}

/* Takes the cells of one row, or their names. */
struct row_cells {
	struct page_list list;
	bool takes_names;
	size_t unwritten; /* unknown cells, which are left out at the end of a row */
};

static inline void add_cell(struct row_cells *row, const char *name, int64_t value)
{
	if (row->takes_names) {
		json_add_string(&page_list_next(&row->list)->out, slice_from_string(name));
	} else if (value == UNKNOWN) {
		row->unwritten++;
	} else {
		for (; row->unwritten; row->unwritten--)
			page_list_add_number(&row->list, UNKNOWN);
		page_list_add_number(&row->list, value);
	}
}

static void add_launch_cells(struct row_cells *row, struct shared_parts *parts, const char *name,
                             const char *note_name, struct launch launch)
{
	const struct resolved_stack *stack = resolved_launches_add_one(parts->timeline->launches, &launch);
	const char *note = stack ? launch_caveat(launch.evidence) : NULL;
	if (stack)
		idmap_put(&parts->stacks, launch.stack->index, (void *)stack);
	add_cell(row, name, stack ? launch.stack->index : UNKNOWN);
	add_cell(row, note_name, note ? text_number(parts, slice_from_string(note)) : UNKNOWN);
}

/* Those that are most often unknown come last. */
static void add_cells(struct row_cells *row, struct shared_parts *parts, uint32_t index)
{
	static const enum exec_field_index named[] = {FIELD_ID, FIELD_PARENT, FIELD_PID, FIELD_SELF};
	const struct timeline *timeline = parts->timeline;
	const struct forest_exec *node = &timeline->forest->execs.items[index];
	const struct exec *exec = node->exec;
	struct span span = forest_exec_span(timeline->forest, index);
	struct fate_text fate = fate_describe(exec->fate);
	for (size_t i = 0; i < COUNT_OF(named); i++)
		add_cell(row, exec_fields[named[i]].key, exec_fields[named[i]].get(exec));
	add_cell(row, "start", span.start_ns);
	add_cell(row, "duration", span_length(span));
	add_cell(row, "onPath", timeline->path ? timeline->path->charged_ns[index] : UNKNOWN);
	add_cell(row, "flags", page_flags_of(timeline, index));
	add_cell(row, "lane", timeline->lanes.places[index].lane);
	add_cell(row, "depth", timeline->lanes.places[index].depth);
	add_cell(row, "label", node->label);
	add_cell(row, "path", text_number(parts, exec_path(exec)));
	add_cell(row, "quotedProgram", program_number(parts, exec));
	add_cell(row, "context", context_number(parts, exec->context));
	for (size_t i = FIELD_FIRST_USAGE; i < exec_field_count; i++)
		add_cell(row, exec_fields[i].key, exec_fields[i].get(exec));
	add_cell(row, "causes", text_number(parts, export_describe_causes(timeline, index, &parts->text)));
	add_cell(row, "fate", text_number(parts, slice_from_string(fate.text)));
	add_cell(row, "envScript", exec_env_script(exec) ? exec_env_script(exec)->id : UNKNOWN);
	if (timeline->launches) {
		add_launch_cells(row, parts, "launch", "launchNote", launch_of(exec));
		add_launch_cells(row, parts, "replacement", "replacementNote", launch_replacement_of(exec));
	}
}

static void write_rows(struct export_writer *writer, struct shared_parts *parts)
{
	const struct timeline *timeline = parts->timeline;
	uint32_t count = (uint32_t)timeline->forest->execs.count, first = 0;
	while (first < count && !lanes_show(&timeline->lanes, first))
		first++;
	struct row_cells names = {page_list_begin(writer, "columns"), .takes_names = true};
	if (first < count)
		add_cells(&names, parts, first);
	page_list_end(&names.list);

	struct page_list rows = page_list_begin(writer, "execs");
	for (uint32_t i = first; i < count; i++) {
		if (!lanes_show(&timeline->lanes, i))
			continue;
		export_add(page_list_next(&rows), "[");
		struct row_cells row = {{writer}};
		add_cells(&row, parts, i);
		page_list_end(&row.list);
	}
	page_list_end(&rows);
}

static void add_command(struct export_writer *writer, const void *context, size_t index)
{
	const struct timeline *timeline = context;
	if (lanes_show(&timeline->lanes, (uint32_t)index)) {
		export_add_command(writer, timeline->forest->execs.items[index].exec);
		export_add(writer, ",\n");
	}
}

/* No batch knows whether it is the last, so the list has one more element than there are execs. */
static void write_commands(struct export_writer *writer, const struct export_source *source)
{
	struct page_list list = page_list_begin(writer, "commands");
	batches_write(writer, source->threads, source->timeline->forest->execs.count, add_command,
	              source->timeline);
	page_list_add_number(&list, UNKNOWN);
	page_list_end(&list);
}

/* Each is the label and its program, or null if no exec that is shown has it. */
static void write_labels(struct export_writer *writer, const struct timeline *timeline)
{
	const struct forest *forest = timeline->forest;
	AUTO_FREE bool *is_shown = xcalloc(forest->labels.count, sizeof(*is_shown));
	for (uint32_t i = 0; i < forest->execs.count; i++)
		is_shown[forest->execs.items[i].label] |= lanes_show(&timeline->lanes, i);
	struct page_list list = page_list_begin(writer, "labels");
	for (uint32_t i = 0; i < forest->labels.count; i++) {
		export_add(page_list_next(&list), is_shown[i] ? "[" : "null");
		if (!is_shown[i])
			continue;
		export_add_string(writer, forest_label(forest, i));
		export_add(writer, ",");
		export_add_common_string(writer, forest_program(forest, i));
		export_add(writer, "]");
	}
	page_list_end(&list);
}

static void add_script(struct export_writer *writer, const struct script_stack *script, struct slice home,
                       struct line_text *lines)
{
	export_add_key(writer, "short");
	export_add_frames(writer, script, STACKS_SHORT);
	export_add_key(writer, "full");
	export_add_frames(writer, script, STACKS_FULL);
	const struct script_frame *site = script_stack_site(script);
	if (!site)
		return;
	export_add_key(writer, "site");
	export_add_site(writer, site, home);
	export_add_key(writer, "place");
	export_add_site(writer, &(struct script_frame){.line = site->line, .file = site->file}, home);
	/* A script may hold a secret in a form that no rule knows, and a page is made to be shared. */
	if (redact_is_enabled())
		return;
	writer->raw.length = 0;
	line_text_add(lines, site, &writer->raw);
	export_add_text_member(writer, "text", buffer_slice(&writer->raw));
}

static int compare_by_file(const void *left, const void *right)
{
	const struct script_frame *a = script_stack_site((*(const struct exec_context *const *)left)->script);
	const struct script_frame *b = script_stack_site((*(const struct exec_context *const *)right)->script);
	return a && b ? slice_compare(a->file, b->file) : COMPARE(!a, !b);
}

/* In order of their script's file, so that each file is read once. */
static void write_contexts(struct export_writer *writer, struct shared_parts *parts)
{
	CLEANUP(line_text_deinit) struct line_text lines = {0};
	VECTOR_SORT(&parts->context_list, compare_by_file);
	struct page_list list = page_list_begin(writer, "contexts");
	for (size_t i = 0; i < parts->context_list.count; i++) {
		const struct exec_context *context = parts->context_list.items[i];
		export_add(page_list_next(&list), "{\"number\": ");
		buffer_add_integer(&writer->out, context_number(parts, context));
		export_add_text_member(writer, "cwd", context->cwd);
		if (context->cwd.length) {
			writer->raw.length = 0;
			command_line_add_word(&writer->raw, context->cwd);
			export_add_text_member(writer, "quotedCwd", buffer_slice(&writer->raw));
		}
		export_add_text_member(writer, "package", context->package);
		export_add_text_member(writer, "hook", context->hook);
		if (context->script)
			add_script(writer, context->script, parts->timeline->home, &lines);
		export_add(writer, "}\n");
	}
	page_list_end(&list);
}

static void write_stacks(struct export_writer *writer, const struct idmap *stacks)
{
	struct page_list list = page_list_begin(writer, "stacks");
	for (size_t i = 0; i < stacks->capacity; i++) {
		const struct idmap_slot *slot = &stacks->slots[i];
		if (!slot->value)
			continue;
		export_add(page_list_next(&list), "{\"number\": ");
		buffer_add_integer(&writer->out, slot->key);
		export_add_key(writer, "short");
		export_add_calls(writer, slot->value, STACKS_SHORT);
		export_add_key(writer, "full");
		export_add_calls(writer, slot->value, STACKS_FULL);
		export_add(writer, "}\n");
	}
	page_list_end(&list);
}

void page_write_execs(struct export_writer *writer, const struct export_source *source)
{
	CLEANUP(parts_deinit) struct shared_parts parts = {source->timeline};
	write_rows(writer, &parts);
	write_commands(writer, source);
	write_labels(writer, source->timeline);
	write_contexts(writer, &parts);
	write_stacks(writer, &parts.stacks);
	struct page_list list = page_list_begin(writer, "texts");
	for (const void *entry = map_first(&parts.texts); entry; entry = map_next(entry))
		export_add_string(page_list_next(&list), map_key(entry));
	page_list_end(&list);
}
