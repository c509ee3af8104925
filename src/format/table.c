#include "format/table.h"

#include "base/duration.h"

#define GAP 2
#define MIN_TEXT_WIDTH 10

void table_deinit(struct table *table)
{
	VECTOR_FREE(&table->cells);
	buffer_deinit(&table->text);
}

void table_add(struct table *table, enum style style, struct slice text)
{
	VECTOR_PUSH(&table->cells, {table->text.length, text.length, style});
	buffer_add(&table->text, text);
}

void table_addf(struct table *table, enum style style, const char *format, ...)
{
	va_list arguments;
	va_start(arguments, format);
	AUTO_FREE char *text = xvasprintf(format, arguments);
	va_end(arguments);
	table_add(table, style, slice_from_string(text));
}

void table_add_duration(struct table *table, enum style style, int64_t ns)
{
	table_add(table, style, slice_from_string(duration_format(ns).text));
}

void table_add_measure(struct table *table, int64_t value)
{
	if (value == UNKNOWN)
		table_add(table, STYLE_PLAIN, SLICE(""));
	else
		table_addf(table, STYLE_PLAIN, "%lld", (long long)value);
}

/* Line 0 is the titles, and line N is row N - 1. */
static size_t line_count(const struct table *table)
{
	return 1 + table->cells.count / table->column_count;
}

static const struct table_cell *cell_at(const struct table *table, size_t line, size_t column)
{
	return &table->cells.items[(line - 1) * table->column_count + column];
}

static struct slice text_at(const struct table *table, size_t line, size_t column)
{
	if (line == 0)
		return slice_from_string(table->columns[column].title);
	const struct table_cell *cell = cell_at(table, line, column);
	return (struct slice){buffer_slice(&table->text).data + cell->offset, cell->length};
}

/* For the caller to free. */
static bool *find_shown_columns(const struct table *table)
{
	bool *shown = xcalloc(table->column_count, sizeof(*shown));
	for (size_t column = 0; column < table->column_count; column++) {
		shown[column] = !table->columns[column].optional;
		for (size_t line = 1; !shown[column] && line < line_count(table); line++)
			shown[column] = text_at(table, line, column).length;
	}
	return shown;
}

/* For the caller to free. A column that is not shown has width 0. */
static size_t *measure(const struct table *table, size_t available, bool last_takes_the_rest)
{
	AUTO_FREE bool *shown = find_shown_columns(table);
	AUTO_BUFFER struct buffer scratch = {0};
	size_t *widths = xcalloc(table->column_count, sizeof(*widths)), total = 0;
	for (size_t column = 0; column < table->column_count; column++) {
		for (size_t line = 0; shown[column] && line < line_count(table); line++) {
			scratch.length = 0;
			escape_terminal(&scratch, text_at(table, line, column));
			size_t width = terminal_text_width(buffer_slice(&scratch));
			widths[column] = MAX(widths[column], MIN(width, available));
		}
		if (last_takes_the_rest && column + 1 == table->column_count)
			widths[column] = available;
		total += widths[column] ? widths[column] + (total ? GAP : 0) : 0;
	}

	for (; total > available; total--) {
		size_t *widest = NULL;
		for (size_t column = 0; column < table->column_count; column++)
			if (table->columns[column].kind != COLUMN_NUMBER && (!widest || widths[column] > *widest))
				widest = &widths[column];
		if (!widest || *widest <= MIN_TEXT_WIDTH)
			break;
		--*widest;
	}
	return widths;
}

static void write_text_line(const struct table *table, const struct document *document, const size_t *widths,
                            size_t line, const struct table_hooks *hooks)
{
	AUTO_BUFFER struct buffer fitted = {0};
	size_t owed = 0; /* spaces are written only once something follows them */
	for (size_t column = 0; column < table->column_count; column++) {
		if (!widths[column])
			continue;
		if (line > 0 && column + 1 == table->column_count && hooks->write_last_cell) {
			fprintf(document->file, "%*s", (int)owed, "");
			hooks->write_last_cell(hooks->context, document, line - 1, widths[column]);
			break;
		}
		fitted.length = 0;
		terminal_add_fitted(&fitted, text_at(table, line, column), widths[column], CUT_MIDDLE);
		size_t slack = widths[column] - terminal_text_width(buffer_slice(&fitted));
		size_t before = table->columns[column].kind == COLUMN_NUMBER ? slack : 0;
		owed += before;
		if (fitted.length) {
			fprintf(document->file, "%*s", (int)owed, "");
			document_write(document, line ? cell_at(table, line, column)->style : STYLE_FAINT,
			               buffer_slice(&fitted));
			owed = 0;
		}
		owed += slack - before + GAP;
	}
	fputc('\n', document->file);
}

static void write_text(const struct table *table, const struct document *document,
                       const struct table_hooks *hooks)
{
	AUTO_FREE size_t *widths = measure(table, MIN(document->width, 1U << 20), hooks->write_last_cell);
	for (size_t line = 0; line < line_count(table); line++) {
		write_text_line(table, document, widths, line, hooks);
		if (line > 0 && hooks->after_row)
			hooks->after_row(hooks->context, document, line - 1);
	}
}

static void write_markdown(const struct table *table, FILE *out)
{
	AUTO_FREE bool *shown = find_shown_columns(table);
	AUTO_BUFFER struct buffer text = {0};
	for (size_t line = 0; line < line_count(table); line++) {
		text.length = 0;
		for (size_t column = 0; column < table->column_count; column++) {
			if (!shown[column])
				continue;
			enum column_kind kind = line ? table->columns[column].kind : COLUMN_NUMBER;
			buffer_add_string(&text, "| ");
			(kind == COLUMN_NUMBER ? buffer_add
			 : kind == COLUMN_CODE ? escape_markdown_cell
			                       : escape_markdown)(&text, text_at(table, line, column));
			buffer_add_char(&text, ' ');
		}
		fprintf(out, "%s|\n", buffer_string(&text));
		for (size_t column = 0; line == 0 && column < table->column_count; column++)
			if (shown[column])
				fputs(table->columns[column].kind == COLUMN_NUMBER ? "|---:" : "|---", out);
		if (line == 0)
			fputs("|\n", out);
	}
}

static void write_csv(const struct table *table, FILE *out)
{
	AUTO_BUFFER struct buffer text = {0};
	for (size_t line = 0; line < line_count(table); line++) {
		text.length = 0;
		for (size_t column = 0; column < table->column_count; column++) {
			if (column)
				buffer_add_char(&text, ',');
			(table->columns[column].kind == COLUMN_NUMBER ? buffer_add
			                                              : escape_csv)(&text, text_at(table, line, column));
		}
		fprintf(out, "%s\n", buffer_string(&text));
	}
}

void table_write(const struct table *table, const struct document *document, const struct table_hooks *hooks)
{
	if (document->format == FORMAT_CSV)
		write_csv(table, document->file);
	else if (document->format == FORMAT_MARKDOWN)
		write_markdown(table, document->file);
	else
		write_text(table, document, hooks ? hooks : &(struct table_hooks){0});
}
