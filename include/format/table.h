/*
 * A table that is filled once, cell by cell,
 * and written as aligned text, Markdown or CSV. Cells are raw bytes.
 */
#pragma once
#include <stdint.h>

#include "format/document.h"

enum column_kind {
	COLUMN_NUMBER, /* aligned right, and written by this program: never escaped */
	COLUMN_WORDS,
	COLUMN_CODE, /* a name or a command from the log */
};

struct column {
	const char *title;
	enum column_kind kind;
	bool optional; /* left out of text and Markdown when all its cells are empty */
};

struct table_columns VECTOR_OF(struct column);

struct table_cell {
	size_t offset, length;
	enum style style;
};

/** Set `columns` and `column_count`, and zero the rest. */
struct table {
	const struct column *columns;
	size_t column_count;
	VECTOR(struct table_cell) cells;
	struct buffer text;
};

void table_deinit(struct table *table);
/** Adds the next cell. A row ends when it has one for each column. */
void table_add(struct table *table, enum style style, struct slice text);
void table_addf(struct table *table, enum style style, const char *format, ...) PRINTF_LIKE(3);
void table_add_duration(struct table *table, enum style style, int64_t ns);
/** The plain integer, or an empty cell for UNKNOWN. */
void table_add_measure(struct table *table, int64_t value);

/** Lets a caller draw the last column itself, now that its width is known, and add lines below a row. */
struct table_hooks {
	/** Writes at most `width` columns and no newline. */
	void (*write_last_cell)(void *context, const struct document *document, size_t row, size_t width);
	void (*after_row)(void *context, const struct document *document, size_t row);
	void *context;
};

/**
 * In text, columns that are not numbers are shortened to fit. Only text uses `hooks`. It, or either hook, may
 * be NULL.
 */
void table_write(const struct table *table, const struct document *document, const struct table_hooks *hooks);
