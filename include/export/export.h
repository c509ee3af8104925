/* A whole run, for other viewers. Each writer streams, and docs/export.md describes what it writes. */
#pragma once
#include <stdio.h>

#include "report/launch_chain.h"
#include "tree/blame.h"
#include "tree/flame.h"
#include "tree/lanes.h"

struct timeline {
	const struct summary *summary;
	const struct strings *warnings;
	const struct forest *forest;
	const struct critical_path *path; /* NULL where the log gives no ground for one */
	const struct lanes *lanes;
	struct resolved_launches *launches; /* NULL without stacks */
	enum stack_detail stack_detail;
	bool redact;
};

/** Resolves the stacks of the execs that are shown, if there are any. Call it before writing. */
void export_resolve_stacks(const struct timeline *timeline, struct strings *warnings);

/** Chrome's trace event format, which Perfetto reads. */
void export_perfetto(FILE *out, const struct timeline *timeline);
/** One page that needs no other file. `blame` is condensed, or empty if there is no critical path. */
void export_html(FILE *out, const struct timeline *timeline, const struct blame *blame);
/** Folded stacks, in microseconds. */
void export_folded(FILE *out, const struct forest *forest, const struct flame *flame, bool redact);
