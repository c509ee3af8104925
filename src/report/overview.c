/* The slowest execs as text and Markdown, and the choice among the forms of `exectime report`. */
#include "report/overview.h"

#include <inttypes.h>

#include "label/label.h"
#include "overview_parts.h"
#include "report/command_line.h"
#include "report/exec_fields.h"

#define PROGRAM_ROWS 5
#define CHAIN_INDENT 8
/* In a terminal narrower than this, the start, pid and usage columns are dropped to leave room for the command.
 */
#define NARROW_WIDTH 64

/* From strace, CPU times are too coarse and too patchy for a column. */
static bool shows_usage(const struct overview *overview, bool is_narrow)
{
	return overview->summary->log.from_recorder && !is_narrow;
}

/* For the caller to free. */
static struct table_columns choose_columns(const struct overview *overview, bool is_narrow)
{
	struct table_columns columns = {0};
	VECTOR_PUSH(&columns, {exec_fields[FIELD_DURATION].title});
	VECTOR_PUSH(&columns, {exec_fields[FIELD_SELF].title});
	for (size_t i = FIELD_FIRST_USAGE; shows_usage(overview, is_narrow) && i < exec_field_count; i++)
		VECTOR_PUSH(&columns, {exec_fields[i].title});
	if (!is_narrow) {
		VECTOR_PUSH(&columns, {exec_fields[FIELD_START].title});
		VECTOR_PUSH(&columns, {exec_fields[FIELD_PID].title});
	}
	VECTOR_PUSH(&columns, {"END", COLUMN_WORDS, true});
	VECTOR_PUSH(&columns, {"NOTE", COLUMN_WORDS, true});
	VECTOR_PUSH(&columns, {"COMMAND", COLUMN_CODE});
	return columns;
}

static void add_field(struct table *table, enum style style, const struct exec *exec, size_t index)
{
	const struct exec_field *field = &exec_fields[index];
	table_add(table, style, slice_from_string(exec_field_format(field, field->get(exec)).text));
}

/* Every cell of a row but the command. */
static void add_figures(struct table *table, const struct overview *overview, const struct exec *exec,
                        bool is_narrow)
{
	table_addf(table, STYLE_STRONG, "%s%s", duration_format(exec->duration_ns).text,
	           exec->fate.kind == END_UNKNOWN ? "+" : "");
	add_field(table, STYLE_PLAIN, exec, FIELD_SELF);
	for (size_t i = FIELD_FIRST_USAGE; shows_usage(overview, is_narrow) && i < exec_field_count; i++)
		add_field(table, STYLE_PLAIN, exec, i);
	if (!is_narrow) {
		add_field(table, STYLE_FAINT, exec, FIELD_START);
		add_field(table, exec_pid(exec) == TID_UNNAMED ? STYLE_FAINT : STYLE_PLAIN, exec, FIELD_PID);
	}
	struct fate_text fate = fate_describe(exec->fate);
	table_add(table, fate.style, slice_from_string(fate.text));
	table_add(table, STYLE_CAUTION, exec_is_slowed_by_tracer(exec) ? SLICE("mostly tracer") : SLICE(""));
}

/* Appends "cmake > make x3 > ", outermost first, and nothing for a row without wrappers. Raw bytes. */
static void add_wrappers(struct buffer *out, const struct chained_exec *row)
{
	AUTO_FREE const struct exec **wrappers = xcalloc(row->wrapper_count, sizeof(*wrappers));
	const struct exec *exec = row->exec;
	for (size_t i = row->wrapper_count; i-- > 0;)
		wrappers[i] = exec = exec_parent(exec);

	AUTO_BUFFER struct buffer name = {0};
	AUTO_BUFFER struct buffer next = {0};
	for (size_t i = 0, repeats = 1; i < row->wrapper_count; i++, repeats++) {
		label_program(wrappers[i], &name);
		if (i + 1 < row->wrapper_count &&
		    slice_equals(buffer_slice(&name), label_program(wrappers[i + 1], &next)))
			continue;
		buffer_add(out, buffer_slice(&name));
		if (repeats > 1)
			buffer_addf(out, " x%zu", repeats);
		buffer_add_string(out, " > ");
		repeats = 0;
	}
}

static void write_command(void *context, const struct document *document, size_t index, size_t width)
{
	const struct chained_exec *row = &((const struct overview *)context)->rows->items[index];
	AUTO_BUFFER struct buffer text = {0};
	AUTO_BUFFER struct buffer wrappers = {0};
	add_wrappers(&wrappers, row);
	terminal_add_fitted(&text, buffer_slice(&wrappers), width * 2 / 5, CUT_MIDDLE);
	document_write(document, STYLE_FAINT, buffer_slice(&text));
	width -= terminal_text_width(buffer_slice(&text));

	text.length = 0;
	command_line_add_fitted(&text, row->exec, width);
	document_write(document, STYLE_PLAIN, buffer_slice(&text));
}

static void write_chain(void *context, const struct document *document, size_t row)
{
	const struct overview *overview = context;
	launch_chain_write(overview->launches, overview->rows->items[row].exec, overview->stack_detail, document,
	                   CHAIN_INDENT);
}

/* A table cell cannot hold a list, so the chains follow the table. */
static void write_markdown_chains(const struct overview *overview, const struct document *document)
{
	AUTO_BUFFER struct buffer command = {0};
	AUTO_BUFFER struct buffer code = {0};
	bool has_any = false;
	VECTOR_EACH(row, overview->rows) {
		if (launch_chain_is_empty(overview->launches, row->exec))
			continue;
		command.length = code.length = 0;
		command_line_add_fitted(&command, row->exec, document->width);
		escape_markdown_code(&code, buffer_slice(&command));
		fprintf(document->file, "- %s %s\n", duration_format(row->exec->duration_ns).text,
		        buffer_string(&code));
		launch_chain_write(overview->launches, row->exec, overview->stack_detail, document, 0);
		has_any = true;
	}
	if (has_any)
		fputc('\n', document->file);
}

static void write_execs(const struct overview *overview, const struct document *document)
{
	bool is_narrow = document->width < NARROW_WIDTH;
	struct table_columns columns = choose_columns(overview, is_narrow);
	CLEANUP(table_deinit) struct table table = {columns.items, columns.count};
	VECTOR_EACH(row, overview->rows) {
		AUTO_BUFFER struct buffer command = {0};
		/* In text, write_command() draws this cell once its width is known. */
		if (document->format == FORMAT_MARKDOWN) {
			add_wrappers(&command, row);
			command_line_add_fitted(&command, row->exec, document->width);
		}
		add_figures(&table, overview, row->exec, is_narrow);
		table_add(&table, STYLE_PLAIN, buffer_slice(&command));
	}
	totals_report_write_table(&table, &(struct table_hooks){write_command, write_chain, (void *)overview}, 0,
	                          document);
	VECTOR_FREE(&columns);
	if (document->format == FORMAT_MARKDOWN && overview->stack_detail != STACKS_NONE)
		write_markdown_chains(overview, document);
	/* With a single exec, or none, the second table would only repeat the first. */
	if (overview->selected_count > 1)
		totals_report_write_brief(overview, PROGRAM_ROWS, document);
}

/* "Total time 2.85s, 121 execs, 180 failed execs", and how many of them the filter selected if not all. */
static void write_footer(const struct overview *overview, const struct document *document)
{
	const struct summary *summary = overview->summary;
	AUTO_BUFFER struct buffer counts = {0};
	buffer_addf(&counts, "%" PRIu64 " exec%s", summary->exec_count, plural(summary->exec_count));
	if (overview->selected_count != summary->exec_count)
		buffer_addf(&counts, " (%" PRIu64 " selected)", overview->selected_count);
	int64_t failed_count = summary_failed_exec_count(summary);
	if (failed_count != UNKNOWN)
		buffer_addf(&counts, ", %" PRId64 " failed exec%s", failed_count, plural((uint64_t)failed_count));

	bool is_text = document->format == FORMAT_TEXT;
	struct duration_text total = duration_format(summary->log.last_ns);
	bool fits = strlen("Total time , ") + strlen(total.text) + counts.length <= document->width;
	document_printf(document, STYLE_STRONG, is_text ? "Total time %s" : "**Total time %s**", total.text);
	fprintf(document->file, "%s%s\n", fits ? ", " : "\n", buffer_string(&counts));
	if (summary_shows_tracer(summary))
		fprintf(document->file, "%sEstimate: %.0f%% of the self time (%s of %s) is strace's own\n",
		        is_text ? "" : "\n", 100.0 * (double)summary->tracer_ns / (double)summary->self_ns,
		        duration_format(summary->tracer_ns).text, duration_format(summary->self_ns).text);
	document_write_warnings(document, overview->warnings);
}

void overview_write(const struct overview *overview, const struct document *document)
{
	static void (*const writers[][BY_SITE + 1])(const struct overview *, const struct document *) = {
	    [FORMAT_TEXT] = {write_execs, totals_report_write, totals_report_write, sites_report_write},
	    [FORMAT_MARKDOWN] = {write_execs, totals_report_write, totals_report_write, sites_report_write},
	    [FORMAT_JSON] = {overview_write_json, totals_report_write_json, totals_report_write_json,
	                     sites_report_write_json},
	    [FORMAT_CSV] = {overview_write_csv, totals_report_write_csv, totals_report_write_csv,
	                    sites_report_write_csv},
	    [FORMAT_SNAPD] = {overview_write_snapd},
	};
	writers[document->format][overview->by](overview, document);
	if (document->format == FORMAT_TEXT || document->format == FORMAT_MARKDOWN)
		write_footer(overview, document);
}
