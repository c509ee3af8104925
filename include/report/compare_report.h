/* What `compare` adds to the gate's verdict: each large step's change in CPU time, with its interval. */
#pragma once
#include "gate/paired.h"
#include "report/verdict_report.h"

struct compare_view {
	const struct paired_result *paired;
	const struct verdict *verdict; /* its runs are those that were made in turns */
	bool in_turns;                 /* all pairs were */
	size_t limit;                  /* of rows in text and Markdown */
};

/** `extra` points into the rest, so this must not be moved. */
struct compare_report {
	struct verdict_extra extra;
	struct table table;
	struct buffer basis, title;
};

void compare_report_init(struct compare_report *report, const struct compare_view *view);
void compare_report_deinit(struct compare_report *report);
