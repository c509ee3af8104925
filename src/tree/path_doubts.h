/* Sums up the guesses that the critical path was built on. */
#pragma once
#include "tree/critical_path.h"

/** Set `forest` and `path`, and `counted_from_ns` to the path's end. */
struct doubt_tally {
	const struct forest *forest;
	struct critical_path *path;
	int64_t counted_from_ns; /* no later time is counted again */
};

/** The exec that a person would name for a process: its last, unless it only wraps another. */
uint32_t path_doubts_exec_for(const struct forest *forest, uint32_t process);
/** Spans come latest first. Does nothing unless the execs exist and have different labels. */
void path_doubts_add(struct doubt_tally *tally, enum path_doubt_kind kind, uint32_t charged, uint32_t other,
                     struct span span);
/** Merges the doubts, and keeps those that are worth telling. */
void path_doubts_finish(struct doubt_tally *tally);
