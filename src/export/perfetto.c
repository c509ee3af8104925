/*
 * Chrome's trace event format. The run is one process there, and each lane a thread. Times are microseconds
 * with up to three decimals, which a double would round.
 */
#include "batches.h"
#include "report/command_line.h"
#include "report/exec_fields.h"
#include "report/finding_text.h"
#include "secret/redact.h"

/* Viewers take thread 0 for the kernel's idle task. */
#define FIRST_THREAD 1

/* The trace that is being written. Several threads read it. */
struct perfetto_trace {
	const struct timeline *timeline;
	enum stack_detail stack_detail;
	bool has_chains;      /* some exec has a script line or a stack */
	struct buffer labels; /* each as a JSON string */
	size_t *label_starts; /* in `labels`, with one more for the end */
};

static void add_time(struct export_writer *writer, const char *key, int64_t ns)
{
	export_add_key(writer, key);
	buffer_add_integer(&writer->out, ns / NS_PER_US);
	int rest = (int)(ns % NS_PER_US);
	if (rest) {
		const char decimals[] = {'.', (char)('0' + rest / 100), (char)('0' + rest / 10 % 10),
		                         (char)('0' + rest % 10)};
		buffer_add(&writer->out, (struct slice){decimals, sizeof(decimals)});
	}
}

static void add_integer(struct export_writer *writer, const char *key, int64_t value)
{
	if (value != UNKNOWN) {
		export_add_key(writer, key);
		buffer_add_integer(&writer->out, value);
	}
}

static void begin_event(struct export_writer *writer, char phase, uint32_t lane)
{
	export_add(writer, ",\n {\"ph\": \"");
	buffer_add_char(&writer->out, phase);
	export_add(writer, "\", \"pid\": 1, \"tid\": ");
	buffer_add_integer(&writer->out, FIRST_THREAD + (int64_t)lane);
}

static void add_lane_name(struct export_writer *writer, const void *context, size_t lane)
{
	(void)context;
	begin_event(writer, 'M', (uint32_t)lane);
	export_add(writer, ", \"name\": \"thread_name\", \"args\": {\"name\": \"lane\"}}");
}

/* A marker shows on the timeline itself, also in viewers that read no metadata. */
static void add_marker(struct export_writer *writer, const char *name, int64_t ns, struct slice message)
{
	begin_event(writer, 'i', 0);
	add_time(writer, "ts", ns);
	buffer_addf(&writer->out,
	            ", \"s\": \"p\", \"cat\": \"warning\", \"name\": \"%s\", \"args\": {\"message\": ", name);
	export_add_string(writer, message);
	export_add(writer, "}}");
}

static void add_markers(struct export_writer *writer, const struct export_source *source)
{
	VECTOR_EACH(warning, source->warnings)
		add_marker(writer, "Warning", 0, slice_from_string(*warning));
	const struct timeline *timeline = source->timeline;
	for (size_t i = 0; timeline->path && i < timeline->path->doubts.count; i++) {
		const struct path_doubt *doubt = &timeline->path->doubts.items[i];
		writer->raw.length = 0;
		finding_text_add_doubt(&(struct wording){timeline->forest, &writer->raw, buffer_add}, doubt,
		                       timeline->summary->log.from_recorder);
		add_marker(writer, "In doubt", forest_exec_span(timeline->forest, doubt->charged).start_ns,
		           buffer_slice(&writer->raw));
	}
}

static struct slice label_json(const struct perfetto_trace *trace, uint32_t exec)
{
	const size_t *start = &trace->label_starts[trace->timeline->forest->execs.items[exec].label];
	return slice_between(trace->labels.data + start[0], trace->labels.data + start[1]);
}

static void add_context(struct export_writer *writer, const struct perfetto_trace *trace,
                        const struct exec *exec)
{
	const struct exec_context *context = exec->context;
	uintptr_t address = (uintptr_t)context;
	struct slice key = {(const char *)&address, sizeof(address)};
	size_t start = writer->out.length;
	if (!context || export_recall(writer, &writer->fragments, key))
		return;
	export_add_text_member(writer, "cwd", context->cwd);
	const struct script_frame *site = exec_script_site(exec);
	if (site) {
		export_add_key(writer, "started_at");
		export_add_site(writer, site, trace->timeline->home);
	}
	if (context->script && trace->stack_detail != STACKS_NONE) {
		export_add_key(writer, "script");
		export_add_frames(writer, context->script, trace->stack_detail);
	}
	export_remember(writer, &writer->fragments, key, start);
}

static void add_stacks(struct export_writer *writer, const struct perfetto_trace *trace,
                       const struct exec *exec)
{
	static const char *const keys[] = {"launch", "replaced"};
	const struct launch launches[] = {launch_of(exec), launch_replacement_of(exec)};
	const char *note = NULL;
	for (size_t i = 0; i < COUNT_OF(launches); i++) {
		const struct resolved_stack *stack = resolved_launches_add_one(trace->timeline->launches, &launches[i]);
		if (!stack)
			continue;
		export_add_key(writer, keys[i]);
		export_add_calls(writer, stack, trace->stack_detail);
		note = note ? note : launch_caveat(launches[i].evidence);
	}
	if (note) {
		export_add_key(writer, "launch_note");
		json_add_string(&writer->out, slice_from_string(note));
	}
}

static void add_details(struct export_writer *writer, const struct perfetto_trace *trace, uint32_t index)
{
	static const enum exec_field_index named[] = {FIELD_ID, FIELD_PARENT, FIELD_PID, FIELD_SELF};
	const struct timeline *timeline = trace->timeline;
	const struct exec *exec = timeline->forest->execs.items[index].exec;
	export_add(writer, "{\"command\": ");
	export_add_command(writer, exec);
	export_add_key(writer, "path");
	export_add_common_string(writer, exec_path(exec));
	for (size_t i = 0; i < COUNT_OF(named); i++)
		add_integer(writer, exec_fields[named[i]].key, exec_fields[named[i]].get(exec));
	for (size_t i = FIELD_FIRST_USAGE; i < exec_field_count; i++)
		add_integer(writer, exec_fields[i].key, exec_fields[i].get(exec));
	add_integer(writer, "path_ns", timeline->path ? timeline->path->charged_ns[index] : UNKNOWN);
	struct fate_text fate = fate_describe(exec->fate);
	export_add_key(writer, "end");
	json_add_string(&writer->out, slice_from_string(fate.text[0] ? fate.text : "exit"));
	if (exec_is_truncated(exec))
		export_add(writer, ", \"argv_truncated\": true");
	if (exec_mostly_tracer(exec) == 1)
		export_add(writer, ", \"mostly_tracer\": true");
	export_add_text_member(writer, "causes", export_describe_causes(timeline, index, &writer->raw));
	add_context(writer, trace, exec);
	writer->raw.length = 0;
	if (trace->has_chains && launch_summary_add(&writer->raw, timeline->launches, exec))
		export_add_text_member(writer, "chain", buffer_slice(&writer->raw));
	if (timeline->launches)
		add_stacks(writer, trace, exec);
	export_add(writer, "}");
}

static void add_exec(struct export_writer *writer, const void *context, size_t position)
{
	const struct perfetto_trace *trace = context;
	const struct timeline *timeline = trace->timeline;
	uint32_t index = (uint32_t)position;
	if (!lanes_show(&timeline->lanes, index))
		return;
	struct span span = forest_exec_span(timeline->forest, index);
	begin_event(writer, 'X', timeline->lanes.places[index].lane);
	add_time(writer, "ts", span.start_ns);
	add_time(writer, "dur", span_length(span));
	export_add(writer, ", \"cat\": \"exec\", \"name\": ");
	buffer_add(&writer->out, label_json(trace, index));
	export_add(writer, ", \"args\": ");
	add_details(writer, trace, index);
	export_add(writer, "}");
}

/* Viewers give asynchronous events with one name and id a track of their own, and nest the others in it. */
static void add_path_edge(struct export_writer *writer, char phase, int64_t ns, struct slice name_json)
{
	begin_event(writer, phase, 0);
	add_time(writer, "ts", ns);
	export_add(writer, ", \"cat\": \"path\", \"id2\": {\"local\": \"0x1\"}, \"name\": ");
	buffer_add(&writer->out, name_json);
	export_add(writer, "}");
}

static void add_segment(struct export_writer *writer, const void *context, size_t index)
{
	const struct perfetto_trace *trace = context;
	const struct path_segment *segment = &trace->timeline->path->segments.items[index];
	if (!lanes_show(&trace->timeline->lanes, segment->exec))
		return;
	struct span span = critical_path_span(trace->timeline->path, index);
	struct slice name =
	    segment->pipeline == PATH_NO_PIPELINE ? label_json(trace, segment->exec) : SLICE("\"(a pipeline)\"");
	add_path_edge(writer, 'b', span.start_ns, name);
	add_path_edge(writer, 'e', span.end_ns, name);
}

static void add_activity(void *untyped, int64_t from_ns, uint32_t active)
{
	struct export_writer *writer = untyped;
	begin_event(writer, 'C', 0);
	add_time(writer, "ts", from_ns);
	export_add(writer, ", \"name\": \"Active\", \"args\": {\"processes\": ");
	buffer_add_integer(&writer->out, active);
	export_add(writer, "}}");
	export_writer_flush_if_full(writer);
}

static void trace_init(struct perfetto_trace *trace, const struct export_source *source)
{
	const struct forest *forest = source->timeline->forest;
	*trace = (struct perfetto_trace){source->timeline, source->stack_detail, source->timeline->launches,
	                                 .label_starts = xcalloc(forest->labels.count + 1, sizeof(size_t))};
	for (size_t i = 0; i < forest->execs.count && !trace->has_chains; i++)
		trace->has_chains = exec_context(forest->execs.items[i].exec)->script;

	CLEANUP(export_writer_deinit) struct export_writer writer = {NULL};
	for (uint32_t i = 0; i < forest->labels.count; i++) {
		export_add_string(&writer, forest_label(forest, i));
		trace->label_starts[i + 1] = writer.out.length;
	}
	trace->labels = writer.out;
	writer.out = (struct buffer){0};
}

static void trace_deinit(struct perfetto_trace *trace)
{
	buffer_deinit(&trace->labels);
	free(trace->label_starts);
}

static void write_metadata(struct export_writer *writer, const struct export_source *source)
{
	json_t *about = json_object();
	json_set(about, "version", json_string("exectime " EXECTIME_VERSION));
	json_set(about, "redacted", json_boolean(redact_is_enabled()));
	json_set(about, "warnings", export_texts(source->warnings));
	/* Perfetto reads the first of these, and chrome://tracing the second. */
	export_add_member(writer, "metadata", json_incref(about));
	export_add_member(writer, "otherData", about);
}

void export_perfetto(FILE *out, const struct export_source *source)
{
	const struct timeline *timeline = source->timeline;
	CLEANUP(trace_deinit) struct perfetto_trace trace;
	trace_init(&trace, source);
	CLEANUP(export_writer_deinit) struct export_writer writer = {out};

	/* Perfetto recognises the format by the first key. */
	export_add(&writer, "{\"traceEvents\": [\n {\"ph\": \"M\", \"pid\": 1, \"tid\": 1, "
	                    "\"name\": \"process_name\", \"args\": {\"name\": \"exectime\"}}");
	batches_write(&writer, 1, timeline->lanes.count, add_lane_name, NULL);
	add_markers(&writer, source);
	/* Looking up a native stack changes the resolver. */
	batches_write(&writer, timeline->launches ? 1 : source->threads, timeline->forest->execs.count, add_exec,
	              &trace);
	if (timeline->path) {
		struct slice title = SLICE("\"Critical path\"");
		add_path_edge(&writer, 'b', timeline->forest->start_ns, title);
		batches_write(&writer, source->threads, timeline->path->segments.count, add_segment, &trace);
		add_path_edge(&writer, 'e', timeline->forest->end_ns, title);
	}
	timeline_each_activity(timeline, add_activity, &writer);
	export_add(&writer, "\n], \"displayTimeUnit\": \"ms\"");
	write_metadata(&writer, source);
	export_add(&writer, "}\n");
}
