/* A diff for people: text and Markdown. */
#include "report/diff_report.h"

#include <inttypes.h>

#include "format/table.h"
#include "report/diff_words.h"
#include "report/launch_chain.h"

#define DETAIL_INDENT 10
/* A narrower terminal gets the change in self and CPU time, and not both values. */
#define WIDTH_FOR_BOTH_TIMES 100
#define NOISE_REMARK "One run a side cannot tell small changes from noise; `exectime compare` can."

struct detail {
	const char *title;
	void (*add)(struct buffer *out, const struct diff *diff, const struct diff_row *row);
};

static void add_arguments(struct buffer *out, const struct diff *diff, const struct diff_row *row)
{
	(void)diff;
	diff_words_add_arguments(out, &row->arguments);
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
	if (!row->line.file || !(diff_row_trend(diff, row) || diff_row_differs_beyond_time(row)))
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
		table_addf(table, STYLE_PLAIN, "%s",
		           old_ns == UNKNOWN || new_ns == UNKNOWN
		               ? "?"
		               : diff_words_change(MAX(new_ns, 0) - MAX(old_ns, 0)).text);
}

static void add_name(struct buffer *out, const struct diff_row *row)
{
	buffer_add(out, row->label);
	if (diff_words_mark(row))
		buffer_addf(out, "  [%s]", diff_words_mark(row));
}

static enum style style_of(int64_t change_ns)
{
	return change_ns > 0 ? STYLE_BAD : change_ns < 0 ? STYLE_GOOD : STYLE_PLAIN;
}

static void add_cells(struct table *table, const struct diff *diff, const struct diff_row *row, bool shows_both)
{
	int64_t change = diff_row_change_ns(row);
	/* A step that got slower may still have left the critical path. */
	bool is_notable = diff_row_trend(diff, row) == COMPARE(change, 0);
	table_addf(table, is_notable ? style_of(change) : STYLE_PLAIN, "%s", diff_words_change(change).text);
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

/* This guess may hide a difference, so the report states it. */
static void add_checkouts(struct buffer *out, const struct diff *diff)
{
	const struct checkout_pair *pair = diff->checkouts.pairs.items;
	if (diff->checkouts.pairs.count && !pair->is_sure)
		buffer_addf(out, "Taken to be the two checkouts: %.*s and %.*s.", SLICE_ARGS(pair->old),
		            SLICE_ARGS(pair->new));
}

static void write_details(const struct diff *diff, const struct diff_row *row, const struct document *document,
                          int indent)
{
	AUTO_BUFFER struct buffer text = {0};
	for (const struct detail *detail = details; detail < details + COUNT_OF(details); detail++) {
		text.length = 0;
		detail->add(&text, diff, row);
		if (text.length)
			document_printf(document, detail->add == add_arguments ? STYLE_ACCENT : STYLE_FAINT, "%*s%s %s\n",
			                indent, "", detail->title, buffer_string(&text));
	}
}

static void after_row(void *context, const struct document *document, size_t row)
{
	const struct diff *diff = context;
	write_details(diff, &diff->rows.items[row], document, DETAIL_INDENT);
}

static void write_table(const struct diff *diff, const struct diff_rows *rows, const struct document *document)
{
	size_t detail_count = document->format == FORMAT_MARKDOWN ? COUNT_OF(details) : 0;
	CLEANUP(table_deinit) struct table table = {columns, COUNT_OF(columns) - COUNT_OF(details) + detail_count};
	AUTO_BUFFER struct buffer text = {0};
	VECTOR_EACH(row, rows) {
		add_cells(&table, diff, row, document->width >= WIDTH_FOR_BOTH_TIMES);
		for (size_t i = 0; i < detail_count; i++) {
			text.length = 0;
			details[i].add(&text, diff, row);
			table_add(&table, STYLE_PLAIN, buffer_slice(&text));
		}
	}
	table_write(&table, document, &(struct table_hooks){.after_row = after_row, .context = (void *)diff});
	fputc('\n', document->file);
}

static void write_paragraph(const struct document *document, enum style style,
                            void (*add)(struct buffer *, const struct diff *), const struct diff *diff)
{
	AUTO_BUFFER struct buffer text = {0};
	AUTO_BUFFER struct buffer escaped = {0};
	add(&text, diff);
	if (document->format == FORMAT_MARKDOWN) {
		escape_markdown(&escaped, buffer_slice(&text));
		document_write_paragraph(document, style, 0, &escaped);
	} else if (text.length) {
		document_printf(document, style, "%s\n", buffer_string(&text));
	}
}

/* Markdown has them in a table, and text on lines that are never shortened. */
static void write_causes(const struct diff *diff, const struct document *document)
{
	static const struct column titles[] = {{"CHANGE"}, {"SHARE"}, {"CAUSE", COLUMN_CODE}};
	CLEANUP(table_deinit) struct table table = {titles, COUNT_OF(titles)};
	VECTOR_EACH(cause, &diff->causes) {
		AUTO_BUFFER struct buffer text = {0};
		diff_words_add_cause(&text, cause);
		struct duration_text change = diff_words_change(cause->ns), share = diff_words_share(diff, cause);
		if (document->format == FORMAT_TEXT) {
			document_printf(document, style_of(cause->ns), "%8s", change.text);
			document_printf(document, STYLE_PLAIN, " %5s  %s\n", share.text, buffer_string(&text));
			continue;
		}
		table_addf(&table, STYLE_PLAIN, "%s", change.text);
		table_addf(&table, STYLE_PLAIN, "%s", share.text);
		table_add(&table, STYLE_PLAIN, buffer_slice(&text));
	}
	if (table.cells.count) {
		table_write(&table, document, NULL);
		fputc('\n', document->file);
	}
}

static void write_others(const struct diff *diff, const struct document *document)
{
	if (!diff->others.count)
		return;
	document_printf(document, STYLE_STRONG, "Also changed, within everything else:\n");
	AUTO_BUFFER struct buffer text = {0};
	VECTOR_EACH(row, &diff->others) {
		text.length = 0;
		add_name(&text, row);
		if (row->change == DIFF_KEPT && row->old.of[METRIC_COUNT] != row->new.of[METRIC_COUNT])
			buffer_addf(&text, "  %" PRId64 " -> %" PRId64 " execs", row->old.of[METRIC_COUNT],
			            row->new.of[METRIC_COUNT]);
		document_printf(document, STYLE_PLAIN, "  %s\n", buffer_string(&text));
		write_details(diff, row, document, 4);
	}
	if (diff->more_others)
		document_printf(document, STYLE_FAINT, "  and %zu more; -n all shows them\n", diff->more_others);
	fputc('\n', document->file);
}

static void write_markdown_others(const struct diff *diff, const struct document *document)
{
	if (diff->others.count) {
		fputs("Also changed, within everything else:\n\n", document->file);
		write_table(diff, &diff->others, document);
	}
	if (diff->more_others)
		fprintf(document->file, "And %zu more.\n\n", diff->more_others);
}

void diff_report_write(const struct diff *diff, const struct strings *warnings, const struct document *document)
{
	bool is_text = document->format == FORMAT_TEXT;
	write_paragraph(document, STYLE_STRONG, diff_words_add_headline, diff);
	write_causes(diff, document);
	write_paragraph(document, STYLE_CAUTION, diff_words_add_note, diff);
	fputs(is_text ? "\n" : "", document->file);
	write_table(diff, &diff->rows, document);
	(is_text ? write_others : write_markdown_others)(diff, document);
	write_paragraph(document, STYLE_FAINT, add_checkouts, diff);
	document_printf(document, STYLE_FAINT, NOISE_REMARK "\n");
	document_write_warnings(document, warnings);
}
