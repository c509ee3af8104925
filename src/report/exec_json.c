#include "report/exec_json.h"

#include "base/signals.h"
#include "label/label.h"

json_t *exec_json_head(const struct summary *summary, const struct strings *warnings)
{
	json_t *head = json_object();
	json_set(head, "format_version", json_integer(JSON_FORMAT_VERSION));
	json_set(head, "total_ns", json_from_measure(summary->log.timed ? summary->log.last_ns : UNKNOWN));
	json_set(head, "exec_count", json_integer((json_int_t)summary->exec_count));
	json_set(head, "failed_exec_count", json_from_measure(summary_failed_exec_count(summary)));
	json_set(head, "warnings", json_from_strings(warnings));
	return head;
}

struct json_stream exec_json_begin(FILE *out, const struct summary *summary, const struct strings *warnings)
{
	return json_stream_begin(out, exec_json_head(summary, warnings), "execs");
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

json_t *exec_json_create(const struct exec *exec, bool timed)
{
	AUTO_BUFFER struct buffer label = {0};
	const struct exec *parent = exec_parent(exec);
	const char *signal = signal_name(exec->fate.signal);
	json_t *row = json_object();
	json_set(row, "id", json_integer(exec->id));
	json_set(row, "parent", parent ? json_integer(parent->id) : json_null());
	json_set(row, "pid", exec->process->pid == TID_UNNAMED ? json_null() : json_integer(exec->process->pid));
	json_set(row, "path", json_from_slice_or_null(exec_path(exec)));
	json_set(row, "argv", arguments_of(exec));
	json_set(row, "argv_truncated", json_boolean(exec_is_truncated(exec)));
	json_set(row, "label", json_from_slice(label_of(exec, &label)));
	json_set(row, "start_ns", json_from_measure(timed ? exec->start_ns : UNKNOWN));
	json_set(row, "duration_ns", json_from_measure(timed ? exec->duration_ns : UNKNOWN));
	json_set(row, "self_ns", json_from_measure(timed ? exec->self_ns : UNKNOWN));
	json_set(row, "end", json_string(exec_end_name(exec->fate)));
	json_set(row, "exit_code", exec->fate.exit_code < 0 ? json_null() : json_integer(exec->fate.exit_code));
	json_set(row, "signal", signal ? json_string(signal) : json_null());
	json_set(row, "cpu_ns", json_from_measure(timed ? exec->cpu_ns : UNKNOWN));
	json_set(row, "max_rss_bytes", json_from_measure(exec->max_rss_bytes));
	return row;
}
