#include "report/totals_report.h"

#include <inttypes.h>

#include "report/exec_json.h"

/* clang-format off */
#define REMARK_COLUMNS {"END", COLUMN_WORDS, true}, {"NOTE", COLUMN_WORDS, true}
#define ESTIMATE_COLUMN {"EST. UNTRACED", COLUMN_NUMBER, true}
#define FIGURE_COLUMNS ESTIMATE_COLUMN, {"SELF"}, {"TOTAL"}, {"MEDIAN"}, {"MAX"}, {"CPU", COLUMN_NUMBER, true}, {"EXECS"}
/* clang-format on */

static void add_name(struct table *table, const struct total *total)
{
	table_add(table, total->has_unfinished ? STYLE_CAUTION : STYLE_PLAIN,
	          total->has_unfinished ? SLICE("no end") : SLICE(""));
	table_add(table, STYLE_CAUTION, total_is_mostly_tracer(total) ? SLICE("mostly tracer") : SLICE(""));
	table_add(table, STYLE_PLAIN, total->name);
}

/* The estimate, if it is shown, is what the rows are sorted by. */
static void add_self(struct table *table, const struct summary *summary, const struct total *total,
                     int64_t self_ns)
{
	bool has_estimate = summary_shows_tracer(summary);
	table_addf(table, STYLE_STRONG, "%s", has_estimate ? duration_format(total_estimated_ns(total)).text : "");
	table_add_duration(table, has_estimate ? STYLE_PLAIN : STYLE_STRONG, self_ns);
}

void totals_report_fill_brief(const struct totals *totals, const struct summary *summary, size_t limit,
                              struct table *table)
{
	static const struct column by_self[] = {
	    ESTIMATE_COLUMN, {"SELF"}, {"EXECS"}, REMARK_COLUMNS, {"PROGRAM", COLUMN_CODE}};
	static const struct column by_wall[] = {
	    ESTIMATE_COLUMN, {"WALL"}, {"EXECS"}, REMARK_COLUMNS, {"PROGRAM", COLUMN_CODE}};
	bool knows_self = false;
	VECTOR_EACH(total, &totals->rows)
		knows_self |= (*total)->self_ns != UNKNOWN;
	*table = (struct table){knows_self ? by_self : by_wall, COUNT_OF(by_self)};
	for (size_t i = 0; i < MIN(limit, totals->rows.count); i++) {
		const struct total *total = totals->rows.items[i];
		add_self(table, summary, total, knows_self ? total->self_ns : total->wall_ns);
		table_addf(table, STYLE_PLAIN, "%" PRIu64, total->count);
		add_name(table, total);
	}
}

static size_t row_count(const struct totals_report *report)
{
	return MIN(report->limit, report->totals->rows.count);
}

static void fill_full(const struct totals_report *report, struct table *table)
{
	static const struct column programs[] = {FIGURE_COLUMNS, REMARK_COLUMNS, {"PROGRAM", COLUMN_CODE}},
	                           labels[] = {FIGURE_COLUMNS, REMARK_COLUMNS, {"LABEL", COLUMN_CODE}};
	*table = (struct table){report->totals->by_label ? labels : programs, COUNT_OF(labels)};
	bool knows_cpu = false;
	for (size_t i = 0; i < row_count(report); i++)
		knows_cpu |= report->totals->rows.items[i]->cpu_ns != UNKNOWN;
	for (size_t i = 0; i < row_count(report); i++) {
		const struct total *total = report->totals->rows.items[i];
		add_self(table, report->summary, total, total->self_ns);
		table_add_duration(table, STYLE_PLAIN, total->wall_ns);
		table_add_duration(table, STYLE_PLAIN, total->median_ns);
		table_add_duration(table, STYLE_PLAIN, total->max_ns);
		table_addf(table, STYLE_PLAIN, "%s", knows_cpu ? duration_format(total->cpu_ns).text : "");
		table_addf(table, STYLE_PLAIN, "%" PRIu64, total->count);
		add_name(table, total);
	}
}

/* For the caller to free. */
static char *describe_counts(const struct summary *summary, uint64_t selected_count)
{
	AUTO_FREE char *selected = xasprintf(" (%" PRIu64 " selected)", selected_count);
	int64_t failed_count = summary_failed_exec_count(summary);
	AUTO_FREE char *failed =
	    xasprintf(", %" PRId64 " failed exec%s", failed_count, plural((uint64_t)failed_count));
	return xasprintf("%" PRIu64 " exec%s%s%s", summary->exec_count, plural(summary->exec_count),
	                 selected_count == summary->exec_count ? "" : selected,
	                 failed_count == UNKNOWN ? "" : failed);
}

static void write_tracer_share(const struct summary *summary, const char *before, FILE *out)
{
	if (summary_shows_tracer(summary))
		fprintf(out, "%sEstimate: %.0f%% of the self time (%s of %s) is strace's own\n", before,
		        100.0 * (double)summary->tracer_ns / (double)summary->self_ns,
		        duration_format(summary->tracer_ns).text, duration_format(summary->self_ns).text);
}

void totals_report_write_footer(const struct summary *summary, uint64_t selected_count,
                                const struct terminal *terminal)
{
	AUTO_FREE char *counts = describe_counts(summary, selected_count);
	struct duration_text total = duration_format(summary->log.last_ns);
	bool fits = strlen("Total time , ") + strlen(total.text) + strlen(counts) <= terminal->width;
	terminal_printf(terminal, STYLE_STRONG, "Total time %s", total.text);
	fprintf(terminal->file, "%s%s\n", fits ? ", " : "\n", counts);
	write_tracer_share(summary, "", terminal->file);
}

void totals_report_write_markdown_footer(const struct summary *summary, uint64_t selected_count,
                                         const struct strings *warnings, FILE *out)
{
	AUTO_FREE char *counts = describe_counts(summary, selected_count);
	fprintf(out, "**Total time %s**, %s\n", duration_format(summary->log.last_ns).text, counts);
	write_tracer_share(summary, "\n", out);
	table_write_markdown_warnings(warnings, out);
}

void totals_report_write_table(const struct table *table, const struct table_hooks *hooks, size_t shown_count,
                               size_t group_count, const struct terminal *terminal)
{
	if (!shown_count)
		return;
	table_write_text(table, terminal, hooks);
	if (shown_count < group_count)
		terminal_printf(terminal, STYLE_FAINT, "and %zu more (-n all)\n", group_count - shown_count);
	fputc('\n', terminal->file);
}

void totals_report_write_markdown_table(struct table *table, size_t left_out_count, FILE *out)
{
	if (!table->cells.count)
		return;
	table_write_markdown(table, out);
	if (left_out_count)
		fprintf(out, "\nAnd %zu more.\n", left_out_count);
	fputc('\n', out);
}

void totals_report_write_text(const struct totals_report *report, const struct terminal *terminal)
{
	CLEANUP(table_deinit) struct table table;
	fill_full(report, &table);
	totals_report_write_table(&table, NULL, row_count(report), report->totals->rows.count, terminal);
	totals_report_write_footer(report->summary, report->selected_count, terminal);
}

void totals_report_write_markdown(const struct totals_report *report, FILE *out)
{
	CLEANUP(table_deinit) struct table table;
	fill_full(report, &table);
	totals_report_write_markdown_table(&table, report->totals->rows.count - row_count(report), out);
	totals_report_write_markdown_footer(report->summary, report->selected_count, report->warnings, out);
}

void totals_report_write_json(const struct totals_report *report, FILE *out)
{
	struct json_stream stream =
	    json_stream_begin(out, exec_json_head(report->summary, report->warnings), "rows");
	for (size_t i = 0; i < row_count(report); i++) {
		const struct total *total = report->totals->rows.items[i];
		json_t *row = json_object();
		json_set(row, report->totals->by_label ? "label" : "program", json_from_slice(total->name));
		json_set(row, "count", json_integer((json_int_t)total->count));
		json_set(row, "self_ns", json_from_measure(total->self_ns));
		json_set(row, "total_ns", json_from_measure(total->wall_ns));
		json_set(row, "median_ns", json_from_measure(total->median_ns));
		json_set(row, "max_ns", json_from_measure(total->max_ns));
		json_set(row, "cpu_ns", json_from_measure(total->cpu_ns));
		json_set(row, "tracer_ns", json_from_measure(total->tracer_ns));
		json_set(row, "mostly_tracer", json_boolean(total_is_mostly_tracer(total)));
		json_stream_add(&stream, row);
	}
	json_stream_end(&stream);
}

void totals_report_write_csv(const struct totals_report *report, FILE *out)
{
	const struct column columns[] = {{report->totals->by_label ? "label" : "program", COLUMN_CODE},
	                                 {"count"},
	                                 {"self_ns"},
	                                 {"total_ns"},
	                                 {"median_ns"},
	                                 {"max_ns"},
	                                 {"cpu_ns"}};
	CLEANUP(table_deinit) struct table table = {columns, COUNT_OF(columns)};
	for (size_t i = 0; i < row_count(report); i++) {
		const struct total *total = report->totals->rows.items[i];
		table_add(&table, STYLE_PLAIN, total->name);
		const int64_t figures[] = {(int64_t)total->count, total->self_ns, total->wall_ns,
		                           total->median_ns,      total->max_ns,  total->cpu_ns};
		for (size_t k = 0; k < COUNT_OF(figures); k++)
			table_add_measure(&table, figures[k]);
	}
	table_write_csv(&table, out);
}
