/* The gate's verdict in each of its formats. docs/gate.md shows them. */
#pragma once
#include "format/terminal.h"
#include "gate/verdict.h"

struct verdict_view {
	const struct verdict *verdict;
	const struct strings *warnings; /* about the logs and the budget; text leaves them to standard error */
	size_t limit;                   /* of findings in each section of text and Markdown */
	enum color_choice color;
	bool redact; /* in the formats that get published: Markdown, JUnit and annotations */
};

void verdict_report_write_text(const struct verdict_view *view, FILE *out);
void verdict_report_write_json(const struct verdict_view *view, FILE *out);
void verdict_report_write_markdown(const struct verdict_view *view, FILE *out);
void verdict_report_write_junit(const struct verdict_view *view, FILE *out);
/** GitHub Actions' workflow commands. */
void verdict_report_write_github(const struct verdict_view *view, FILE *out);
