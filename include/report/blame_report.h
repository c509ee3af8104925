/* The output of `exectime blame`. */
#pragma once
#include "format/terminal.h"
#include "tree/blame.h"
#include "tree/findings.h"

struct blame_report {
	const struct forest *forest;
	const struct blame *blame;
	const struct findings *findings;
	const struct strings *warnings; /* part of JSON and Markdown; text leaves them to standard error */
};

void blame_report_write_text(const struct blame_report *report, const struct terminal *terminal);
void blame_report_write_markdown(const struct blame_report *report, FILE *out, bool redact);
void blame_report_write_json(const struct blame_report *report, FILE *out);
