/*
 * Runs pair after pair until the answer is clear, and reaches the verdict.
 *
 * Pairs that run at once give CPU times to compare, but their elapsed times mean nothing. So one pair runs
 * in turns, and the gate takes everything but CPU time from that.
 */
#pragma once
#include "compare/sides.h"
#include "gate/judge.h"
#include "model/model.h"

#define ROUNDS_MAX_PAIRS 10
#define ROUNDS_PAIRS_IN_TURNS 5

struct rounds_request {
	size_t pairs; /* 0 stops as soon as the answer is clear */
	bool in_turns;
	struct budget *budget;
	struct judge_options judge;

	/** Adds a recorded log to `set`. With `applies_limits`, the run counts towards the budget's limits. */
	struct error *(*add_log)(void *context, enum side_index side, const char *path, bool applies_limits,
	                         struct run_set *set);
	/** Passes a recorded log through the model. */
	struct error *(*read_log)(void *context, const char *path, struct model_consumer consumer);
	void (*report_progress)(void *context, const char *message);
	void *context;
};

/** Initialize with zeroes. */
struct rounds {
	struct run_set at_once[SIDES], in_turns[SIDES];
	struct paired_result paired;
	struct verdict verdict;
};

/** Adds the thresholds for pairs at once. Call it before the user's own rules are added. */
MUST_CHECK struct error *rounds_add_default_thresholds(struct budget *budget);
MUST_CHECK struct error *rounds_run(const struct rounds_request *request, struct sides *sides,
                                    struct rounds *rounds, struct strings *warnings);
void rounds_deinit(struct rounds *rounds);
