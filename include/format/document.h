/* Where a report goes and in which format. Most reports write text and Markdown with the same code. */
#pragma once
#include <stdio.h>

#include "base/vector.h"
#include "format/escape.h"
#include "format/terminal.h"

enum format {
	FORMAT_TEXT,
	FORMAT_JSON,
	FORMAT_MARKDOWN,
	FORMAT_CSV,
	FORMAT_SNAPD,
	FORMAT_JUNIT,
	FORMAT_GITHUB,
	FORMAT_PERFETTO,
	FORMAT_HTML,
	FORMAT_FOLDED,
	FORMAT_COUNT,
};

/** The values of --format, in the order of the enum. */
#define FORMAT_NAMES "text|json|markdown|csv|snapd|junit|github|perfetto|html|folded"

enum color_choice {
	COLOR_AUTO,
	COLOR_ALWAYS,
	COLOR_NEVER,
};

enum style {
	STYLE_PLAIN,
	STYLE_STRONG,
	STYLE_FAINT,
	STYLE_ACCENT,
	STYLE_GOOD,
	STYLE_CAUTION,
	STYLE_BAD,
};

struct document {
	FILE *file;
	enum format format;
	size_t width; /* for text, the window's or COLUMNS; otherwise one that suits a bug report */
	bool color;
};

struct document document_for(FILE *file, enum format format, enum color_choice choice);

/** Returns the function that makes a name from the log safe within a sentence of this document. */
static inline escape_function *document_quoter(const struct document *document)
{
	return document->format == FORMAT_MARKDOWN ? escape_markdown_code : escape_terminal;
}

/** Escapes the result for a terminal, so arguments may come from a log. A final newline in `format` is kept. */
void document_printf(const struct document *document, enum style style, const char *format, ...) PRINTF_LIKE(3);

/* These take text that is escaped already. */
void document_write(const struct document *document, enum style style, struct slice text);
/** Writes `text` as whole lines, and empties it. In text they are wrapped, and all but the first indented. */
void document_write_lines(const struct document *document, enum style style, int indent, struct buffer *text);
/** The same, with the empty line that ends a paragraph in Markdown. */
void document_write_paragraph(const struct document *document, enum style style, int indent,
                              struct buffer *text);
/** Starts an item of a list with `time`, which may be empty. In text it is aligned right in `width` columns. */
void document_begin_item(const struct document *document, enum style style, bool is_nested, int width,
                         const char *time);

/** Only Markdown includes the warnings, since whoever reads a pasted report does not see standard error. */
void document_write_warnings(const struct document *document, const struct strings *warnings);
