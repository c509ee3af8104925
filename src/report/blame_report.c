#include "report/blame_report.h"

#include <inttypes.h>

#include "format/table.h"
#include "report/cause_text.h"
#include "report/command_line.h"
#include "report/finding_text.h"
#include "report/running_report.h"

#define TIME_WIDTH 6
#define INDENT (TIME_WIDTH + 2)
/* To keep the first screen short, a smaller finding gets one example there, and a larger one two. */
#define LARGE_FINDING_PERCENT 10
#define MIN_PART_PERCENT 20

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

static void add_part(struct table *table, const struct blame *blame, size_t row, struct buffer *text)
{
	const struct blame_row *whole = &blame->rows.items[row];
	struct blame_part part = blame->parts ? blame->parts[row] : (struct blame_part){0};
	double percent = duration_percent(part.path_ns, whole->path_ns);
	text->length = 0;
	if (percent >= MIN_PART_PERCENT && whole->kind != BLAME_OTHER) {
		buffer_add(text, part.name);
		if (percent < 99.5)
			buffer_addf(text, " (%.0f%%)", percent);
	}
	table_add(table, STYLE_FAINT, buffer_slice(text));
}

static void add_main_cause(struct table *table, const struct blame_report *report, size_t row,
                           struct buffer *text)
{
	struct cause_times causes = {0};
	blame_row_causes(report->blame, row, &causes);
	text->length = 0;
	if (causes_are_known(report->forest))
		cause_text_add_main(text, &causes, forest_home(report->forest));
	table_add(table, STYLE_PLAIN, buffer_slice(text));
	VECTOR_FREE(&causes);
}

static void write_table(const struct blame_report *report, const struct document *document)
{
	static const char *const titles[] = {
	    [GROUP_BY_LABEL] = "WHAT",      [GROUP_BY_PHASE] = "PHASE",          [GROUP_BY_FOLDER] = "FOLDER",
	    [GROUP_BY_SITE] = "STARTED AT", [GROUP_BY_SOURCE] = "SOURCE FOLDER", [GROUP_BY_TARGET] = "TARGET",
	    [GROUP_BY_PROGRAM] = "PROGRAM"};
	const struct blame *blame = report->blame;
	const struct column columns[] = {
	    {"WAITED", COLUMN_NUMBER},
	    {"%", COLUMN_NUMBER},
	    {"SELF", COLUMN_NUMBER},
	    {"CPU", COLUMN_NUMBER, true},
	    {"N", COLUMN_NUMBER},
	    {"ID", COLUMN_NUMBER, true},
	    {titles[blame->grouping.key], COLUMN_CODE},
	    {"WHY", COLUMN_CODE, true},
	    {blame->grouping.key == GROUP_BY_LABEL ? "STARTED AT" : "MOSTLY IN", COLUMN_CODE, true},
	};
	bool knows_cpu = false;
	VECTOR_EACH(row, &blame->rows)
		knows_cpu |= row->cpu_ns != UNKNOWN;

	CLEANUP(table_deinit) struct table table = {columns, COUNT_OF(columns)};
	AUTO_BUFFER struct buffer text = {0};
	for (size_t i = 0; i < blame->rows.count; i++) {
		const struct blame_row *row = &blame->rows.items[i];
		table_add_duration(&table, STYLE_STRONG, row->path_ns);
		table_addf(&table, STYLE_PLAIN, "%.0f%%", duration_percent(row->path_ns, blame->total_ns));
		add_measure(&table, has_execs(row), row->self_ns);
		add_measure(&table, has_execs(row) && knows_cpu, row->cpu_ns);
		table_addf(&table, STYLE_PLAIN, "%.0" PRIu32, row->count);
		table_addf(&table, STYLE_PLAIN, "%.0" PRIu32,
		           row->kind == BLAME_PHASE && row->exec != FOREST_NONE
		               ? report->forest->execs.items[row->exec].exec->id
		               : 0);
		blame_row_name(blame, row, &text);
		buffer_add_string(&text, row->is_mostly_tracer ? "  [mostly tracer]" : "");
		table_add(&table, row->kind == BLAME_OTHER ? STYLE_FAINT : STYLE_PLAIN, buffer_slice(&text));
		add_main_cause(&table, report, i, &text);
		add_part(&table, blame, i, &text);
	}
	table_write(&table, document, NULL);
}

void blame_report_add_machine(struct buffer *out, const struct machine_load *load)
{
	const char *at_least = load->cpu_ns == UNKNOWN ? "at least " : "";
	if (load->cpu_ns == UNKNOWN && !load->known_cpu_ns)
		buffer_add_string(out, "CPU time unknown");
	else
		buffer_addf(out, "CPU time %s%s", at_least, duration_format(load->known_cpu_ns).text);
	if (load->millicores == UNKNOWN) {
		buffer_add_string(out, "; the log does not record the number of cores.");
		return;
	}
	buffer_addf(out, " on %g core%s", (double)load->millicores / 1000, load->millicores == 1000 ? "" : "s");
	if (load->known_cpu_ns && machine_load_percent(load) != UNKNOWN)
		buffer_addf(out, ", which the run kept %s%" PRId64 "%% busy", at_least, machine_load_percent(load));
	buffer_add_char(out, '.');
}

/* Each of the paragraphs below appends nothing if it has nothing to say. */

static void add_headline(const struct blame_report *report, const struct wording *wording)
{
	const struct forest *forest = report->forest;
	buffer_addf(wording->out, "%s elapsed", duration_format(report->blame->total_ns).text);
	if (forest->is_narrowed) {
		buffer_add_string(wording->out, " in ");
		finding_text_add_name(wording, forest_exec_label(forest, forest->first_root_exec));
	}
	buffer_addf(wording->out, ", %zu exec%s. ", forest->execs.count, plural(forest->execs.count));
	blame_report_add_machine(wording->out, &report->findings->load);
}

static void add_failure(const struct blame_report *report, const struct wording *wording)
{
	struct fate fate = forest_root_fate(report->forest);
	if (fate.kind != END_UNKNOWN && fate_describe(fate).text[0])
		buffer_addf(wording->out, "The command failed (%s), so it may have stopped early.",
		            fate_describe(fate).text);
}

static void add_groups(const struct main_groups *groups, const struct wording *wording)
{
	const char *title = groups->key == GROUP_BY_PHASE    ? "By phase: "
	                    : groups->key == GROUP_BY_SOURCE ? "All compiles, by folder: "
	                                                     : "All compiles, by target: ";
	for (size_t i = 0; i < groups->count; i++) {
		buffer_add_string(wording->out, i ? ", " : title);
		finding_text_add_name(wording, buffer_slice(&groups->items[i].name));
		buffer_addf(wording->out, " %.0f%%", duration_percent(groups->items[i].ns, groups->whole_ns));
	}
}

static void add_causes(const struct blame_report *report, const struct wording *wording)
{
	if (!causes_are_known(report->forest) || !report->blame->causes.count)
		return;
	buffer_add_string(wording->out, "By cause: ");
	cause_text_add_shares(wording->out, &report->blame->causes, forest_home(report->forest),
	                      wording->add_quoted);
}

static void add_costliest(const struct blame_report *report, const struct wording *wording)
{
	uint32_t exec = report->findings->costliest_exec;
	if (exec == FOREST_NONE)
		return;
	buffer_add_string(wording->out, "Costliest exec: ");
	finding_text_add_ancestry(wording, exec);
	buffer_addf(wording->out, " (%s, id %" PRIu32 ")", duration_format(report->path->charged_ns[exec]).text,
	            report->forest->execs.items[exec].exec->id);
	finding_text_add_site(wording, exec);
	finding_text_add_profiler(wording, exec, report->path->charged_ns[exec]);
}

static void write_finding(const struct document *document, const struct wording *wording,
                          const struct blame_finding *finding)
{
	document_begin_item(document, STYLE_STRONG, false, TIME_WIDTH, duration_format(finding->ns).text);
	finding_text_add_sentence(wording, finding);
	if (finding->max_gain_ns != UNKNOWN)
		buffer_addf(wording->out, "; a fix gains at most %s", duration_format(finding->max_gain_ns).text);
	document_write_lines(document, STYLE_PLAIN, INDENT, wording->out);

	bool is_large = duration_percent(finding->ns, forest_elapsed_ns(wording->forest)) >= LARGE_FINDING_PERCENT;
	size_t room = document->format == FORMAT_MARKDOWN ? SIZE_MAX : is_large ? 2 : 1;
	for (size_t i = 0; i < MIN(finding->example_count, room); i++) {
		document_begin_item(document, STYLE_PLAIN, true, INDENT + TIME_WIDTH,
		                    duration_format(finding->examples[i].ns).text);
		finding_text_add_example(wording, finding, i);
		document_write_lines(document, STYLE_PLAIN, 2 * INDENT, wording->out);
	}
	document_begin_item(document, STYLE_PLAIN, true, TIME_WIDTH, "");
	buffer_add_string(wording->out, "Fix: ");
	finding_text_add_remedy(wording, finding);
	document_write_lines(document, STYLE_ACCENT, INDENT, wording->out);
}

void blame_report_write(const struct blame_report *report, const struct document *document)
{
	bool is_text = document->format == FORMAT_TEXT;
	AUTO_BUFFER struct buffer text = {0};
	struct wording wording = {report->forest, &text, document_quoter(document)};
	running_report_write(report->running, report->forest, document);
	add_headline(report, &wording);
	document_write_paragraph(document, STYLE_PLAIN, 0, &text);
	add_failure(report, &wording);
	document_write_paragraph(document, STYLE_BAD, 0, &text);
	add_groups(report->phases, &wording);
	document_write_paragraph(document, STYLE_PLAIN, 2, &text);
	add_groups(report->compiles, &wording);
	document_write_paragraph(document, STYLE_PLAIN, 2, &text);
	add_causes(report, &wording);
	document_write_paragraph(document, STYLE_PLAIN, 2, &text);

	fputs(is_text ? "\n" : "", document->file);
	write_table(report, document);
	fputc('\n', document->file);

	for (size_t i = 0; i < MIN(report->path->doubts.count, FINDING_TEXT_DOUBTS_SHOWN); i++) {
		buffer_add_string(&text, is_text ? "In doubt: " : "**In doubt:** ");
		finding_text_add_doubt(&wording, &report->path->doubts.items[i], report->is_recorded);
		document_write_paragraph(document, STYLE_CAUTION, 2, &text);
	}
	add_costliest(report, &wording);
	document_write_lines(document, STYLE_PLAIN, 2, &text);
	if (report->findings->count)
		fputs(is_text ? "\nFindings:\n" : "\nFindings:\n\n", document->file);
	for (size_t i = 0; i < report->findings->count; i++)
		write_finding(document, &wording, &report->findings->items[i]);
	document_write_warnings(document, report->warnings);
}
