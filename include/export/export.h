/* A whole run, for other viewers. Each writer streams, and docs/export.md describes what it writes. */
#pragma once
#include <stdio.h>

#include "report/launch_chain.h"
#include "steps/diff.h"
#include "tree/flame.h"
#include "tree/timeline.h"

/** A timeline, and how to show it. */
struct export_source {
	const struct timeline *timeline;
	const struct strings *warnings;
	enum stack_detail stack_detail;
	size_t threads; /* the most to use */
};

/** Chrome's trace event format, which Perfetto reads. */
void export_perfetto(FILE *out, const struct export_source *source);
/** One page that needs no other file. Call timeline_add_analyses() first. */
void export_html(FILE *out, const struct export_source *source);
/** Folded stacks, in microseconds. */
void export_folded(FILE *out, const struct forest *forest, const struct flame *flame);

struct export_diff {
	const struct diff *diff; /* after diff_condense() */
	const struct summary *old_summary, *new_summary;
	struct slice old_name, new_name; /* of the logs */
	const struct strings *warnings;
};

/** The page of export_html(), with both runs on one time scale. */
void export_html_diff(FILE *out, const struct export_diff *diff);
