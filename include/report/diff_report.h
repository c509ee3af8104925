/* The difference between two runs as text, Markdown, JSON or CSV. docs/diff.md shows them. */
#pragma once
#include "format/document.h"
#include "steps/diff.h"

/** Text leaves the warnings to standard error. */
void diff_report_write(const struct diff *diff, const struct strings *warnings,
                       const struct document *document);
void diff_report_write_json(const struct diff *diff, const struct strings *warnings, FILE *out);
void diff_report_write_csv(const struct diff *diff, const struct document *document);
