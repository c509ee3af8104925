/* The table of `--by program` and `--by label`, and the line that ends every report. */
#pragma once
#include "analysis/totals.h"
#include "format/table.h"
#include "model/model.h"

struct totals_report {
	const struct summary *summary;
	const struct strings *warnings;
	const struct totals *totals; /* finished */
	size_t limit;
	uint64_t selected_count;
};

void totals_report_write_text(const struct totals_report *report, const struct terminal *terminal);
void totals_report_write_markdown(const struct totals_report *report, FILE *out);
void totals_report_write_json(const struct totals_report *report, FILE *out);
void totals_report_write_csv(const struct totals_report *report, FILE *out);

/** Fills a zeroed table with the largest `limit` rows: self time, count and name. */
void totals_report_fill_brief(const struct totals *totals, const struct summary *summary, size_t limit,
                              struct table *table);
/** A table of groups that shows `shown_count` of `group_count`, and a blank line. Nothing if it has no rows. */
void totals_report_write_table(const struct table *table, const struct table_hooks *hooks, size_t shown_count,
                               size_t group_count, const struct terminal *terminal);
void totals_report_write_markdown_table(struct table *table, size_t left_out_count, FILE *out);
/** "Total time 2.85s, 121 execs, 180 failed execs", and how many of them the filter selected if not all. */
void totals_report_write_footer(const struct summary *summary, uint64_t selected_count,
                                const struct terminal *terminal);
/** The same, and the warnings, since whoever reads a pasted report does not see standard error. */
void totals_report_write_markdown_footer(const struct summary *summary, uint64_t selected_count,
                                         const struct strings *warnings, FILE *out);
