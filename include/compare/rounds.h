/*
 * Runs pair after pair until the answer is clear, and reaches the verdict.
 *
 * Pairs that run at once give CPU times to compare, but their elapsed times mean nothing. So one pair runs
 * in turns, and the gate takes everything but CPU time from that.
 */
#pragma once
#include "compare/sides.h"
#include "gate/judge.h"
#include "gate/paired.h"

#define ROUNDS_MAX_PAIRS 10
#define ROUNDS_PAIRS_IN_TURNS 5
/** The line of a budget that holds for pairs at once, before the user's own. */
#define ROUNDS_DEFAULT_THRESHOLD "threshold slower 5% 10ms"

struct rounds_request {
	size_t pairs; /* 0 stops as soon as the answer is clear */
	bool in_turns;
	bool starts_afresh; /* something undoes the command's work before each run */
	struct budget *budget;
	struct judge_options judge;

	/** Adds a recorded log to `set`. `holds_limits` counts it in the budget. */
	struct error *(*read_log)(void *context, enum side_index side, const char *path, bool holds_limits,
	                          struct run_set *set);
	void (*tell_progress)(void *context, const char *message);
	void *context;
};

/** All zeroes is an empty one. */
struct rounds {
	struct run_set at_once[SIDES], in_turns[SIDES];
	struct paired_result paired;
	struct verdict verdict;
};

MUST_CHECK struct error *rounds_run(const struct rounds_request *request, struct sides *sides,
                                    struct rounds *rounds, struct strings *warnings);
void rounds_deinit(struct rounds *rounds);
