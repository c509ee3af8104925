/* A diff for people: text and Markdown. */
#include "report/diff_report.h"

#include <inttypes.h>

#include "base/utf8.h"
#include "format/escape.h"
#include "format/redact.h"
#include "format/table.h"
#include "report/launch_chain.h"

#define WORDS_SHOWN 6
#define WIDEST_WORD 48
#define DETAIL_INDENT 10
/* A narrower terminal gets the change in self and CPU time, and not both values. */
#define WIDTH_FOR_BOTH_TIMES 100
#define NOISE_REMARK "One run a side cannot tell small changes from noise; `exectime compare` can."

struct detail {
	const char *title;
	void (*add)(struct buffer *out, const struct diff *diff, const struct diff_row *row);
};

static struct duration_text format_change(int64_t ns)
{
	struct duration_text out;
	snprintf(out.text, sizeof(out.text), "%s%.20s",
	         ns > 0   ? "+"
	         : ns < 0 ? "-"
	                  : "",
	         duration_format(llabs(ns)).text);
	return out;
}

static void add_words(struct buffer *out, const struct argument_list *list)
{
	size_t shown = list->words.count > WORDS_SHOWN ? WORDS_SHOWN - 1 : list->words.count;
	for (size_t i = 0; i < shown; i++) {
		const char *option = list->options.items[i];
		bool follows_it = i && strcmp(option, list->words.items[i - 1]) == 0;
		buffer_addf(out, "%s%s%s", i ? " " : "", follows_it ? "" : option, *option && !follows_it ? " " : "");
		struct slice word = slice_from_string(list->words.items[i]);
		struct slice rest = word;
		for (size_t taken = 0; rest.length && taken < WIDEST_WORD; taken++)
			utf8_take(&rest);
		buffer_add(out, slice_between(word.data, rest.data));
		buffer_add_string(out, rest.length ? "..." : "");
	}
	if (shown < list->words.count)
		buffer_addf(out, " (and %zu more)", list->words.count - shown);
}

static void add_arguments(struct buffer *out, const struct diff *diff, const struct diff_row *row)
{
	(void)diff;
	const struct argument_list *removed = &row->arguments.removed, *added = &row->arguments.added;
	add_words(out, removed);
	buffer_add_string(out, !removed->words.count ? "" : added->words.count ? " -> " : " gone");
	add_words(out, added);
	buffer_add_string(out, added->words.count && !removed->words.count ? " added" : "");
}

static void add_program(struct buffer *out, const struct diff *diff, const struct diff_row *row)
{
	(void)diff;
	if (row->arguments.new_program)
		buffer_addf(out, "%s -> %s", row->arguments.old_program, row->arguments.new_program);
}

static void add_former_name(struct buffer *out, const struct diff *diff, const struct diff_row *row)
{
	(void)diff;
	if (row->change != DIFF_RENAMED)
		return;
	buffer_add(out, map_key(row->old_step));
	buffer_add_string(out, row->is_folded ? " and others" : "");
}

static void add_line(struct buffer *out, const struct diff *diff, const struct diff_row *row)
{
	if (!row->line.file || !diff_row_stands_out(diff, row))
		return;
	const struct exec *root = diff_run_exec(row->line_is_old ? diff->old : diff->new, 0);
	struct script_frame frame = script_line_frame(&row->line);
	launch_script_frame_add(out, &frame, exec_context(root)->cwd);
	buffer_add_string(out, row->line_is_old && row->new_step ? " (old run)" : "");
}

static const struct detail details[] = {{"was probably", add_former_name},
                                        {"arguments", add_arguments},
                                        {"program", add_program},
                                        {"started at", add_line}};

static void add_times(struct table *table, const struct diff_row *row, int64_t old_ns, int64_t new_ns,
                      bool shows_both)
{
	if (row->kind == STEP_PIPELINE || (!row->old.of[METRIC_COUNT] && !row->new.of[METRIC_COUNT]))
		table_add(table, STYLE_PLAIN, SLICE(""));
	else if ((old_ns == UNKNOWN || !row->old.of[METRIC_COUNT]) &&
	         (new_ns == UNKNOWN || !row->new.of[METRIC_COUNT]))
		table_add_duration(table, STYLE_FAINT, UNKNOWN);
	else if (shows_both)
		table_addf(table, STYLE_PLAIN, "%s -> %s", duration_format(old_ns).text, duration_format(new_ns).text);
	else
		table_addf(
		    table, STYLE_PLAIN, "%s",
		    old_ns == UNKNOWN || new_ns == UNKNOWN ? "?" : format_change(MAX(new_ns, 0) - MAX(old_ns, 0)).text);
}

static void add_name(struct buffer *out, const struct diff_row *row)
{
	buffer_add(out, row->label);
	if (row->change != DIFF_KEPT)
		buffer_addf(out, "  [%s]", diff_change_name(row->change));
}

static void add_cells(struct table *table, const struct diff *diff, const struct diff_row *row, bool shows_both)
{
	int64_t change = diff_row_change_ns(row);
	bool is_notable = row->kind != STEP_OTHER && diff_row_stands_out(diff, row);
	table_addf(table,
	           !is_notable  ? STYLE_PLAIN
	           : change > 0 ? STYLE_BAD
	                        : STYLE_GOOD,
	           "%s", format_change(change).text);
	table_addf(table, STYLE_PLAIN, "%s -> %s", duration_format(row->old.path_ns).text,
	           duration_format(row->new.path_ns).text);
	add_times(table, row, row->old.of[METRIC_SELF], row->new.of[METRIC_SELF], shows_both);
	add_times(table, row, row->old.of[METRIC_CPU], row->new.of[METRIC_CPU], shows_both);
	if (row->old.of[METRIC_COUNT] == row->new.of[METRIC_COUNT] || row->kind == STEP_PIPELINE)
		table_addf(table, STYLE_PLAIN, "%.0" PRId64,
		           row->kind == STEP_PIPELINE ? 0 : row->new.of[METRIC_COUNT]);
	else
		table_addf(table, STYLE_PLAIN, "%" PRId64 " -> %" PRId64, row->old.of[METRIC_COUNT],
		           row->new.of[METRIC_COUNT]);
	AUTO_BUFFER struct buffer name = {0};
	add_name(&name, row);
	table_add(table, row->kind == STEP_OTHER ? STYLE_FAINT : STYLE_PLAIN, buffer_slice(&name));
}

static const struct column columns[] = {{"CHANGE", COLUMN_NUMBER},
                                        {"WAITED", COLUMN_NUMBER},
                                        {"SELF", COLUMN_NUMBER},
                                        {"CPU", COLUMN_NUMBER},
                                        {"N", COLUMN_NUMBER},
                                        {"WHAT", COLUMN_CODE},
                                        /* Only Markdown has a column for each of `details`. */
                                        {"WAS PROBABLY", COLUMN_CODE, true},
                                        {"ARGUMENTS", COLUMN_CODE, true},
                                        {"PROGRAM", COLUMN_CODE, true},
                                        {"STARTED AT", COLUMN_CODE, true}};

static void add_headline(struct buffer *out, const struct diff *diff)
{
	const struct diff_run *old = diff->old, *new = diff->new;
	buffer_addf(out, "%s -> %s elapsed (%s", duration_format(old->total_ns).text,
	            duration_format(new->total_ns).text, format_change(new->total_ns - old->total_ns).text);
	if (old->total_ns)
		buffer_addf(out, ", %+.0f%%", 100 * ((double)new->total_ns / (double)old->total_ns - 1));
	buffer_addf(out, "), %zu -> %zu execs.", old->forest->execs.count, new->forest->execs.count);
}

static void add_parallelism(struct buffer *out, const struct diff *diff)
{
	const struct diff_run *old = diff->old, *new = diff->new;
	if (diff_parallelism_changed(diff))
		buffer_addf(out, "Parallelism %s: %.1f -> %.1f processes at work at once, on average.",
		            new->parallelism < old->parallelism ? "fell" : "rose", old->parallelism, new->parallelism);
	if (diff_run_millicores(old) != UNKNOWN && diff_run_millicores(new) != UNKNOWN &&
	    diff_run_millicores(old) != diff_run_millicores(new))
		buffer_addf(out, "%sThe cores went from %g to %g.", out->length ? " " : "",
		            (double)diff_run_millicores(old) / 1000, (double)diff_run_millicores(new) / 1000);
}

/* A guess that hides a difference must be said. */
static void add_checkouts(struct buffer *out, const struct diff *diff)
{
	const struct checkout_pair *pair = diff->checkouts.pairs.items;
	if (diff->checkouts.pairs.count && !pair->is_sure)
		buffer_addf(out, "Taken to be the two checkouts: %.*s and %.*s.", SLICE_ARGS(pair->old),
		            SLICE_ARGS(pair->new));
}

static void write_details(const struct diff *diff, const struct diff_row *row, const struct terminal *terminal,
                          int indent)
{
	AUTO_BUFFER struct buffer text = {0};
	for (const struct detail *detail = details; detail < details + COUNT_OF(details); detail++) {
		text.length = 0;
		detail->add(&text, diff, row);
		if (text.length)
			terminal_printf(terminal, detail->add == add_arguments ? STYLE_ACCENT : STYLE_FAINT, "%*s%s %s\n",
			                indent, "", detail->title, buffer_string(&text));
	}
}

static void after_row(void *context, const struct terminal *terminal, size_t row)
{
	const struct diff *diff = context;
	write_details(diff, &diff->rows.items[row], terminal, DETAIL_INDENT);
}

static void write_line(const struct terminal *terminal, enum style style,
                       void (*add)(struct buffer *, const struct diff *), const struct diff *diff)
{
	AUTO_BUFFER struct buffer text = {0};
	add(&text, diff);
	if (text.length)
		terminal_printf(terminal, style, "%s\n", buffer_string(&text));
}

static void write_others(const struct diff *diff, const struct terminal *terminal)
{
	if (!diff->others.count)
		return;
	fputc('\n', terminal->file);
	terminal_printf(terminal, STYLE_STRONG, "Also changed, within everything else:\n");
	AUTO_BUFFER struct buffer text = {0};
	VECTOR_EACH(row, &diff->others) {
		text.length = 0;
		add_name(&text, row);
		if (row->change == DIFF_KEPT && row->old.of[METRIC_COUNT] != row->new.of[METRIC_COUNT])
			buffer_addf(&text, "  %" PRId64 " -> %" PRId64 " execs", row->old.of[METRIC_COUNT],
			            row->new.of[METRIC_COUNT]);
		terminal_printf(terminal, STYLE_PLAIN, "  %s\n", buffer_string(&text));
		write_details(diff, row, terminal, 4);
	}
	if (diff->more_others)
		terminal_printf(terminal, STYLE_FAINT, "  and %zu more; -n all shows them\n", diff->more_others);
}

void diff_report_write_text(const struct diff_view *view, FILE *out)
{
	const struct diff *diff = view->diff;
	struct terminal terminal = terminal_for(out, view->color);
	write_line(&terminal, STYLE_STRONG, add_headline, diff);
	write_line(&terminal, STYLE_CAUTION, add_parallelism, diff);
	fputc('\n', out);
	CLEANUP(table_deinit) struct table table = {columns, COUNT_OF(columns) - COUNT_OF(details)};
	VECTOR_EACH(row, &diff->rows)
		add_cells(&table, diff, row, terminal.width >= WIDTH_FOR_BOTH_TIMES);
	table_write_text(&table, &terminal, &(struct table_hooks){.after_row = after_row, .context = (void *)diff});
	write_others(diff, &terminal);
	fputc('\n', out);
	write_line(&terminal, STYLE_FAINT, add_checkouts, diff);
	terminal_printf(&terminal, STYLE_FAINT, "%s\n", NOISE_REMARK);
}

static void write_markdown_table(const struct diff_view *view, const struct diff_rows *rows, FILE *out)
{
	CLEANUP(table_deinit) struct table table = {columns, COUNT_OF(columns)};
	AUTO_BUFFER struct buffer text = {0};
	VECTOR_EACH(row, rows) {
		add_cells(&table, view->diff, row, true);
		for (const struct detail *detail = details; detail < details + COUNT_OF(details); detail++) {
			text.length = 0;
			detail->add(&text, view->diff, row);
			table_add(&table, STYLE_PLAIN, buffer_slice(&text));
		}
	}
	if (view->redact)
		table_redact(&table);
	table_write_markdown(&table, out);
	fputc('\n', out);
}

static void write_paragraph(const struct diff_view *view, void (*add)(struct buffer *, const struct diff *),
                            FILE *out)
{
	AUTO_BUFFER struct buffer text = {0};
	AUTO_BUFFER struct buffer shared = {0};
	add(&text, view->diff);
	(view->redact ? redact_text : buffer_add)(&shared, buffer_slice(&text));
	text.length = 0;
	escape_markdown(&text, buffer_slice(&shared));
	if (text.length)
		fprintf(out, "%s\n\n", buffer_string(&text));
}

void diff_report_write_markdown(const struct diff_view *view, FILE *out)
{
	write_paragraph(view, add_headline, out);
	write_paragraph(view, add_parallelism, out);
	write_markdown_table(view, &view->diff->rows, out);
	if (view->diff->others.count) {
		fputs("Also changed, within everything else:\n\n", out);
		write_markdown_table(view, &view->diff->others, out);
	}
	if (view->diff->more_others)
		fprintf(out, "And %zu more.\n\n", view->diff->more_others);
	write_paragraph(view, add_checkouts, out);
	fputs(NOISE_REMARK "\n", out);
	table_write_markdown_warnings(view->warnings, view->redact, out);
}
