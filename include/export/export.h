/* A whole run, for other viewers. Each writer streams, and docs/export.md describes what it writes. */
#pragma once
#include <stdio.h>

#include "report/launch_chain.h"
#include "tree/flame.h"
#include "tree/timeline.h"

/** A timeline, and how to show it. */
struct export_source {
	const struct timeline *timeline;
	const struct strings *warnings;
	enum stack_detail stack_detail;
	bool redact;
	size_t threads; /* the most to use */
};

/** Chrome's trace event format, which Perfetto reads. */
void export_perfetto(FILE *out, const struct export_source *source);
/** One page that needs no other file. Call timeline_add_analyses() first. */
void export_html(FILE *out, const struct export_source *source);
/** Folded stacks, in microseconds. */
void export_folded(FILE *out, const struct forest *forest, const struct flame *flame, bool redact);

/** A step in one of two runs. */
struct export_step {
	struct slice label; /* raw bytes, as blame's rows have it */
	int64_t count;      /* 0 if this run lacks the step */
	int64_t path_ns;
	int64_t self_ns, cpu_ns; /* or UNKNOWN */
};

struct export_change {
	struct export_step old, new;
	const char *change; /* "added", "removed", "renamed" or "kept" */
	bool stands_out;    /* the page picks it out on the timelines */
	/* Either may be NULL. A secret can be told only among its neighbours, so the caller masks these. */
	const struct strings *arguments_added, *arguments_removed;
};

struct export_diff {
	const struct forest *old_forest, *new_forest;
	const struct summary *old_summary, *new_summary;
	struct slice old_name, new_name; /* of the logs */
	const struct strings *warnings;
	const struct export_change *changes; /* of every step, the largest first */
	size_t change_count;
	bool redact;
};

/** The page of export_html(), with both runs on one time scale. */
void export_html_diff(FILE *out, const struct export_diff *diff);
