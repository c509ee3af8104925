/* What the destination of a text report can show: its width, colour and character set. */
#pragma once
#include <stdio.h>

#include "base/buffer.h"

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

struct terminal {
	FILE *file;
	size_t width; /* the window's, or COLUMNS, or for a file or pipe one that suits a bug report */
	bool color;
};

struct terminal terminal_for(FILE *file, enum color_choice choice);
/** Whether the locale's character set is UTF-8. If not, reports are ASCII. */
bool terminal_is_utf8(void);
/** Marks where text was left out. */
const char *terminal_ellipsis(void);

/* These take text that escape_terminal() has made safe. */
void terminal_write(const struct terminal *terminal, enum style style, struct slice text);
size_t terminal_text_width(struct slice text);
/** The longest start, or end, of `text` that is at most `width` columns wide. */
struct slice terminal_text_head(struct slice text, size_t width);
struct slice terminal_text_tail(struct slice text, size_t width);
/** Appends `text`, with its middle left out if it is wider than `width`. */
void terminal_add_fitted(struct buffer *out, struct slice text, size_t width);

/** Escapes the result, so the arguments may come from a log. A newline that ends `format` is kept. */
void terminal_printf(const struct terminal *terminal, enum style style, const char *format, ...) PRINTF_LIKE(3);
/** Writes escaped `text` in lines that fit, of which the first is indented already, and empties it. */
void terminal_write_wrapped(const struct terminal *terminal, enum style style, int indent, struct buffer *text);
