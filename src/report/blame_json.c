/* The JSON of `exectime blame`. */
#include "base/signals.h"
#include "report/blame_report.h"
#include "report/cause_text.h"
#include "report/exec_json.h"
#include "report/finding_text.h"
#include "report/running_report.h"

static json_t *id_of(const struct forest *forest, uint32_t exec)
{
	return exec == FOREST_NONE ? json_null() : json_integer(forest->execs.items[exec].exec->id);
}

static json_t *label_json(const struct forest *forest, uint32_t exec)
{
	return json_from_slice(forest_exec_label(forest, exec));
}

/* Each doubt is also listed as a warning, for scripts that read only the warnings. */
static void set_warnings_and_doubts(json_t *head, const struct blame_report *report)
{
	const struct forest *forest = report->forest;
	json_t *warnings = json_from_strings(report->warnings), *doubts = json_array();
	VECTOR_EACH(doubt, &report->path->doubts) {
		AUTO_BUFFER struct buffer text = {0};
		finding_text_add_doubt(&(struct wording){forest, &text, buffer_add}, doubt, report->is_recorded);
		json_t *object = json_object();
		json_set(object, "path_ns", json_integer(doubt->ns));
		json_set(object, "id", id_of(forest, doubt->charged));
		json_set(object, "label", label_json(forest, doubt->charged));
		json_set(object, "other_id", id_of(forest, doubt->other));
		json_set(object, "other_label", label_json(forest, doubt->other));
		json_set(object, "message", json_from_slice(buffer_slice(&text)));
		json_push(doubts, object);
		json_push(warnings, json_from_slice(buffer_slice(&text)));
	}
	json_set(head, "warnings", warnings);
	json_set(head, "doubts", doubts);
}

static json_t *cores_json(int64_t millicores)
{
	if (millicores == UNKNOWN)
		return json_null();
	return millicores % 1000 ? json_real((double)millicores / 1000) : json_integer(millicores / 1000);
}

static json_t *head_of(const struct blame_report *report)
{
	struct fate fate = forest_root_fate(report->forest);
	const char *signal = signal_name(fate.signal);
	json_t *head = json_object(), *findings = json_array();
	json_set(head, "format_version", json_integer(JSON_FORMAT_VERSION));
	json_set(head, "total_ns", json_integer(report->blame->total_ns));
	json_set(head, "cpu_ns", json_from_measure(report->findings->load.cpu_ns));
	json_set(head, "cores", cores_json(report->findings->load.millicores));
	json_set(head, "end", json_string(exec_end_name(fate)));
	json_set(head, "exit_code",
	         json_from_measure(fate.kind == END_EXIT && fate.exit_code >= 0 ? fate.exit_code : UNKNOWN));
	json_set(head, "signal", signal ? json_string(signal) : json_null());
	json_set(head, "causes", cause_text_json(&report->blame->causes, "path_ns"));
	json_set(head, "running", running_report_json(report->running, report->forest));
	set_warnings_and_doubts(head, report);
	for (size_t i = 0; i < report->findings->count; i++)
		json_push(findings, finding_text_json(report->forest, &report->findings->items[i]));
	json_set(head, "findings", findings);
	return head;
}

static json_t *part_json(const struct blame_part *part)
{
	if (!part || !part->path_ns)
		return json_null();
	json_t *object = json_object();
	json_set(object, "label", json_from_slice(part->name));
	json_set(object, "path_ns", json_integer(part->path_ns));
	return object;
}

void blame_report_write_json(const struct blame_report *report, FILE *out)
{
	const struct blame *blame = report->blame;
	struct json_stream stream = json_stream_begin(out, head_of(report), "rows");
	AUTO_BUFFER struct buffer name = {0};
	struct cause_times causes = {0};
	for (size_t i = 0; i < blame->rows.count; i++) {
		const struct blame_row *row = &blame->rows.items[i];
		json_t *object = json_object();
		json_set(object, "label", json_from_slice(blame_row_name(blame, row, &name)));
		json_set(object, "count", json_integer(row->count));
		json_set(object, "path_ns", json_integer(row->path_ns));
		json_set(object, "self_ns", json_from_measure(row->self_ns));
		json_set(object, "cpu_ns", json_from_measure(row->cpu_ns));
		json_set(object, "kind", json_string(blame_row_kind(row)));
		json_set(object, "id", id_of(report->forest, row->exec));
		json_set(object, "mostly_tracer", json_boolean(row->is_mostly_tracer));
		json_set(object, blame->grouping.key == GROUP_BY_LABEL ? "site" : "program",
		         part_json(blame->parts ? &blame->parts[i] : NULL));
		blame_row_causes(blame, i, &causes);
		json_set(object, "causes", cause_text_json(&causes, "path_ns"));
		json_stream_add(&stream, object);
	}
	VECTOR_FREE(&causes);
	json_stream_end(&stream);
}
