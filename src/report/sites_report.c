/* The table of `--by site`. */

#include <inttypes.h>

#include "label/label.h"
#include "overview_parts.h"
#include "report/exec_json.h"
#include "report/launch_chain.h"
#include "report/launch_json.h"
#include "secret/redact.h"

/* In text, the example's label is cut short to leave room for the site. */
#define MAX_LABEL_WIDTH 24
/* The site and its text share the width that the figures and the note leave. */
#define FIGURES_WIDTH 36
#define MIN_TABLE_WIDTH 56

static size_t row_count(const struct overview *report)
{
	return MIN(report->limit, report->sites->rows.count);
}

static const char *note_on(const struct site *site)
{
	if (site->where.call.frame && site->launch.evidence == LAUNCH_AT_WAIT)
		return "waited here";
	return site->has_unfinished ? "no end" : "";
}

static bool is_known(const struct site *site)
{
	return site->where.script || site->where.call.frame;
}

static bool is_root(const struct site *site)
{
	return !is_known(site) && !site->launch.parent && !site->launch.stack;
}

static const char *why_unknown(const struct overview *report, const struct site *site)
{
	if (is_root(site))
		return "no parent";
	return report->sites->has_native_stacks ? launch_remark(site->launch.evidence, false) : "no line";
}

static struct script_frame frame_of(const struct site *site)
{
	const struct source_location *location = &site->where.location;
	return (struct script_frame){
	    .file = location->file, .line = location->line, .function = location->function};
}

static void add_site(struct buffer *out, const struct overview *report, const struct site *site)
{
	struct script_frame frame = frame_of(site);
	if (site->where.script)
		launch_script_frame_add(out, &frame, report->sites->home);
	else if (site->where.call.frame)
		launch_call_add(out, &site->where.call);
	else
		buffer_addf(out, "(%s)", why_unknown(report, site));
}

/* Escaped for a terminal. */
static void add_fitted_site(struct buffer *out, const struct overview *report, const struct site *site,
                            size_t width)
{
	struct script_frame frame = frame_of(site);
	if (site->where.script)
		launch_script_frame_fit(out, &frame, report->sites->home, width);
	else if (site->where.call.frame)
		launch_call_fit(out, &site->where.call, width);
	else
		add_site(out, report, site);
}

static bool shows_text(const struct overview *report)
{
	for (size_t i = 0; i < row_count(report); i++)
		if (report->sites->rows.items[i]->text.length)
			return true;
	return false;
}

/* The line's text, or else what it started. */
static void add_source(struct buffer *out, const struct site *site)
{
	if (site->text.length) {
		buffer_add(out, buffer_slice(&site->text));
		return;
	}
	AUTO_BUFFER struct buffer label = {0};
	buffer_add_string(out, site->count > 1 ? "(such as " : "(");
	buffer_add(out, label_of(site->slowest, &label));
	if (site->launch.path.length) {
		buffer_add_string(out, ", from ");
		buffer_add(out, slice_basename(site->launch.path));
	}
	buffer_add_char(out, ')');
}

static void add_row(struct table *table, const struct overview *report, const struct site *site, bool has_text,
                    const struct document *document)
{
	bool is_fitted = document->format == FORMAT_TEXT;
	table_add_duration(table, STYLE_STRONG, site->total_ns);
	table_add_duration(table, STYLE_PLAIN, site->max_ns);
	table_addf(table, STYLE_PLAIN, "%" PRIu64, site->count);
	AUTO_BUFFER struct buffer text = {0};
	AUTO_BUFFER struct buffer label = {0};
	if (!has_text)
		terminal_add_fitted(&text, label_of(site->slowest, &label), is_fitted ? MAX_LABEL_WIDTH : SIZE_MAX,
		                    CUT_MIDDLE);
	table_add(table, STYLE_PLAIN, buffer_slice(&text));
	table_add(table, STYLE_PLAIN, has_text ? SLICE("") : slice_basename(site->launch.path));
	table_add(table, STYLE_CAUTION, slice_from_string(note_on(site)));

	text.length = 0;
	if (has_text && is_fitted)
		add_fitted_site(&text, report, site, (MAX(document->width, MIN_TABLE_WIDTH) - FIGURES_WIDTH) / 2);
	else
		add_site(&text, report, site);
	table_add(table, site->where.is_own ? STYLE_ACCENT : STYLE_FAINT, buffer_slice(&text));
	if (has_text) {
		text.length = 0;
		add_source(&text, site);
		table_add(table, STYLE_PLAIN, buffer_slice(&text));
	}
}

static void write_site(void *context, const struct document *document, size_t row, size_t width)
{
	const struct overview *report = context;
	const struct site *site = report->sites->rows.items[row];
	AUTO_BUFFER struct buffer text = {0};
	add_fitted_site(&text, report, site, width);
	enum style style = site->where.location.line ? STYLE_ACCENT : is_known(site) ? STYLE_PLAIN : STYLE_FAINT;
	document_write(document, style, buffer_slice(&text));
}

/* A long command is cut at its end. */
static void write_source(void *context, const struct document *document, size_t row, size_t width)
{
	const struct site *site = ((const struct overview *)context)->sites->rows.items[row];
	AUTO_BUFFER struct buffer raw = {0};
	AUTO_BUFFER struct buffer text = {0};
	add_source(&raw, site);
	terminal_add_fitted(&text, buffer_slice(&raw), width, CUT_END);
	document_write(document, site->text.length ? STYLE_PLAIN : STYLE_FAINT, buffer_slice(&text));
}

static void write_table(const struct overview *report, const struct document *document)
{
	/* A script may hold a secret in a form that no rule knows, and Markdown is made to be shared. */
	bool has_text = shows_text(report) && (document->format == FORMAT_TEXT || !redact_is_enabled());
	/* The text of the lines, where it is shown, replaces the SLOWEST and FROM columns. */
	const struct column columns[] = {{"TOTAL"},
	                                 {"MAX"},
	                                 {"EXECS"},
	                                 {"SLOWEST", COLUMN_CODE, has_text},
	                                 {"FROM", COLUMN_CODE, has_text},
	                                 {"NOTE", COLUMN_WORDS, true},
	                                 {"SITE", COLUMN_CODE},
	                                 {"SOURCE", COLUMN_CODE}};
	CLEANUP(table_deinit) struct table table = {columns, COUNT_OF(columns) - !has_text};
	for (size_t i = 0; i < row_count(report); i++)
		add_row(&table, report, report->sites->rows.items[i], has_text, document);
	totals_report_write_table(&table,
	                          &(struct table_hooks){has_text ? write_source : write_site, NULL, (void *)report},
	                          report->sites->rows.count - row_count(report), document);
}

/* This leaves out the root command, which has no site and whose time is in the footer. */
void sites_report_write(const struct overview *report, const struct document *document)
{
	const struct sites *all = report->sites;
	struct sites shown = {.home = all->home, .has_native_stacks = all->has_native_stacks};
	VECTOR_EACH(row, &all->rows)
		if (!is_root(*row) || all->rows.count == 1)
			VECTOR_PUSH(&shown.rows, *row);
	write_table(&(struct overview){.sites = &shown, .limit = report->limit}, document);
	VECTOR_FREE(&shown.rows);
}

/* A script's line has the keys of a native frame too, so that one reader serves both. */
static json_t *site_json(const struct exec_site *where)
{
	if (!where->script)
		return where->call.frame ? launch_call_json(&where->call) : json_null();
	json_t *object = launch_call_json(&(struct call){.location = &where->location});
	json_set(object, "language", json_string(script_language_name(where->script->language)));
	return object;
}

void sites_report_write_json(const struct overview *report, const struct document *document)
{
	struct json_stream stream = exec_json_begin(document->file, report->summary, report->warnings, "rows");
	AUTO_BUFFER struct buffer label = {0};
	for (size_t i = 0; i < row_count(report); i++) {
		const struct site *site = report->sites->rows.items[i];
		json_t *row = json_object();
		json_set(row, "site", site_json(&site->where));
		json_set(row, "path", json_from_slice_or_null(site->launch.path));
		json_set(row, "evidence", json_from_slice_or_null(launch_evidence_name(site->launch.evidence)));
		json_set(row, "count", json_integer((json_int_t)site->count));
		json_set(row, "total_ns", json_from_measure(site->total_ns));
		json_set(row, "max_ns", json_from_measure(site->max_ns));
		json_set(row, "slowest_id", json_integer(site->slowest->id));
		json_set(row, "slowest_label", json_from_slice(label_of(site->slowest, &label)));
		json_set(row, "text", json_from_slice_or_null(buffer_slice(&site->text)));
		json_stream_add(&stream, row);
	}
	json_stream_end(&stream);
}

void sites_report_write_csv(const struct overview *report, const struct document *document)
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
	                                        {"slowest_label", COLUMN_CODE},
	                                        {"text", COLUMN_CODE}};
	CLEANUP(table_deinit) struct table table = {columns, COUNT_OF(columns)};
	AUTO_BUFFER struct buffer text = {0};
	for (size_t i = 0; i < row_count(report); i++) {
		const struct site *site = report->sites->rows.items[i];
		struct source_location location = site->where.location;
		text.length = 0;
		if (site->where.script)
			buffer_addf(&text, "%.*s:%" PRIu32, SLICE_ARGS(location.file), location.line);
		else
			add_site(&text, report, site);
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
		table_add(&table, STYLE_PLAIN, buffer_slice(&site->text));
	}
	table_write(&table, document, NULL);
}
