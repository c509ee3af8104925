/*
 * The wording that the verdict's formats share.
 * Each function replaces the contents of `out` and returns them.
 */
#pragma once
#include "report/verdict_report.h"

/** "under ci.sh > test.sh: sed 20 -> 120 execs" */
struct slice verdict_message(const struct gate_finding *finding, bool redact, struct buffer *out);
/** "2 regressions (5 old runs, 5 new); total 1.89s -> 3.79s" */
struct slice verdict_headline(const struct verdict_view *view, struct buffer *out);
struct slice verdict_shareable(const char *text, bool redact, struct buffer *out);
