/*
 * A shortcut for the few spellings that make up most of a dense log, such as an exit or a plain wait under
 * -ttt. Each is matched letter by letter up to its newline, and gives just what the general readers would.
 */
#pragma once
#include "parsed_line.h"

/**
 * If `text` starts with such a line, fills in `parsed` and returns the start of the next. Else NULL. Either way
 * it may add to `strings`, which is the text of the batch.
 */
const char *usual_line_parse(struct cursor text, bool has_pid_column, struct buffer *strings,
                             struct parsed_line *parsed);
