/* The verdict for programs: JSON, JUnit XML and GitHub's annotations. */
#include <inttypes.h>

#include "format/escape.h"
#include "format/json.h"
#include "verdict_words.h"

/* GitHub shows this many annotations of one level for a step, and silently drops the rest. */
#define MAX_ANNOTATIONS 10
#define MAX_LABELS_LISTED 40

static json_t *json_from_text(const char *text)
{
	return json_from_slice(slice_from_string(text));
}

json_t *verdict_line_json(const struct script_line *line)
{
	if (!line->file)
		return json_null();
	json_t *object = json_object();
	json_set(object, "file", json_from_text(line->file));
	json_set(object, "line", line->number ? json_integer(line->number) : json_null());
	json_set(object, "function", json_from_slice_or_null(slice_from_string(line->function)));
	return object;
}

static json_t *finding_json(const struct verdict_view *view, const struct gate_finding *finding)
{
	AUTO_BUFFER struct buffer message = {0};
	json_t *object = json_object();
	json_set(object, "rule", json_from_text(finding->rule));
	json_set(object, "label", json_from_text(finding->label));
	json_set(object, "under", json_from_slice_or_null(slice_from_string(finding->under)));
	json_set(object, "started_at", verdict_line_json(&finding->line));
	json_set(object, "metric", json_from_text(metric_key(finding->metric)));
	json_set(object, "old", json_from_measure(finding->old));
	json_set(object, "new", json_from_measure(finding->new));
	json_set(object, "message", json_from_slice(verdict_message(view, finding, &message)));
	return object;
}

void verdict_report_write_json(const struct verdict_view *view, FILE *out)
{
	static const char *const levels[FINDING_LEVELS] = {"failure",    "warning", "accepted",    "offset",
	                                                   "near_miss",  "growth",  "improvement", "rename",
	                                                   "detectable", "kept"};
	const struct verdict *verdict = view->verdict;
	json_t *head = json_object();
	json_set(head, "format_version", json_integer(JSON_FORMAT_VERSION));
	json_set(head, "verdict", json_from_text(verdict_fails(verdict) ? "fail" : "pass"));
	json_set(head, "old_runs", json_integer((json_int_t)verdict->old_runs));
	json_set(head, "new_runs", json_integer((json_int_t)verdict->new_runs));
	json_set(head, "old_total_ns", json_from_measure(verdict->old_total_ns));
	json_set(head, "new_total_ns", json_from_measure(verdict->new_total_ns));
	json_set(head, "warnings", json_from_strings(view->warnings));
	if (view->extra && view->extra->members)
		json_object_update(head, view->extra->members);

	struct json_stream stream = json_stream_begin(out, head, "findings");
	VECTOR_EACH(finding, &verdict->findings)
		if (finding->level == FINDING_FAILURE)
			json_stream_add(&stream, finding_json(view, finding));
	json_stream_next_array(&stream, "notes");
	VECTOR_EACH(finding, &verdict->findings) {
		if (finding->level == FINDING_FAILURE)
			continue;
		json_t *note = finding_json(view, finding);
		json_set(note, "kind", json_from_text(levels[finding->level]));
		if (finding->accepted_by)
			json_set(note, "accepted_by", json_from_text(finding->accepted_by));
		json_stream_add(&stream, note);
	}
	json_stream_end(&stream);
}

static void write_xml(FILE *out, const char *before, struct slice text)
{
	AUTO_BUFFER struct buffer escaped = {0};
	escape_xml(&escaped, text);
	fprintf(out, "%s%s", before, buffer_string(&escaped));
}

/* CI systems merge test cases that have one name, so a repeated name is numbered. */
static void write_test_case(const struct verdict_view *view, const struct gate_finding *finding,
                            struct map *names, FILE *out)
{
	AUTO_BUFFER struct buffer text = {0};
	buffer_add_string(&text, finding->label);
	buffer_addf(&text, ": %s", finding->rule);
	size_t *uses = map_obtain(names, buffer_slice(&text), sizeof(*uses));
	if (++*uses > 1)
		buffer_addf(&text, " (%zu)", *uses);
	write_xml(out, "    <testcase classname=\"exectime\" name=\"", buffer_slice(&text));

	struct slice message = verdict_message(view, finding, &text);
	if (finding->level == FINDING_FAILURE) {
		fprintf(out, "\"><failure type=\"%s\"", finding->rule);
		write_xml(out, " message=\"", message);
		write_xml(out, "\">", message);
		fputs("</failure></testcase>\n", out);
	} else {
		write_xml(out, "\"><system-out>", message);
		fputs("</system-out></testcase>\n", out);
	}
}

void verdict_report_write_junit(const struct verdict_view *view, FILE *out)
{
	const struct verdict *verdict = view->verdict;
	size_t failures = verdict->counts[FINDING_FAILURE];
	size_t tests = failures + verdict->counts[FINDING_WARNING] + verdict->counts[FINDING_ACCEPTED] +
	               verdict->counts[FINDING_KEPT] + !failures + view->warnings->count;
	fprintf(out,
	        "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n"
	        "<testsuites tests=\"%zu\" failures=\"%zu\">\n"
	        "  <testsuite name=\"exectime\" tests=\"%zu\" failures=\"%zu\" errors=\"0\" skipped=\"0\">\n",
	        tests, failures, tests, failures);
	if (!failures)
		fputs("    <testcase classname=\"exectime\" name=\"no regression\"/>\n", out);
	CLEANUP(map_deinit) struct map names = {0};
	VECTOR_EACH(finding, &verdict->findings)
		if (finding->level <= FINDING_ACCEPTED || finding->level == FINDING_KEPT)
			write_test_case(view, finding, &names, out);

	AUTO_BUFFER struct buffer text = {0};
	/* GitLab reads only the output of a test case. */
	for (size_t i = 0; i < view->warnings->count; i++) {
		fprintf(out, "    <testcase classname=\"exectime\" name=\"warning %zu about the input\">", i + 1);
		write_xml(out, "<system-out>warning: ", slice_from_string(view->warnings->items[i]));
		fputs("</system-out></testcase>\n", out);
	}
	write_xml(out, "    <system-out>", verdict_headline(view, &text));
	fputs("</system-out>\n  </testsuite>\n</testsuites>\n", out);
}

/* Line breaks are escaped, so that text from a log cannot start a workflow command. */
static void write_encoded(FILE *out, struct slice text, const char *special)
{
	AUTO_BUFFER struct buffer printable = {0};
	escape_controls(&printable, text);
	for (size_t i = 0; i < printable.length; i++) {
		if (strchr(special, printable.data[i]))
			fprintf(out, "%%%02X", printable.data[i]);
		else
			fputc(printable.data[i], out);
	}
}

/* `file` may be empty. */
static void write_annotation(FILE *out, const char *command, const char *title, struct slice file,
                             uint32_t line, struct slice message)
{
	fprintf(out, "::%s ", command);
	if (file.length) {
		fputs("file=", out);
		write_encoded(out, file, "%:,");
		fprintf(out, line ? ",line=%" PRIu32 "," : ",", line);
	}
	fprintf(out, "title=exectime %s::", title);
	write_encoded(out, message, "%");
	fputc('\n', out);
}

/* The findings that GitHub would drop are counted and named in the last annotation that it shows. */
static void write_annotations(const struct verdict_view *view, enum finding_level level,
                              const struct strings *warnings, FILE *out)
{
	static const char *const commands[] = {[FINDING_FAILURE] = "error", "warning", "notice"};
	static const char *const names[] = {[FINDING_FAILURE] = "failures", "warnings", "accepted changes"};
	const char *command = commands[level];
	size_t total = view->verdict->counts[level] + warnings->count, seen = 0;
	size_t shown = total > MAX_ANNOTATIONS ? MAX_ANNOTATIONS - 1 : total;
	AUTO_BUFFER struct buffer text = {0};
	AUTO_BUFFER struct buffer rest = {0};
	buffer_addf(&rest, "%zu more, of %zu %s in all", total - shown, total, names[level]);
	VECTOR_EACH(finding, &view->verdict->findings) {
		if (finding->level != level)
			continue;
		if (++seen <= shown) {
			write_annotation(out, command, finding->rule, verdict_workspace_file(view, finding),
			                 finding->line.number, verdict_message(view, finding, &text));
		} else if (seen <= shown + MAX_LABELS_LISTED) {
			buffer_add_string(&rest, seen == shown + 1 ? ": " : ", ");
			buffer_add_string(&rest, finding->label);
		}
	}
	VECTOR_EACH(warning, warnings)
		if (++seen <= shown)
			write_annotation(out, command, "input", SLICE(""), 0, slice_from_string(*warning));
	buffer_add_string(&rest, "; -n all shows every one in the text or the Markdown");
	if (total > shown)
		write_annotation(out, command, "summary", SLICE(""), 0, buffer_slice(&rest));
}

void verdict_report_write_github(const struct verdict_view *view, FILE *out)
{
	write_annotations(view, FINDING_FAILURE, &(struct strings){0}, out);
	write_annotations(view, FINDING_WARNING, view->warnings, out);
	AUTO_BUFFER struct buffer text = {0};
	write_annotations(view, FINDING_ACCEPTED, &(struct strings){0}, out);
	if (!verdict_fails(view->verdict))
		write_annotation(out, "notice", "passed", SLICE(""), 0, verdict_headline(view, &text));
}
