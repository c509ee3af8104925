/* Sums up the guesses that the critical path was built on. */
#pragma once
#include "../wait_index.h"
#include "tree/critical_path.h"

/** Set `forest`, `path` and `evidence`, and `counted_from_ns` to the path's end. */
struct doubt_tally {
	const struct forest *forest;
	struct critical_path *path;
	const struct wait_index *evidence;
	int64_t counted_from_ns; /* no later time is counted again */
};

/** The exec that a person would name for a process: its last, unless it only wraps another. */
uint32_t path_doubts_exec_for(const struct forest *forest, uint32_t process);
/** Spans come latest first. Does nothing unless the execs exist and have different labels. */
void path_doubts_add(struct doubt_tally *tally, enum path_doubt_kind kind, uint32_t charged, uint32_t other,
                     struct span span);
/**
 * `process` has been charged for `span`. If that is long and ended just when a descendant did, it may have
 * been reading from that one. A reader can even go on before the writer is dead.
 */
void path_doubts_add_descendant(struct doubt_tally *tally, uint32_t process, struct span span);
/** Merges the doubts, and keeps those that are large enough to report. */
void path_doubts_finish(struct doubt_tally *tally);
