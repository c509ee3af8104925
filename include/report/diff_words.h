/* The sentences of a diff, which the text, Markdown, JSON and the page share. Each appends raw bytes. */
#pragma once
#include "steps/diff_causes.h"

/** "+1.20s" */
struct duration_text diff_words_change(int64_t ns);
/** "57%" of the difference; empty where causes cancel out, so that such a figure would say nothing. */
struct duration_text diff_words_share(const struct diff *diff, const struct diff_cause *cause);
void diff_words_add_headline(struct buffer *out, const struct diff *diff);
void diff_words_add_cause(struct buffer *out, const struct diff_cause *cause);
/** What else a reader must know first: that a log is cut off, or that parallelism or the cores changed. */
void diff_words_add_note(struct buffer *out, const struct diff *diff);
/** "-O0 -> -O2" */
void diff_words_add_arguments(struct buffer *out, const struct argument_diff *arguments);
/** "added", "cut off" and so on; NULL for a step that both runs have in full. */
const char *diff_words_mark(const struct diff_row *row);
