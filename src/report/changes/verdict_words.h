/*
 * The wording that the verdict's formats share.
 * Each function replaces the contents of `out` and returns them.
 */
#pragma once
#include "report/verdict_report.h"

/** "sed 20 -> 120 execs; started at test.sh:4; under ci.sh > test.sh" */
struct slice verdict_message(const struct verdict_view *view, const struct gate_finding *finding,
                             struct buffer *out);
/** "test.sh:4 in main", or empty. */
const char *verdict_describe_line(const struct verdict_view *view, const struct gate_finding *finding,
                                  struct buffer *out);
/** A script's path within the workspace; empty if it lies outside. It borrows from the finding. */
struct slice verdict_workspace_file(const struct verdict_view *view, const struct gate_finding *finding);
/** "2 regressions (5 old runs, 5 new); total 1.89s -> 3.79s" */
struct slice verdict_headline(const struct verdict_view *view, struct buffer *out);
/** The value of "started_at", which a diff has too. */
json_t *verdict_line_json(const struct script_line *line);
