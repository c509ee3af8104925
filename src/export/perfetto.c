/*
 * Chrome's trace event format. The run is one process there, and each lane a thread. Events are printed rather
 * than built, because their times are microseconds with up to three decimals, which a double would round.
 */
#include <inttypes.h>

#include "export_shared.h"
#include "report/command_line.h"
#include "report/exec_fields.h"

/* Viewers take thread 0 for the kernel's idle task. */
#define FIRST_THREAD 1

static void write_time(FILE *out, const char *key, int64_t ns)
{
	fprintf(out, ", \"%s\": %" PRId64, key, ns / NS_PER_US);
	if (ns % NS_PER_US)
		fprintf(out, ".%03" PRId64, ns % NS_PER_US);
}

static void begin_event(FILE *out, char phase, uint32_t lane)
{
	fprintf(out, ",\n {\"ph\": \"%c\", \"pid\": 1, \"tid\": %" PRIu32, phase, FIRST_THREAD + lane);
}

static void write_lane_names(FILE *out, const struct lanes *lanes)
{
	for (uint32_t lane = 0; lane < lanes->count; lane++) {
		begin_event(out, 'M', lane);
		fprintf(out, ", \"name\": \"thread_name\", \"args\": {\"name\": \"lane\"}}");
	}
}

static void set_if_known(json_t *object, const struct exec_field *field, const struct exec *exec)
{
	int64_t value = field->get(exec);
	if (value != UNKNOWN)
		json_set(object, field->key, json_integer(value));
}

static void set_stack(json_t *details, const char *key, const struct export_source *source,
                      struct launch launch)
{
	const struct timeline *timeline = source->timeline;
	const struct resolved_stack *stack = timeline_stack_of(timeline, launch);
	if (!stack)
		return;
	json_set(details, key, export_calls(stack, source->stack_detail));
	if (launch_caveat(launch.evidence))
		json_set(details, "launch_note", json_string(launch_caveat(launch.evidence)));
}

static void set_text(json_t *details, const char *key, struct slice text, bool redact)
{
	if (text.length)
		json_set(details, key, export_text(text, redact));
}

static void set_origin(json_t *details, const struct export_source *source, const struct exec *exec)
{
	const struct exec_context *context = exec_context(exec);
	set_text(details, "cwd", context->cwd, source->redact);
	json_t *site = export_site(context->script, source->timeline->home, source->redact);
	if (site)
		json_set(details, "started_at", site);
	if (context->script && source->stack_detail != STACKS_NONE)
		json_set(details, "script", export_frames(context->script, source->stack_detail, source->redact));
	AUTO_BUFFER struct buffer chain = {0};
	launch_summary_add(&chain, source->timeline->launches, exec);
	set_text(details, "chain", buffer_slice(&chain), source->redact);
}

static json_t *describe_exec(const struct export_source *source, uint32_t index)
{
	const struct timeline *timeline = source->timeline;
	const struct exec *exec = timeline->forest->execs.items[index].exec;
	json_t *details = json_object();
	json_set(details, "command", export_arguments(exec, source->redact));
	json_set(details, "path", export_text(exec_path(exec), source->redact));
	static const enum exec_field_index named[] = {FIELD_ID, FIELD_PARENT, FIELD_PID, FIELD_SELF};
	for (size_t i = 0; i < COUNT_OF(named); i++)
		set_if_known(details, &exec_fields[named[i]], exec);
	for (size_t i = FIELD_FIRST_USAGE; i < exec_field_count; i++)
		set_if_known(details, &exec_fields[i], exec);
	if (timeline->path)
		json_set(details, "path_ns", json_integer(timeline->path->charged_ns[index]));
	struct fate_text fate = fate_describe(exec->fate);
	json_set(details, "end", json_string(fate.text[0] ? fate.text : "exit"));
	if (exec_is_truncated(exec))
		json_set(details, "argv_truncated", json_true());
	if (exec_mostly_tracer(exec) == 1)
		json_set(details, "mostly_tracer", json_true());
	set_origin(details, source, exec);
	set_stack(details, "launch", source, launch_of(exec));
	set_stack(details, "replaced", source, launch_replacement_of(exec));
	return details;
}

static json_t *label_json(const struct export_source *source, uint32_t exec)
{
	const struct timeline *timeline = source->timeline;
	return export_text(forest_label(timeline->forest, timeline->forest->execs.items[exec].label),
	                   source->redact);
}

static void write_exec(FILE *out, const struct export_source *source, uint32_t index)
{
	const struct timeline *timeline = source->timeline;
	struct span span = forest_exec_span(timeline->forest, index);
	begin_event(out, 'X', timeline->lanes.places[index].lane);
	write_time(out, "ts", span.start_ns);
	write_time(out, "dur", span_length(span));
	fputs(", \"cat\": \"exec\"", out);
	export_write_member(out, "name", label_json(source, index));
	export_write_member(out, "args", describe_exec(source, index));
	fputc('}', out);
}

/* Viewers give asynchronous events with one name and id a track of their own, and nest the others in it. */
static void write_path_edge(FILE *out, char phase, int64_t ns, json_t *name)
{
	begin_event(out, phase, 0);
	write_time(out, "ts", ns);
	fputs(", \"cat\": \"path\", \"id2\": {\"local\": \"0x1\"}", out);
	export_write_member(out, "name", json_incref(name));
	fputc('}', out);
}

static void write_path(FILE *out, const struct export_source *source)
{
	const struct timeline *timeline = source->timeline;
	json_auto_t *title = json_string("Critical path");
	write_path_edge(out, 'b', timeline->forest->start_ns, title);
	for (size_t i = 0; i < timeline->path->segments.count; i++) {
		const struct path_segment *segment = &timeline->path->segments.items[i];
		if (!lanes_show(&timeline->lanes, segment->exec))
			continue;
		struct span span = critical_path_span(timeline->path, i);
		json_auto_t *name = segment->pipeline == PATH_NO_PIPELINE ? label_json(source, segment->exec)
		                                                          : json_string("(a pipeline)");
		write_path_edge(out, 'b', span.start_ns, name);
		write_path_edge(out, 'e', span.end_ns, name);
	}
	write_path_edge(out, 'e', timeline->forest->end_ns, title);
}

static void write_activity(void *out, int64_t from_ns, uint32_t active)
{
	begin_event(out, 'C', 0);
	write_time(out, "ts", from_ns);
	fprintf(out, ", \"name\": \"Active\", \"args\": {\"processes\": %" PRIu32 "}}", active);
}

/* A marker at the start shows on the timeline itself, also in viewers that read no metadata. */
static void write_warning_markers(FILE *out, const json_t *warnings)
{
	for (size_t i = 0; i < json_array_size(warnings); i++) {
		begin_event(out, 'i', 0);
		fputs(", \"ts\": 0, \"s\": \"p\", \"cat\": \"warning\", \"name\": \"Warning\"", out);
		export_write_member(out, "args", json_pack("{s: O}", "message", json_array_get(warnings, i)));
		fputc('}', out);
	}
}

void export_perfetto(FILE *out, const struct export_source *source)
{
	const struct timeline *timeline = source->timeline;
	json_t *about = json_object();
	json_set(about, "version", json_string("exectime " EXECTIME_VERSION));
	json_set(about, "redacted", json_boolean(source->redact));
	json_set(about, "warnings", export_warnings(source));

	/* Perfetto tells the format by the first key. */
	fputs("{\"traceEvents\": [\n {\"ph\": \"M\", \"pid\": 1, \"tid\": 1, \"name\": \"process_name\", \"args\": "
	      "{\"name\": \"exectime\"}}",
	      out);
	write_lane_names(out, &timeline->lanes);
	write_warning_markers(out, json_object_get(about, "warnings"));
	for (uint32_t i = 0; i < timeline->forest->execs.count && !ferror(out); i++)
		if (lanes_show(&timeline->lanes, i))
			write_exec(out, source, i);
	if (timeline->path)
		write_path(out, source);
	timeline_each_activity(timeline, write_activity, out);
	fputs("\n], \"displayTimeUnit\": \"ms\"", out);
	/* Perfetto reads the first of these, and chrome://tracing the second. */
	export_write_member(out, "metadata", json_incref(about));
	export_write_member(out, "otherData", about);
	fputs("}\n", out);
}
