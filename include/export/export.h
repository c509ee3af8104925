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
};

/** Chrome's trace event format, which Perfetto reads. */
void export_perfetto(FILE *out, const struct export_source *source);
/** One page that needs no other file. Call timeline_add_blame() first. */
void export_html(FILE *out, const struct export_source *source);
/** Folded stacks, in microseconds. */
void export_folded(FILE *out, const struct forest *forest, const struct flame *flame, bool redact);
