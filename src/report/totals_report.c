/* The tables of `--by program` and `--by label`. */

#include <inttypes.h>

#include "overview_parts.h"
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

void totals_report_write_table(const struct table *table, const struct table_hooks *hooks,
                               size_t left_out_count, const struct document *document)
{
	if (!table->cells.count)
		return;
	table_write(table, document, hooks);
	if (left_out_count && document->format == FORMAT_TEXT)
		document_printf(document, STYLE_FAINT, "and %zu more (-n all)\n", left_out_count);
	else if (left_out_count)
		fprintf(document->file, "\nAnd %zu more.\n", left_out_count);
	fputc('\n', document->file);
}

void totals_report_write_brief(const struct overview *report, size_t limit, const struct document *document)
{
	const struct totals *totals = report->totals;
	bool knows_self = false;
	VECTOR_EACH(total, &totals->rows)
		knows_self |= (*total)->self_ns != UNKNOWN;
	const struct column columns[] = {
	    ESTIMATE_COLUMN, {knows_self ? "SELF" : "WALL"}, {"EXECS"}, REMARK_COLUMNS, {"PROGRAM", COLUMN_CODE}};
	CLEANUP(table_deinit) struct table table = {columns, COUNT_OF(columns)};
	for (size_t i = 0; i < MIN(limit, totals->rows.count); i++) {
		const struct total *total = totals->rows.items[i];
		add_self(&table, report->summary, total, knows_self ? total->self_ns : total->wall_ns);
		table_addf(&table, STYLE_PLAIN, "%" PRIu64, total->count);
		add_name(&table, total);
	}
	totals_report_write_table(&table, NULL, 0, document);
}

static size_t row_count(const struct overview *report)
{
	return MIN(report->limit, report->totals->rows.count);
}

void totals_report_write(const struct overview *report, const struct document *document)
{
	const struct column columns[] = {
	    FIGURE_COLUMNS, REMARK_COLUMNS, {report->totals->by_label ? "LABEL" : "PROGRAM", COLUMN_CODE}};
	CLEANUP(table_deinit) struct table table = {columns, COUNT_OF(columns)};
	bool knows_cpu = false;
	for (size_t i = 0; i < row_count(report); i++)
		knows_cpu |= report->totals->rows.items[i]->cpu_ns != UNKNOWN;
	for (size_t i = 0; i < row_count(report); i++) {
		const struct total *total = report->totals->rows.items[i];
		add_self(&table, report->summary, total, total->self_ns);
		table_add_duration(&table, STYLE_PLAIN, total->wall_ns);
		table_add_duration(&table, STYLE_PLAIN, total->median_ns);
		table_add_duration(&table, STYLE_PLAIN, total->max_ns);
		table_addf(&table, STYLE_PLAIN, "%s", knows_cpu ? duration_format(total->cpu_ns).text : "");
		table_addf(&table, STYLE_PLAIN, "%" PRIu64, total->count);
		add_name(&table, total);
	}
	totals_report_write_table(&table, NULL, report->totals->rows.count - row_count(report), document);
}

void totals_report_write_json(const struct overview *report, const struct document *document)
{
	struct json_stream stream = exec_json_begin(document->file, report->summary, report->warnings, "rows");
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

void totals_report_write_csv(const struct overview *report, const struct document *document)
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
	table_write(&table, document, NULL);
}
