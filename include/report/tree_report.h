/* The output of `exectime tree`. */
#pragma once
#include "report/launch_chain.h"
#include "tree/outline.h"

/** Lines deeper than this are indented no further, and state their depth. */
#define TREE_MAX_INDENT 16

struct tree_report {
	const struct forest *forest;
	const bool *selected; /* by exec */
	const struct summary *summary;
	const struct resolved_launches *launches; /* for JSON: those of the selected execs, resolved; or NULL */
};

void tree_report_write_text(const struct tree_report *report, const struct outline_options *options,
                            const struct critical_path *path, const struct document *document);
void tree_report_write_json(const struct tree_report *report, const struct strings *warnings, FILE *out);
