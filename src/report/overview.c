/* The default report for people: text and Markdown. */
#include "report/overview.h"

#include "format/escape.h"
#include "label/label.h"
#include "report/command_line.h"
#include "report/exec_fields.h"
#include "report/totals_report.h"

#define PROGRAM_ROWS 5
#define CHAIN_INDENT 8
#define MARKDOWN_COMMAND_WIDTH 120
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

static void write_command(void *context, const struct terminal *terminal, size_t index, size_t width)
{
	const struct chained_exec *row = &((const struct overview *)context)->rows->items[index];
	AUTO_BUFFER struct buffer text = {0};
	AUTO_BUFFER struct buffer safe = {0};
	add_wrappers(&text, row);
	escape_terminal(&safe, buffer_slice(&text));
	text.length = 0;
	terminal_add_fitted(&text, buffer_slice(&safe), width * 2 / 5);
	terminal_write(terminal, STYLE_FAINT, buffer_slice(&text));
	width -= terminal_text_width(buffer_slice(&text));

	text.length = 0;
	command_line_add_fitted(&text, row->exec, width);
	terminal_write(terminal, STYLE_PLAIN, buffer_slice(&text));
}

static void write_chain(void *context, const struct terminal *terminal, size_t row)
{
	const struct overview *overview = context;
	launch_chain_write_text(overview->launches, overview->rows->items[row].exec, overview->stack_detail,
	                        terminal, CHAIN_INDENT);
}

/* A table cell cannot hold a list, so the chains follow the table. */
static void write_markdown_chains(const struct overview *overview, FILE *out)
{
	AUTO_BUFFER struct buffer command = {0};
	AUTO_BUFFER struct buffer code = {0};
	bool has_any = false;
	VECTOR_EACH(row, overview->rows) {
		if (launch_chain_is_empty(overview->launches, row->exec))
			continue;
		command.length = code.length = 0;
		command_line_add_fitted(&command, row->exec, MARKDOWN_COMMAND_WIDTH);
		escape_markdown_code(&code, buffer_slice(&command));
		fprintf(out, "- %s %s\n", duration_format(row->exec->duration_ns).text, buffer_string(&code));
		launch_chain_write_markdown(overview->launches, row->exec, overview->stack_detail, out);
		has_any = true;
	}
	if (has_any)
		fputc('\n', out);
}

/* With a single exec, or none, the second table would only repeat the first. */
static bool shows_programs(const struct overview *overview)
{
	return overview->selected_count > 1;
}

void overview_write_text(const struct overview *overview, const struct terminal *terminal)
{
	if (overview->rows->count) {
		bool is_narrow = terminal->width < NARROW_WIDTH;
		struct table_columns columns = choose_columns(overview, is_narrow);
		CLEANUP(table_deinit) struct table table = {columns.items, columns.count};
		VECTOR_EACH(row, overview->rows) {
			add_figures(&table, overview, row->exec, is_narrow);
			table_add(&table, STYLE_PLAIN, SLICE(""));
		}
		table_write_text(&table, terminal, &(struct table_hooks){write_command, write_chain, (void *)overview});
		VECTOR_FREE(&columns);
		fputc('\n', terminal->file);
	}
	if (shows_programs(overview)) {
		CLEANUP(table_deinit) struct table table;
		totals_report_fill_brief(overview->programs, overview->summary, PROGRAM_ROWS, &table);
		table_write_text(&table, terminal, NULL);
		fputc('\n', terminal->file);
	}
	totals_report_write_footer(overview->summary, overview->selected_count, terminal);
}

void overview_write_markdown(const struct overview *overview, FILE *out)
{
	if (overview->rows->count) {
		struct table_columns columns = choose_columns(overview, false);
		CLEANUP(table_deinit) struct table table = {columns.items, columns.count};
		VECTOR_EACH(row, overview->rows) {
			AUTO_BUFFER struct buffer command = {0};
			add_wrappers(&command, row);
			command_line_add_fitted(&command, row->exec, MARKDOWN_COMMAND_WIDTH);
			add_figures(&table, overview, row->exec, false);
			table_add(&table, STYLE_PLAIN, buffer_slice(&command));
		}
		table_write_markdown(&table, out);
		VECTOR_FREE(&columns);
		fputc('\n', out);
	}
	if (overview->stack_detail != STACKS_NONE)
		write_markdown_chains(overview, out);
	if (shows_programs(overview)) {
		CLEANUP(table_deinit) struct table table;
		totals_report_fill_brief(overview->programs, overview->summary, PROGRAM_ROWS, &table);
		totals_report_write_markdown_table(&table, 0, out);
	}
	totals_report_write_markdown_footer(overview->summary, overview->selected_count, overview->warnings, out);
}
