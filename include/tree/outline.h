/*
 * The forest of execs as lines that a person can read:
 * similar siblings fold into one line, and so do their children.
 */
#pragma once
#include "analysis/filter.h"
#include "tree/critical_path.h"

struct outline_options {
	size_t max_siblings; /* lines below one parent, before one that sums the rest */
	bool folds;
};

struct outline_line {
	uint32_t exec, count; /* the first of the execs that the line stands for, and their number */
	uint32_t depth;
	bool is_last;      /* no later line has the same parent */
	bool is_successor; /* it continues the processes of the line before it at this depth */
	bool is_remainder; /* the siblings past the limit, which are not alike */
	bool is_shim; /* it stands for all that a shim ran before the real program, which is on the next line */
	bool has_one_label, has_one_site, is_on_path, is_selected;
	uint32_t failed_count, unfinished_count, mostly_tracer_count;
	int64_t duration_ns, self_ns; /* sums; the second may be UNKNOWN */
	int64_t longest_ns;
};

/**
 * By exec, for the caller to free:
 * whether the filter accepts it and it lies at most `max_depth` below a root.
 */
NEVER_NULL bool *outline_select(const struct forest *forest, struct filter *filter, size_t max_depth);

/**
 * Visits the lines from top to bottom: the selected execs,
 * and those that lead to them. `path` may be all zeroes.
 */
void outline_walk(const struct forest *forest, const struct critical_path *path, const bool *selected,
                  const struct outline_options *options,
                  void (*visit)(void *context, const struct outline_line *line), void *context);
