/* How much room text takes in a terminal, and how to shorten it. */
#pragma once
#include <stdio.h>

#include "base/buffer.h"

/** Whether the locale's character set is UTF-8. If not, reports are ASCII. */
bool terminal_is_utf8(void);
/** Marks where text was left out. */
const char *terminal_ellipsis(void);

/* These take text that escape_terminal() has made safe. */
size_t terminal_text_width(struct slice text);
/** The longest start, or end, of `text` that is at most `width` columns wide. */
struct slice terminal_text_head(struct slice text, size_t width);
struct slice terminal_text_tail(struct slice text, size_t width);

enum text_cut {
	CUT_START,
	CUT_MIDDLE,
	CUT_END,
};

/** Appends raw `text`, escaped. If it is wider than `width`, an ellipsis replaces the part that `cut` names. */
void terminal_add_fitted(struct buffer *out, struct slice text, size_t width, enum text_cut cut);
