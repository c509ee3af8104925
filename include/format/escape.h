/* Text from a log is arbitrary bytes. Each format has one function, here or in json.h, that keeps it text. */
#pragma once
#include "base/buffer.h"

typedef void escape_function(struct buffer *out, struct slice text);

/** Control characters, and bytes that the locale cannot show, become \n, \x1b and the like. */
void escape_terminal(struct buffer *out, struct slice text);
/** One whole field: quoted where needed, and never the start of a spreadsheet formula. */
void escape_csv(struct buffer *out, struct slice text);
/** A code span in running text. */
void escape_markdown_code(struct buffer *out, struct slice text);
/** A code span in a table's cell, where a bar needs a backslash that anywhere else would show. */
void escape_markdown_cell(struct buffer *out, struct slice text);
/** Running text, with anything that could be markup, a link or a mention made literal. */
void escape_markdown(struct buffer *out, struct slice text);
/** Character data or a quoted attribute of XML or HTML. */
void escape_xml(struct buffer *out, struct slice text);
/** UTF-8 whatever the locale, with control characters and stray bytes written as in escape_terminal(). */
void escape_controls(struct buffer *out, struct slice text);
