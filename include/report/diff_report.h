/* The difference between two runs as text, Markdown, JSON or CSV. docs/diff.md shows them. */
#pragma once
#include "format/terminal.h"
#include "steps/diff.h"

struct diff_view {
	const struct diff *diff;
	const struct strings *warnings; /* text and CSV leave them to standard error */
	enum color_choice color;
};

void diff_report_write_text(const struct diff_view *view, FILE *out);
void diff_report_write_markdown(const struct diff_view *view, FILE *out);
void diff_report_write_json(const struct diff_view *view, FILE *out);
void diff_report_write_csv(const struct diff_view *view, FILE *out);
