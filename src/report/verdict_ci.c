/* The verdict for programs: JSON, JUnit XML and GitHub's annotations. */
#include "format/escape.h"
#include "format/json.h"
#include "verdict_words.h"

static json_t *json_from_text(const char *text)
{
	return json_from_slice(slice_from_string(text));
}

static json_t *finding_json(const struct gate_finding *finding)
{
	AUTO_BUFFER struct buffer message = {0};
	json_t *object = json_object();
	json_set(object, "rule", json_from_text(finding->rule));
	json_set(object, "label", json_from_text(finding->label));
	json_set(object, "under", json_from_slice_or_null(slice_from_string(finding->under)));
	json_set(object, "metric", json_from_text(metric_key(finding->metric)));
	json_set(object, "old", json_from_measure(finding->old));
	json_set(object, "new", json_from_measure(finding->new));
	json_set(object, "message", json_from_slice(verdict_message(finding, false, &message)));
	return object;
}

void verdict_report_write_json(const struct verdict_view *view, FILE *out)
{
	static const char *const levels[FINDING_LEVELS] = {"failure", "warning",    "near_miss", "improvement",
	                                                   "rename",  "detectable", "kept"};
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
			json_stream_add(&stream, finding_json(finding));
	fputs(stream.has_elements ? "\n], \"notes\": [" : "], \"notes\": [", out);
	stream.has_elements = false;
	VECTOR_EACH(finding, &verdict->findings) {
		if (finding->level == FINDING_FAILURE)
			continue;
		json_t *note = finding_json(finding);
		json_set(note, "kind", json_from_text(levels[finding->level]));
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
	verdict_shareable(finding->label, view->redact, &text);
	buffer_addf(&text, ": %s", finding->rule);
	size_t *uses = map_obtain(names, buffer_slice(&text), sizeof(*uses));
	if (++*uses > 1)
		buffer_addf(&text, " (%zu)", *uses);
	write_xml(out, "    <testcase classname=\"exectime\" name=\"", buffer_slice(&text));

	struct slice message = verdict_message(finding, view->redact, &text);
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
	size_t tests = failures + verdict->counts[FINDING_WARNING] + verdict->counts[FINDING_HELD] + !failures;
	fprintf(out,
	        "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n"
	        "<testsuites tests=\"%zu\" failures=\"%zu\">\n"
	        "  <testsuite name=\"exectime\" tests=\"%zu\" failures=\"%zu\" errors=\"0\" skipped=\"0\">\n",
	        tests, failures, tests, failures);
	if (!failures)
		fputs("    <testcase classname=\"exectime\" name=\"no regression\"/>\n", out);
	CLEANUP(map_deinit) struct map names = {0};
	VECTOR_EACH(finding, &verdict->findings)
		if (finding->level <= FINDING_WARNING || finding->level == FINDING_HELD)
			write_test_case(view, finding, &names, out);

	AUTO_BUFFER struct buffer text = {0};
	write_xml(out, "    <system-out>", verdict_headline(view, &text));
	VECTOR_EACH(warning, view->warnings)
		write_xml(out, "\nwarning: ", verdict_shareable(*warning, view->redact, &text));
	fputs("</system-out>\n  </testsuite>\n</testsuites>\n", out);
}

/* With no line break left in it, a message can start no command of its own. */
static void write_annotation(FILE *out, const char *command, const char *title, struct slice message)
{
	AUTO_BUFFER struct buffer printable = {0};
	escape_controls(&printable, message);
	fprintf(out, "::%s title=exectime %s::", command, title);
	for (size_t i = 0; i < printable.length; i++) {
		if (printable.data[i] == '%')
			fputs("%25", out);
		else
			fputc(printable.data[i], out);
	}
	fputc('\n', out);
}

void verdict_report_write_github(const struct verdict_view *view, FILE *out)
{
	AUTO_BUFFER struct buffer text = {0};
	VECTOR_EACH(finding, &view->verdict->findings)
		if (finding->level <= FINDING_WARNING)
			write_annotation(out, finding->level == FINDING_FAILURE ? "error" : "warning", finding->rule,
			                 verdict_message(finding, view->redact, &text));
	VECTOR_EACH(warning, view->warnings)
		write_annotation(out, "warning", "input", verdict_shareable(*warning, view->redact, &text));
	if (!verdict_fails(view->verdict))
		write_annotation(out, "notice", "passed", verdict_headline(view, &text));
}
