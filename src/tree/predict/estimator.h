/* Turns simulations into estimates with a range, which is as wide as the recording's gaps require. */
#pragma once
#include "simulation.h"
#include "tree/prediction.h"

struct estimator {
	struct plan plan;
	struct simulation *simulation;
	struct prediction *basis;
	bool *takes_jobs;       /* by pool: whether another number of jobs applies to it */
	double margin;          /* the share by which any estimate may be off */
	double computing_share; /* of the time of all the tasks */
	int64_t unknown_runner_ns;
};

/** The elapsed times of one scenario under the three orderings that an estimate is made from. */
struct outcomes {
	int64_t proven_ns, likely_ns, observed_ns; /* the last is UNKNOWN if the log is damaged */
};

/** Fills in `replay_ns` and what the prediction rests on. It borrows `graph`. */
void estimator_init(struct estimator *estimator, struct job_graph *graph, const struct summary *summary,
                    struct prediction *basis);
void estimator_deinit(struct estimator *estimator);

struct outcomes estimator_simulate(const struct estimator *estimator, struct scenario scenario);
struct estimate estimator_estimate(const struct estimator *estimator, const struct scenario *scenario,
                                   struct outcomes outcomes);

/** Finds the chain that decides the length of the scenario. */
void chain_find(const struct estimator *estimator, const struct scenario *scenario,
                struct prediction *prediction);
/** Finds up to `count` steps whose removal would save most in a scenario, which has the outcomes `base`. */
void savings_find(const struct estimator *estimator, struct scenario scenario, struct outcomes base,
                  size_t count, struct prediction *prediction);
