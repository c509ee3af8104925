#include "export_shared.h"

#include <inttypes.h>

#include "format/escape.h"
#include "format/redact.h"
#include "report/command_line.h"

void export_add_text(struct buffer *out, struct slice text, bool redact)
{
	AUTO_BUFFER struct buffer masked = {0};
	if (redact)
		redact_text(&masked, text);
	escape_controls(out, redact ? buffer_slice(&masked) : text);
}

json_t *export_text(struct slice text, bool redact)
{
	AUTO_BUFFER struct buffer printable = {0};
	export_add_text(&printable, text, redact);
	return json_from_slice(buffer_slice(&printable));
}

json_t *export_arguments(const struct exec *exec, bool redact)
{
	AUTO_BUFFER struct buffer line = {0};
	command_line_add(&line, exec, redact);
	return export_text(buffer_slice(&line), false);
}

json_t *export_texts(const struct strings *texts, bool redact)
{
	json_t *list = json_array();
	for (size_t i = 0; texts && i < texts->count; i++)
		json_push(list, export_text(slice_from_string(texts->items[i]), redact));
	return list;
}

json_t *export_warnings(const struct export_source *source)
{
	return export_texts(source->warnings, source->redact);
}

void export_write_member(FILE *out, const char *key, json_t *value)
{
	fprintf(out, ", \"%s\": ", key);
	json_write(out, value);
}

void export_add_frame(struct buffer *out, const struct script_frame *frame)
{
	buffer_add(out, frame->file.length ? frame->file : SLICE("?"));
	if (frame->line)
		buffer_addf(out, ":%" PRIu32, frame->line);
	if (frame->function.length) {
		buffer_add_string(out, " in ");
		buffer_add(out, frame->function);
	}
}

json_t *export_frames(const struct script_stack *stack, enum stack_detail detail, bool redact)
{
	bool is_short = detail != STACKS_FULL, skips_libraries = is_short && script_stack_site(stack);
	json_t *lines = json_array();
	AUTO_BUFFER struct buffer line = {0};
	for (uint32_t i = 0; i < stack->count && !(is_short && json_array_size(lines) == SHORT_CALL_COUNT); i++) {
		if (skips_libraries && stack->frames[i].is_library)
			continue;
		line.length = 0;
		export_add_frame(&line, &stack->frames[i]);
		json_push(lines, export_text(buffer_slice(&line), redact));
	}
	return lines;
}

json_t *export_site(const struct script_stack *stack, struct slice home, bool redact)
{
	const struct script_frame *site = script_stack_site(stack);
	if (!site)
		return NULL;
	AUTO_BUFFER struct buffer text = {0};
	launch_script_frame_add(&text, site, home);
	return export_text(buffer_slice(&text), redact);
}

json_t *export_calls(const struct resolved_stack *stack, enum stack_detail detail)
{
	struct calls calls = {0};
	launch_list_shown_calls(stack, detail, &calls);
	json_t *lines = json_array();
	AUTO_BUFFER struct buffer line = {0};
	VECTOR_EACH(call, &calls) {
		line.length = 0;
		launch_call_add(&line, call);
		json_push(lines, export_text(buffer_slice(&line), false));
	}
	VECTOR_FREE(&calls);
	return lines;
}
