/*
 * The critical path: for each moment of the root's lifetime, the one thing that the run was waiting for.
 * It follows the waits that the log shows, and else goes by timing; docs/critical-path.md has the rules.
 */
#pragma once
#include "tree/forest.h"

/* What a segment's `pipeline` holds when it is not an index. */
#define PATH_NO_PIPELINE UINT32_MAX
#define PATH_BETWEEN_ROOTS (UINT32_MAX - 1) /* no root was alive */

/** It lasts until the next one starts: see critical_path_span(). None is empty. */
struct path_segment {
	int64_t start_ns;
	uint32_t exec;     /* of a pipeline, its last stage to end; FOREST_NONE if the log does not show one */
	uint32_t pipeline; /* an index if the time is charged to a whole pipeline rather than to `exec` */
};

/** Consecutive siblings that formed a pipeline, where the log does not show which stage was slow. */
struct path_pipeline {
	uint32_t first_process, stage_count;
};

/** A part of a segment in which the path was in a fork that its exec owns, such as a subshell. */
struct path_fork {
	struct span span;
	uint32_t process;
};

/** A time for which the path followed a recorded wait to another process, or for which a deadlock lasted. */
struct path_wait {
	struct span span;
	uint32_t waiter, peer; /* processes */
	enum wait_kind kind;
};

enum path_doubt_kind {
	DOUBT_PARENT_WAITED, /* `charged` may only have waited for its child `other` */
	DOUBT_PARENT_WORKED, /* `charged` may have run in the background of its parent `other` */
	DOUBT_INPUT,         /* `charged` may only have waited for the output of its sibling `other` */
};

/** Time that went to one exec on a guess. It sums the guesses between the same two labels. */
struct path_doubt {
	enum path_doubt_kind kind;
	uint32_t charged, other; /* the execs of the largest such guess; never FOREST_NONE */
	int64_t ns;
};

struct critical_path {
	VECTOR(struct path_segment) segments; /* in order; they cover the forest's start_ns to end_ns exactly */
	VECTOR(struct path_pipeline) pipelines;
	VECTOR(struct path_fork) forks;   /* in order; the brief ones are left out */
	VECTOR(struct path_wait) waits;   /* in order of start */
	VECTOR(struct path_doubt) doubts; /* largest first; empty unless they are a large share of the run */
	int64_t doubtful_ns;              /* the sum of all guesses, also of those too small to be listed */
	int64_t end_ns;
	/* By exec. */
	int64_t *charged_ns; /* its segments, without those of pipelines */
	bool *passes;        /* the path runs through it: it is charged, or a stage, or an ancestor of such */
};

void critical_path_init(struct critical_path *path, const struct forest *forest);
/** Safe on all zeroes. */
void critical_path_deinit(struct critical_path *path);

static inline struct span critical_path_span(const struct critical_path *path, size_t segment)
{
	bool is_last = segment + 1 == path->segments.count;
	return (struct span){path->segments.items[segment].start_ns,
	                     is_last ? path->end_ns : path->segments.items[segment + 1].start_ns};
}

/**
 * Whether the log has what the path is inferred from. If not, the path still adds up but says little: several
 * processes ran and no line shows who forked them.
 */
bool critical_path_is_possible(const struct forest *forest, const struct summary *summary);
