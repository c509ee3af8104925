/* --match, --exclude and --min: which execs a report is about. All zeroes lets every exec through. */
#pragma once
#include "base/buffer.h"
#include "base/regex.h"
#include "base/vector.h"
#include "model/exec.h"

struct filter {
	VECTOR(struct regex *) wanted, unwanted;
	int64_t min_ns;
	const struct exec *last; /* borrowed; if set, execs that rank after it by wall time do not pass */
	struct buffer command_line;
	bool too_hard;
};

/** An exec passes if a `wanted` pattern, and no excluding one, matches its path or its arguments joined by
 * spaces. */
MUST_CHECK struct error *filter_add_pattern(struct filter *filter, const char *pattern, bool wanted);
bool filter_accepts(struct filter *filter, const struct exec *exec);
/** Call after the last exec: fails if a pattern could not be decided, which makes the selection wrong. */
MUST_CHECK struct error *filter_check(const struct filter *filter);
void filter_deinit(struct filter *filter);
