/* The output of `exectime blame`. */
#pragma once
#include "analysis/blame.h"
#include "analysis/findings.h"
#include "report/terminal.h"

struct blame_report {
	const struct forest *forest;
	const struct blame *blame;
	const struct findings *findings;
	const struct strings *warnings; /* part of JSON and Markdown; text leaves them to standard error */
};

void blame_report_write_text(const struct blame_report *report, const struct terminal *terminal);
void blame_report_write_markdown(const struct blame_report *report, FILE *out, bool redact);
void blame_report_write_json(const struct blame_report *report, FILE *out);
