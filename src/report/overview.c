/* The default report for people: text and Markdown. */
#include "report/overview.h"

#include "format/escape.h"
#include "report/command_line.h"
#include "report/totals_report.h"

#define PROGRAM_ROWS 5
#define CHAIN_INDENT 8
#define MARKDOWN_COMMAND_WIDTH 120
/* In a terminal narrower than this, the command is worth more than the start, the pid and the usage. */
#define NARROW_WIDTH 64

static const struct column exec_columns[] = {
    {"WALL"},
    {"SELF"},
    {"CPU", COLUMN_NUMBER, true},
    {"MEMORY", COLUMN_NUMBER, true},
    {"START", COLUMN_NUMBER, true},
    {"PID", COLUMN_NUMBER, true},
    {"END", COLUMN_WORDS, true},
    {"COMMAND", COLUMN_CODE},
};

static void add_memory(struct table *table, int64_t bytes)
{
	double megabytes = (double)bytes / 1e6;
	if (bytes == UNKNOWN)
		table_add(table, STYLE_PLAIN, SLICE("?"));
	else if (megabytes < 999.5)
		table_addf(table, STYLE_PLAIN, "%.*fMB", megabytes < 9.95, megabytes);
	else
		table_addf(table, STYLE_PLAIN, "%.1fGB", megabytes / 1000);
}

static void skip_cells(struct table *table, int count)
{
	while (count-- > 0)
		table_add(table, STYLE_PLAIN, SLICE(""));
}

/* Every cell of a row but the command. From strace, CPU times are too coarse and too patchy for a column. */
static void add_figures(struct table *table, const struct overview *overview, const struct exec *exec,
                        bool is_narrow)
{
	table_addf(table, STYLE_STRONG, "%s%s", duration_format(exec->duration_ns).text,
	           exec->fate.kind == END_UNKNOWN ? "+" : "");
	table_add_duration(table, STYLE_PLAIN, exec->self_ns);
	if (overview->summary->log.from_recorder && !is_narrow) {
		table_add_duration(table, STYLE_PLAIN, exec->cpu_ns);
		add_memory(table, exec->max_rss_bytes);
	} else {
		skip_cells(table, 2);
	}
	if (is_narrow) {
		skip_cells(table, 2);
	} else {
		table_add_duration(table, STYLE_FAINT, exec->start_ns);
		if (exec->process->pid == TID_UNNAMED)
			table_add(table, STYLE_FAINT, SLICE("?"));
		else
			table_add_measure(table, exec->process->pid);
	}
	struct fate_text fate = fate_describe(exec->fate);
	table_add(table, fate.style, slice_from_string(fate.text));
}

static void write_command(void *context, const struct terminal *terminal, size_t row, size_t width)
{
	const struct overview *overview = context;
	AUTO_BUFFER struct buffer text = {0};
	command_line_add_fitted(&text, overview->slowest->execs.items[row], width, false);
	terminal_write(terminal, STYLE_PLAIN, buffer_slice(&text));
}

static void write_chain(void *context, const struct terminal *terminal, size_t row)
{
	const struct overview *overview = context;
	if (overview->launches)
		launch_chain_write_text(overview->launches, overview->slowest->execs.items[row], overview->stack_detail,
		                        terminal, CHAIN_INDENT);
}

/* A table cell cannot hold a list, so the chains follow the table. */
static void write_markdown_chains(const struct overview *overview, FILE *out)
{
	AUTO_BUFFER struct buffer command = {0};
	AUTO_BUFFER struct buffer code = {0};
	bool has_any = false;
	VECTOR_EACH(exec, &overview->slowest->execs) {
		if (!exec_parent(*exec) && !resolved_launches_find(overview->launches, *exec)->replaced.stack)
			continue;
		command.length = code.length = 0;
		command_line_add_fitted(&command, *exec, MARKDOWN_COMMAND_WIDTH, overview->redact);
		escape_markdown_code(&code, buffer_slice(&command));
		fprintf(out, "- %s %s\n", duration_format((*exec)->duration_ns).text, buffer_string(&code));
		launch_chain_write_markdown(overview->launches, *exec, overview->stack_detail, out);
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
	if (overview->slowest->execs.count) {
		CLEANUP(table_deinit) struct table table = {exec_columns, COUNT_OF(exec_columns)};
		VECTOR_EACH(exec, &overview->slowest->execs) {
			add_figures(&table, overview, *exec, terminal->width < NARROW_WIDTH);
			skip_cells(&table, 1);
		}
		table_write_text(&table, terminal, &(struct table_hooks){write_command, write_chain, (void *)overview});
		fputc('\n', terminal->file);
	}
	if (shows_programs(overview)) {
		CLEANUP(table_deinit) struct table table;
		totals_report_fill_brief(overview->programs, PROGRAM_ROWS, &table);
		table_write_text(&table, terminal, NULL);
		fputc('\n', terminal->file);
	}
	totals_report_write_footer(overview->summary, overview->selected_count, terminal);
}

void overview_write_markdown(const struct overview *overview, FILE *out)
{
	if (overview->slowest->execs.count) {
		CLEANUP(table_deinit) struct table table = {exec_columns, COUNT_OF(exec_columns)};
		VECTOR_EACH(exec, &overview->slowest->execs) {
			AUTO_BUFFER struct buffer command = {0};
			command_line_add_fitted(&command, *exec, MARKDOWN_COMMAND_WIDTH, overview->redact);
			add_figures(&table, overview, *exec, false);
			table_add(&table, STYLE_PLAIN, buffer_slice(&command));
		}
		table_write_markdown(&table, out);
		fputc('\n', out);
	}
	if (overview->launches)
		write_markdown_chains(overview, out);
	if (shows_programs(overview)) {
		CLEANUP(table_deinit) struct table table;
		totals_report_fill_brief(overview->programs, PROGRAM_ROWS, &table);
		totals_report_write_markdown_table(&table, overview->redact, out);
	}
	totals_report_write_markdown_footer(overview->summary, overview->selected_count, overview->warnings, out);
}
