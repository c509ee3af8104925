/* Simulates the run with one pool of slots enlarged, or with one job moved to the front. */
#include "tree/gains.h"

#include "event/job_limit.h"
#include "simulation.h"

/* Each gain costs a simulation of the whole run, so only this many are worked out. The rest are 0. */
#define MAX_SIMULATIONS 32

struct gain_simulator {
	struct plan plan;
	struct simulation *simulation;
	int64_t replay_ns;
	size_t simulation_count;
};

static struct gain_simulator *simulator_of(struct gains *gains)
{
	if (gains->simulator)
		return gains->simulator;
	struct gain_simulator *simulator = gains->simulator = xcalloc(1, sizeof(*simulator));
	plan_init(&simulator->plan, gains->forest, gains->log);
	simulator->simulation = simulation_create(&simulator->plan);
	simulator->replay_ns =
	    simulation_run(simulator->simulation, &(struct scenario){ORDER_LIKELY, gains->log->millicores});
	return simulator;
}

void gains_deinit(struct gains *gains)
{
	if (!gains->simulator)
		return;
	simulation_destroy(gains->simulator->simulation);
	plan_deinit(&gains->simulator->plan);
	free(gains->simulator);
}

static int64_t gain_of(struct gain_simulator *simulator, const struct scenario *scenario)
{
	if (simulator->replay_ns == UNKNOWN || simulator->simulation_count++ >= MAX_SIMULATIONS)
		return 0;
	int64_t ns = simulation_run(simulator->simulation, scenario);
	return ns == UNKNOWN ? 0 : MAX(simulator->replay_ns - ns, 0);
}

int64_t gains_from_more_jobs(struct gains *gains, uint32_t runner, bool ignores_free_slots)
{
	struct gain_simulator *simulator = simulator_of(gains);
	const struct job_graph *graph = &simulator->plan.graph;
	if (graph->runner_of[runner] == FOREST_NONE)
		return 0;
	AUTO_FREE uint32_t *limits = xcalloc(graph->pools.count, sizeof(*limits));
	for (size_t i = 0; i < graph->pools.count; i++)
		limits[i] = graph->pools.items[i].limit;
	limits[graph->runners.items[graph->runner_of[runner]].pool] = JOBS_UNLIMITED;
	enum ordering ordering = ignores_free_slots ? ORDER_FILES : ORDER_LIKELY;
	return gain_of(simulator, &(struct scenario){ordering, gains->log->millicores, limits});
}

int64_t gains_from_earlier_start(struct gains *gains, uint32_t exec)
{
	struct gain_simulator *simulator = simulator_of(gains);
	const struct job_graph *graph = &simulator->plan.graph;
	uint32_t job = graph->job_of[gains->forest->execs.items[exec].process];
	if (job == FOREST_NONE)
		return 0;
	return gain_of(simulator, &(struct scenario){ORDER_LIKELY, gains->log->millicores,
	                                             .first_job = &graph->jobs.items[job]});
}
