/* Plays a plan with other numbers of jobs and cores. Runners start ready jobs in the order that was recorded.
 */
#pragma once
#include "plan.h"

struct scenario {
	enum ordering ordering;
	int64_t millicores;    /* UNKNOWN for as many as can be used */
	uint32_t jobs;         /* the limit of the chosen pools; 0 leaves each as it was recorded */
	const bool *is_chosen; /* by pool */
	const float *factors;  /* by exec: what its time is multiplied by; NULL for 1 */
	double *busy_ns;       /* by runner, unless NULL: the time for which it had a job running is added here */
};

/** Holds the memory for playing one plan many times. */
struct simulation;

NEVER_NULL struct simulation *simulation_create(const struct plan *plan);
void simulation_destroy(struct simulation *simulation);

/** Returns the elapsed time; UNKNOWN if the plan has a cycle, which only a damaged log can give it. */
int64_t simulation_run(struct simulation *simulation, const struct scenario *scenario);
/** The last to end of the tasks that `task` needed in the latest run, or FOREST_NONE. */
uint32_t simulation_blocker_of(const struct simulation *simulation, uint32_t task);
/** How long a task takes in a scenario when it has all the cores that it can use. */
int64_t simulation_length_of(const struct scenario *scenario, const struct task *task);
