/* The parts that overview_write() chooses from. */
#pragma once
#include "format/table.h"
#include "report/overview.h"

void overview_write_json(const struct overview *overview, const struct document *document);
void overview_write_csv(const struct overview *overview, const struct document *document);
void overview_write_snapd(const struct overview *overview, const struct document *document);

void totals_report_write(const struct overview *report, const struct document *document);
void totals_report_write_json(const struct overview *report, const struct document *document);
void totals_report_write_csv(const struct overview *report, const struct document *document);
/** The largest `limit` programs, with only their self time and count. */
void totals_report_write_brief(const struct overview *report, size_t limit, const struct document *document);
/** A table of groups, how many more there are, and an empty line. Nothing if it has no rows. */
void totals_report_write_table(const struct table *table, const struct table_hooks *hooks,
                               size_t left_out_count, const struct document *document);

void sites_report_write(const struct overview *report, const struct document *document);
void sites_report_write_json(const struct overview *report, const struct document *document);
void sites_report_write_csv(const struct overview *report, const struct document *document);
