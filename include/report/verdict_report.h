/* The gate's verdict in each of its formats. docs/gate.md shows them. */
#pragma once
#include "format/json.h"
#include "format/table.h"
#include "gate/verdict.h"

/** What a command that makes its own measurements adds to the verdict. All of it is borrowed. */
struct verdict_extra {
	const char *basis; /* stands in the headline for the numbers of runs and their totals */
	const char *title;
	const struct table *table; /* left out if it has no cells */
	json_t *members;           /* more keys for the head of the JSON */
};

struct verdict_view {
	const struct verdict *verdict;
	const struct strings *warnings;    /* about the logs and the budget; text leaves them to standard error */
	size_t limit;                      /* of findings in each section of text and Markdown */
	const struct verdict_extra *extra; /* or NULL */
	const char *workspace;             /* the folder that scripts are named from, or NULL */
};

void verdict_report_write(const struct verdict_view *view, const struct document *document);
void verdict_report_write_json(const struct verdict_view *view, FILE *out);
void verdict_report_write_junit(const struct verdict_view *view, FILE *out);
/** GitHub Actions' workflow commands. */
void verdict_report_write_github(const struct verdict_view *view, FILE *out);
