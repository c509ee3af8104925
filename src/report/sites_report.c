#include "report/sites_report.h"

#include <inttypes.h>

#include "format/escape.h"
#include "label/label.h"
#include "report/exec_json.h"
#include "report/launch_chain.h"
#include "report/totals_report.h"

/* In text, the site is worth more columns than the example. */
#define WIDEST_LABEL 24

static size_t row_count(const struct sites_report *report)
{
	return MIN(report->limit, report->sites->rows.count);
}

static const char *note_on(const struct site *site)
{
	if (site->launch.evidence == LAUNCH_AT_WAIT)
		return "waited here";
	return site->has_unfinished ? "no end" : "";
}

static const char *why_no_call(const struct site *site)
{
	return site->launch.parent || site->launch.stack ? launch_remark(site->launch.evidence, false)
	                                                 : "no parent";
}

static void add_site(struct buffer *out, const struct site *site)
{
	if (site->call.frame)
		launch_call_add(out, &site->call);
	else
		buffer_addf(out, "(%s)", why_no_call(site));
}

static void fill(const struct sites_report *report, struct table *table, size_t label_width)
{
	static const struct column columns[] = {{"TOTAL"},
	                                        {"MAX"},
	                                        {"EXECS"},
	                                        {"SLOWEST", COLUMN_CODE},
	                                        {"FROM", COLUMN_CODE},
	                                        {"NOTE", COLUMN_WORDS, true},
	                                        {"SITE", COLUMN_CODE}};
	*table = (struct table){columns, COUNT_OF(columns)};
	AUTO_BUFFER struct buffer text = {0};
	AUTO_BUFFER struct buffer label = {0};
	for (size_t i = 0; i < row_count(report); i++) {
		const struct site *site = report->sites->rows.items[i];
		table_add_duration(table, STYLE_STRONG, site->total_ns);
		table_add_duration(table, STYLE_PLAIN, site->max_ns);
		table_addf(table, STYLE_PLAIN, "%" PRIu64, site->count);
		text.length = 0;
		escape_terminal(&text, label_of(site->slowest, &label));
		label.length = 0;
		terminal_add_fitted(&label, buffer_slice(&text), label_width);
		table_add(table, STYLE_PLAIN, buffer_slice(&label));
		table_add(table, STYLE_PLAIN, slice_basename(site->launch.path));
		table_add(table, STYLE_CAUTION, slice_from_string(note_on(site)));
		text.length = 0;
		add_site(&text, site);
		table_add(table, STYLE_PLAIN, buffer_slice(&text));
	}
}

static void write_site(void *context, const struct terminal *terminal, size_t row, size_t width)
{
	const struct site *site = ((const struct sites_report *)context)->sites->rows.items[row];
	if (site->call.frame)
		launch_call_write(&site->call, terminal, width);
	else
		terminal_printf(terminal, STYLE_FAINT, "(%s)", why_no_call(site));
}

void sites_report_write_text(const struct sites_report *report, const struct terminal *terminal)
{
	CLEANUP(table_deinit) struct table table;
	fill(report, &table, WIDEST_LABEL);
	totals_report_write_table(&table, &(struct table_hooks){write_site, NULL, (void *)report},
	                          row_count(report), report->sites->rows.count, terminal);
	totals_report_write_footer(report->summary, report->selected_count, terminal);
}

void sites_report_write_markdown(const struct sites_report *report, FILE *out)
{
	CLEANUP(table_deinit) struct table table;
	fill(report, &table, SIZE_MAX);
	totals_report_write_markdown_table(&table, report->redact, out);
	totals_report_write_markdown_footer(report->summary, report->selected_count, report->warnings, out);
}

void sites_report_write_json(const struct sites_report *report, FILE *out)
{
	struct json_stream stream =
	    json_stream_begin(out, exec_json_head(report->summary, report->warnings), "rows");
	AUTO_BUFFER struct buffer label = {0};
	for (size_t i = 0; i < row_count(report); i++) {
		const struct site *site = report->sites->rows.items[i];
		json_t *row = json_object();
		json_set(row, "site", site->call.frame ? launch_call_json(&site->call) : json_null());
		json_set(row, "path", json_from_slice_or_null(site->launch.path));
		json_set(row, "evidence", json_from_slice_or_null(launch_evidence_name(site->launch.evidence)));
		json_set(row, "count", json_integer((json_int_t)site->count));
		json_set(row, "total_ns", json_from_measure(site->total_ns));
		json_set(row, "max_ns", json_from_measure(site->max_ns));
		json_set(row, "slowest_id", json_integer(site->slowest->id));
		json_set(row, "slowest_label", json_from_slice(label_of(site->slowest, &label)));
		json_stream_add(&stream, row);
	}
	json_stream_end(&stream);
}

void sites_report_write_csv(const struct sites_report *report, FILE *out)
{
	static const struct column columns[] = {{"site", COLUMN_CODE},
	                                        {"function", COLUMN_CODE},
	                                        {"file", COLUMN_CODE},
	                                        {"line"},
	                                        {"path", COLUMN_CODE},
	                                        {"evidence", COLUMN_WORDS},
	                                        {"count"},
	                                        {"total_ns"},
	                                        {"max_ns"},
	                                        {"slowest_label", COLUMN_CODE}};
	CLEANUP(table_deinit) struct table table = {columns, COUNT_OF(columns)};
	AUTO_BUFFER struct buffer text = {0};
	for (size_t i = 0; i < row_count(report); i++) {
		const struct site *site = report->sites->rows.items[i];
		struct source_location location =
		    site->call.location ? *site->call.location : (struct source_location){0};
		text.length = 0;
		add_site(&text, site);
		table_add(&table, STYLE_PLAIN, buffer_slice(&text));
		table_add(&table, STYLE_PLAIN, location.function);
		table_add(&table, STYLE_PLAIN, location.file);
		table_add_measure(&table, location.line ? location.line : UNKNOWN);
		table_add(&table, STYLE_PLAIN, site->launch.path);
		table_add(&table, STYLE_PLAIN, launch_evidence_name(site->launch.evidence));
		table_add_measure(&table, (int64_t)site->count);
		table_add_measure(&table, site->total_ns);
		table_add_measure(&table, site->max_ns);
		table_add(&table, STYLE_PLAIN, label_of(site->slowest, &text));
	}
	table_write_csv(&table, out);
}
