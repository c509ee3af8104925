/* Turns simulations into estimates with a range, which is as wide as the recording's gaps require. */
#pragma once
#include "simulation.h"
#include "tree/prediction.h"

/** The machine and the speeds that one estimate is for. */
struct what_if {
	uint32_t jobs;        /* 0 for those of the recording */
	int64_t millicores;   /* UNKNOWN for as many as can be used */
	const float *factors; /* as in struct scenario */
};

struct estimator {
	struct plan plan;
	struct simulation *simulation;
	struct prediction *basis;
	bool *takes_jobs;       /* by pool: whether another number of jobs applies to it */
	uint32_t *limits;       /* by pool */
	double margin;          /* the share by which any estimate may be off */
	double computing_share; /* of the time of all the tasks */
	int64_t unknown_runner_ns;
};

/** Fills in `replay_ns` and what the prediction rests on. `replay_ns` is UNKNOWN if the log is damaged. */
void estimator_init(struct estimator *estimator, const struct forest *forest, const struct log_facts *log,
                    struct prediction *basis);
void estimator_deinit(struct estimator *estimator);

int64_t estimator_simulate(struct estimator *estimator, struct what_if what_if, enum ordering ordering);
struct estimate estimator_estimate(struct estimator *estimator, struct what_if what_if);

/** Reads the chain that decided the latest simulation. */
void chain_find(const struct estimator *estimator, struct prediction *prediction);
/** Finds up to `count` steps whose removal would save most. */
void savings_find(struct estimator *estimator, struct what_if what_if, size_t count,
                  struct prediction *prediction);
