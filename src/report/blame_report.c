#include "report/blame_report.h"

#include <inttypes.h>

#include "report/finding_text.h"
#include "format/escape.h"
#include "format/json.h"
#include "format/table.h"

static const struct column columns[] = {
    {"PATH", COLUMN_NUMBER},      {"%", COLUMN_NUMBER}, {"SELF", COLUMN_NUMBER},
    {"CPU", COLUMN_NUMBER, true}, {"N", COLUMN_NUMBER}, {"WHAT", COLUMN_CODE},
};

static bool has_execs(const struct blame_row *row)
{
	return row->kind != BLAME_PIPELINE && row->count;
}

static void add_measure(struct table *table, bool applies, int64_t ns)
{
	if (applies)
		table_add_duration(table, ns == UNKNOWN ? STYLE_FAINT : STYLE_PLAIN, ns);
	else
		table_add(table, STYLE_PLAIN, SLICE(""));
}

/* For the caller to deinit. */
static struct table make_table(const struct blame *blame)
{
	bool knows_cpu = false;
	VECTOR_EACH(row, &blame->rows)
		knows_cpu |= row->cpu_ns != UNKNOWN;

	struct table table = {columns, COUNT_OF(columns)};
	AUTO_BUFFER struct buffer name = {0};
	VECTOR_EACH(row, &blame->rows) {
		table_add_duration(&table, STYLE_STRONG, row->path_ns);
		table_addf(&table, STYLE_PLAIN, "%.0f%%",
		           100.0 * (double)row->path_ns / (double)MAX(blame->total_ns, 1));
		add_measure(&table, has_execs(row), row->self_ns);
		add_measure(&table, has_execs(row) && knows_cpu, row->cpu_ns);
		table_addf(&table, STYLE_PLAIN, "%.0" PRIu32, row->count);
		table_add(&table, row->kind == BLAME_OTHER ? STYLE_FAINT : STYLE_PLAIN, blame_row_name(row, &name));
	}
	return table;
}

static const char *headline(const struct blame_report *report, struct buffer *out)
{
	size_t execs = report->forest->execs.count;
	buffer_addf(out, "%s elapsed, %zu exec%s. PATH is the time that the run waited for each row.",
	            duration_format(report->blame->total_ns).text, execs, plural(execs));
	return buffer_string(out);
}

/* Writes a line that starts with a time, and empties `text`. */
static void write_timed_line(const struct terminal *terminal, int indent, enum style style, int64_t ns,
                             struct buffer *text)
{
	enum {
		TIME_WIDTH = 6,
		GAP = 2
	};
	terminal_printf(terminal, style, "%*s", indent + TIME_WIDTH, duration_format(ns).text);
	AUTO_BUFFER struct buffer fitted = {0};
	terminal_add_fitted(&fitted, buffer_slice(text), terminal->width - (size_t)indent - TIME_WIDTH - GAP);
	fprintf(terminal->file, "%*s%s\n", GAP, "", buffer_string(&fitted));
	text->length = 0;
}

void blame_report_write_text(const struct blame_report *report, const struct terminal *terminal)
{
	AUTO_BUFFER struct buffer text = {0};
	fprintf(terminal->file, "%s\n\n", headline(report, &text));
	struct table table = make_table(report->blame);
	table_write_text(&table, terminal, NULL);
	table_deinit(&table);

	const struct findings *findings = report->findings;
	struct wording wording = {report->forest, &text, escape_terminal};
	text.length = 0;
	if (findings->costliest_exec != FOREST_NONE) {
		finding_text_add_ancestry(&wording, findings->costliest_exec);
		fprintf(terminal->file, "\nCostliest exec: %s\n", buffer_string(&text));
		text.length = 0;
	}
	if (findings->count)
		fputs("\nFindings:\n", terminal->file);
	for (const struct blame_finding *finding = findings->items; finding < findings->items + findings->count;
	     finding++) {
		finding_text_add_sentence(&wording, finding);
		write_timed_line(terminal, 0, STYLE_STRONG, finding->ns, &text);
		for (size_t i = 0; i < finding->example_count; i++) {
			finding_text_add_example(&wording, finding, i);
			write_timed_line(terminal, 8, STYLE_PLAIN, finding->examples[i].ns, &text);
		}
	}
}

void blame_report_write_markdown(const struct blame_report *report, FILE *out, bool redact)
{
	AUTO_BUFFER struct buffer text = {0};
	fprintf(out, "%s\n\n", headline(report, &text));
	struct table table = make_table(report->blame);
	if (redact)
		table_redact(&table);
	table_write_markdown(&table, out);
	table_deinit(&table);

	const struct findings *findings = report->findings;
	struct wording wording = {report->forest, &text, escape_markdown_code, redact};
	text.length = 0;
	if (findings->costliest_exec != FOREST_NONE) {
		buffer_add_string(&text, "\nCostliest exec: ");
		finding_text_add_ancestry(&wording, findings->costliest_exec);
		buffer_add_char(&text, '\n');
	}
	buffer_add_string(&text, findings->count ? "\nFindings:\n\n" : "");
	for (const struct blame_finding *finding = findings->items; finding < findings->items + findings->count;
	     finding++) {
		buffer_addf(&text, "- **%s** ", duration_format(finding->ns).text);
		finding_text_add_sentence(&wording, finding);
		for (size_t i = 0; i < finding->example_count; i++) {
			buffer_addf(&text, "\n  - %s ", duration_format(finding->examples[i].ns).text);
			finding_text_add_example(&wording, finding, i);
		}
		buffer_add_char(&text, '\n');
	}
	fputs(buffer_string(&text), out);
	table_write_markdown_warnings(report->warnings, false, out);
}

static json_t *finding_to_json(const struct forest *forest, const struct blame_finding *finding)
{
	AUTO_BUFFER struct buffer text = {0};
	buffer_addf(&text, "%s ", duration_format(finding->ns).text);
	finding_text_add_sentence(&(struct wording){forest, &text, buffer_add}, finding);

	json_t *examples = json_array();
	for (size_t i = 0; i < finding->example_count; i++) {
		const struct forest_exec *node = &forest->execs.items[finding->examples[i].exec];
		json_t *example = json_object();
		json_set(example, "id", json_integer(node->exec->id));
		json_set(example, "label", json_from_slice(forest_label(forest, node->label)));
		json_set(example, "count", json_integer(finding->examples[i].count));
		json_set(example, "cost_ns", json_integer(finding->examples[i].ns));
		json_push(examples, example);
	}
	json_t *object = json_object();
	json_set(object, "kind", json_string(finding_text_kind(finding->kind)));
	json_set(object, "cost_ns", json_integer(finding->ns));
	json_set(object, "count", json_from_measure(finding->count ? (int64_t)finding->count : UNKNOWN));
	json_set(object, "message", json_from_slice(buffer_slice(&text)));
	json_set(object, "examples", examples);
	return object;
}

void blame_report_write_json(const struct blame_report *report, FILE *out)
{
	json_t *findings = json_array();
	for (size_t i = 0; i < report->findings->count; i++)
		json_push(findings, finding_to_json(report->forest, &report->findings->items[i]));

	json_t *head = json_object();
	json_set(head, "format_version", json_integer(JSON_FORMAT_VERSION));
	json_set(head, "total_ns", json_integer(report->blame->total_ns));
	json_set(head, "warnings", json_from_strings(report->warnings));
	json_set(head, "findings", findings);
	struct json_stream stream = json_stream_begin(out, head, "rows");
	AUTO_BUFFER struct buffer name = {0};
	VECTOR_EACH(row, &report->blame->rows) {
		json_t *object = json_object();
		json_set(object, "label", json_from_slice(blame_row_name(row, &name)));
		json_set(object, "count", json_integer(row->count));
		json_set(object, "path_ns", json_integer(row->path_ns));
		json_set(object, "self_ns", json_from_measure(row->self_ns));
		json_set(object, "cpu_ns", json_from_measure(row->cpu_ns));
		json_set(object, "kind", json_string(blame_row_kind(row)));
		json_stream_add(&stream, object);
	}
	json_stream_end(&stream);
}
