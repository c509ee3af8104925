/*
 * How much of an exec's time its children cover: the union of their spans, in bounded memory.
 *
 * The edges of the spans arrive roughly in order of time. Once there are many, the oldest are folded into a
 * sum. If an edge then arrives for a time that was folded, the answer is UNKNOWN rather than a guess.
 */
#pragma once
#include "model/exec.h"

enum edge {
	EDGE_START,
	EDGE_END,
};

/** No edge before `horizon_ns` is expected any more. */
void self_time_add(struct exec *exec, enum edge edge, int64_t time_ns, int64_t horizon_ns);
/** Frees the edges, and returns the part of the exec's duration that they leave uncovered. */
int64_t self_time_finish(struct exec *exec);
