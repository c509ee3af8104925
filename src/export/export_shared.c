#include "export_shared.h"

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

json_t *export_warnings(const struct export_source *source)
{
	json_t *list = json_array();
	VECTOR_EACH(warning, source->warnings)
		json_push(list, export_text(slice_from_string(*warning), source->redact));
	return list;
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
