#include "report/exec_json.h"

#include "base/signals.h"
#include "label/label.h"
#include "report/exec_fields.h"
#include "report/launch_json.h"

struct json_stream exec_json_begin(FILE *out, const struct summary *summary, const struct strings *warnings,
                                   const char *key)
{
	json_t *head = json_object();
	json_set(head, "format_version", json_integer(JSON_FORMAT_VERSION));
	json_set(head, "total_ns", json_from_measure(summary->log.timed ? summary->log.last_ns : UNKNOWN));
	json_set(head, "exec_count", json_integer((json_int_t)summary->exec_count));
	json_set(head, "failed_exec_count", json_from_measure(summary_failed_exec_count(summary)));
	json_set(head, "tracer_ns", json_from_measure(summary_tracer_ns(summary)));
	json_set(head, "warnings", json_from_strings(warnings));
	return json_stream_begin(out, head, key);
}

const char *exec_end_name(struct fate fate)
{
	static const char *const names[] = {
	    [END_UNKNOWN] = "unknown", [END_EXEC] = "exec", [END_EXIT] = "exit", [END_SIGNAL] = "signal"};
	return names[fate.kind];
}

static json_t *arguments_of(const struct exec *exec)
{
	json_t *arguments = json_array();
	for (struct slice rest = exec_arguments(exec), argument; slice_split(&rest, '\0', &argument);)
		json_push(arguments, json_from_slice(argument));
	return arguments;
}

/* In a log without timestamps the model's times are all 0. */
static void set_fields(json_t *row, const struct exec *exec, bool timed, size_t first, size_t end)
{
	for (const struct exec_field *field = exec_fields + first; field < exec_fields + end; field++)
		json_set(row, field->key,
		         json_from_measure(timed || field->unit != UNIT_NANOSECONDS ? field->get(exec) : UNKNOWN));
}

json_t *exec_json_create(const struct exec *exec, bool timed, const struct resolved_launches *launches)
{
	AUTO_BUFFER struct buffer label = {0};
	const char *signal = signal_name(exec->fate.signal);
	json_t *row = json_object();
	set_fields(row, exec, timed, FIELD_ID, FIELD_START);
	json_set(row, "path", json_from_slice_or_null(exec_path(exec)));
	json_set(row, "argv", arguments_of(exec));
	json_set(row, "argv_truncated", json_boolean(exec_is_truncated(exec)));
	json_set(row, "label", json_from_slice(label_of(exec, &label)));
	set_fields(row, exec, timed, FIELD_START, FIELD_EXIT_CODE);
	json_set(row, "end", json_string(exec_end_name(exec->fate)));
	set_fields(row, exec, timed, FIELD_EXIT_CODE, FIELD_FIRST_USAGE);
	json_set(row, "signal", signal ? json_string(signal) : json_null());
	set_fields(row, exec, timed, FIELD_FIRST_USAGE, exec_field_count);
	json_set(row, "cwd", json_from_slice_or_null(exec_context(exec)->cwd));
	json_set(row, "site", launch_site_json(launches, exec));
	json_set(row, "script", launch_script_json(exec));
	json_set(row, "tracer_ns", json_from_measure(exec_tracer_ns(exec)));
	int64_t mostly_tracer = exec_mostly_tracer(exec);
	json_set(row, "mostly_tracer", mostly_tracer == UNKNOWN ? json_null() : json_boolean(mostly_tracer));
	json_set(row, "let_go", exec->let_go ? json_string(let_go_name(exec->let_go)) : json_null());
	return row;
}
