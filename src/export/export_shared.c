#include "export_shared.h"

#include "base/hash.h"
#include "format/escape.h"
#include "report/cause_text.h"
#include "report/command_line.h"
#include "tree/causes.h"

/* Where nothing recurs, remembering would only take memory. */
#define MAX_REMEMBERED 16384
#define RECENT_COMMANDS 4096
#define LONGEST_RECENT_COMMAND 2048

struct recent_command {
	const struct exec *exec;
	struct buffer json;
};

struct remembered_json {
	size_t length;
	char text[];
};

json_t *export_text(struct slice text)
{
	AUTO_BUFFER struct buffer printable = {0};
	escape_controls(&printable, text);
	return json_from_slice(buffer_slice(&printable));
}

json_t *export_take_text(struct buffer *text)
{
	json_t *string = export_text(buffer_slice(text));
	text->length = 0;
	return string;
}

json_t *export_texts(const struct strings *texts)
{
	json_t *list = json_array();
	for (size_t i = 0; texts && i < texts->count; i++)
		json_push(list, export_text(slice_from_string(texts->items[i])));
	return list;
}

void export_writer_flush(struct export_writer *writer)
{
	if (writer->out.length)
		fwrite(writer->out.data, 1, writer->out.length, writer->file);
	writer->out.length = 0;
}

void export_writer_deinit(struct export_writer *writer)
{
	export_writer_flush(writer);
	buffer_deinit(&writer->out);
	buffer_deinit(&writer->raw);
	buffer_deinit(&writer->printable);
	map_deinit(&writer->strings);
	map_deinit(&writer->fragments);
	for (size_t i = 0; writer->commands && i < RECENT_COMMANDS; i++)
		buffer_deinit(&writer->commands[i].json);
	free(writer->commands);
}

void export_add_member(struct export_writer *writer, const char *key, json_t *value)
{
	export_add_key(writer, key);
	json_add(&writer->out, value);
}

void export_add_text_member(struct export_writer *writer, const char *key, struct slice text)
{
	if (text.length) {
		export_add_key(writer, key);
		export_add_common_string(writer, text);
	}
}

void export_add_string(struct export_writer *writer, struct slice text)
{
	writer->printable.length = 0;
	escape_controls(&writer->printable, text);
	json_add_string(&writer->out, buffer_slice(&writer->printable));
}

void export_add_common_string(struct export_writer *writer, struct slice text)
{
	size_t start = writer->out.length;
	if (!export_recall(writer, &writer->strings, text)) {
		export_add_string(writer, text);
		export_remember(writer, &writer->strings, text, start);
	}
}

void export_add_command(struct export_writer *writer, const struct exec *exec)
{
	/* A build runs the same commands over and over, and quoting one takes far longer than comparing two. */
	if (!writer->commands)
		writer->commands = xcalloc(RECENT_COMMANDS, sizeof(*writer->commands));
	struct recent_command *recent = &writer->commands[hash_add(0, exec_arguments(exec)) % RECENT_COMMANDS];
	if (recent->exec && exec_is_same_command(recent->exec, exec)) {
		buffer_add(&writer->out, buffer_slice(&recent->json));
		return;
	}
	size_t start = writer->out.length;
	writer->printable.length = 0;
	command_line_add(&writer->printable, exec);
	json_add_string(&writer->out, buffer_slice(&writer->printable));
	if (writer->out.length - start > LONGEST_RECENT_COMMAND)
		return;
	recent->exec = exec;
	recent->json.length = 0;
	buffer_add(&recent->json, slice_drop(buffer_slice(&writer->out), start));
}

void export_add_calls(struct export_writer *writer, const struct resolved_stack *stack,
                      enum stack_detail detail)
{
	struct calls calls = {0};
	launch_list_shown_calls(stack, detail, &calls);
	export_add(writer, "[");
	VECTOR_EACH(call, &calls) {
		export_add(writer, call == calls.items ? "" : ", ");
		writer->raw.length = 0;
		launch_call_add(&writer->raw, call);
		export_add_common_string(writer, buffer_slice(&writer->raw));
	}
	export_add(writer, "]");
	VECTOR_FREE(&calls);
}

static void add_frame(struct export_writer *writer, const struct script_frame *frame)
{
	struct buffer *text = &writer->raw;
	text->length = 0;
	buffer_add(text, frame->file.length ? frame->file : SLICE("?"));
	if (frame->line) {
		buffer_add_char(text, ':');
		buffer_add_integer(text, frame->line);
	}
	if (frame->function.length) {
		buffer_add_string(text, " in ");
		buffer_add(text, frame->function);
	}
	export_add_common_string(writer, buffer_slice(text));
}

void export_add_frames(struct export_writer *writer, const struct script_stack *stack, enum stack_detail detail)
{
	bool is_short = detail != STACKS_FULL;
	export_add(writer, "[");
	for (uint32_t i = 0, shown = 0; i < stack->count && !(is_short && shown == SHORT_CALL_COUNT); i++) {
		if (is_short && script_stack_hides(stack, &stack->frames[i]))
			continue;
		export_add(writer, shown++ ? ", " : "");
		add_frame(writer, &stack->frames[i]);
	}
	export_add(writer, "]");
}

void export_add_site(struct export_writer *writer, const struct script_frame *site, struct slice home)
{
	writer->raw.length = 0;
	launch_script_frame_add(&writer->raw, site, home);
	export_add_common_string(writer, buffer_slice(&writer->raw));
}

struct slice export_describe_causes(const struct timeline *timeline, uint32_t exec, struct buffer *out)
{
	const struct forest *forest = timeline->forest;
	out->length = 0;
	/* The recorder's looks are too far apart to say much about a shorter time. */
	if (forest->execs.items[exec].exec->self_ns < 10 * NS_PER_MS || !causes_are_known(forest))
		return buffer_slice(out);
	struct cause_times causes = {0};
	causes_add_exec(&causes, forest, exec);
	causes_sort(&causes);
	cause_text_add_shares(out, &causes, timeline->home, buffer_add);
	VECTOR_FREE(&causes);
	return buffer_slice(out);
}

bool export_recall(struct export_writer *writer, const struct map *memory, struct slice key)
{
	const struct remembered_json *json = map_find(memory, key);
	if (json)
		buffer_add(&writer->out, (struct slice){json->text, json->length});
	return json;
}

void export_remember(const struct export_writer *writer, struct map *memory, struct slice key, size_t start)
{
	if (map_count(memory) == MAX_REMEMBERED)
		map_deinit(memory);
	struct slice text = slice_drop(buffer_slice(&writer->out), start);
	struct remembered_json *json = map_obtain(memory, key, sizeof(*json) + text.length);
	json->length = text.length;
	memcpy(json->text, text.data, text.length);
}
