/* Simulates the run with one pool of slots enlarged, or with one job moved to the front. */
#include "tree/gains.h"

#include "event/job_limit.h"
#include "simulation.h"

/*
 * Each gain costs a simulation of the whole run, so their number is limited. Short runners have a limit of
 * their own, so that a crowd of them cannot hide a long one.
 */
#define MAX_SIMULATIONS 32
#define SHORT_RUNNER_DIVISOR 32

struct gain_simulator {
	struct job_graph jobs;
	struct plan plan;
	struct simulation *simulation;
	int64_t replay_ns;
	size_t long_count, short_count;
	int64_t short_ns, short_gain_ns; /* sums over the short runners that were simulated */
};

static struct gain_simulator *simulator_of(struct gains *gains)
{
	if (gains->simulator)
		return gains->simulator;
	struct gain_simulator *simulator = gains->simulator = xcalloc(1, sizeof(*simulator));
	job_graph_init(&simulator->jobs, gains->forest, gains->log->millicores);
	plan_init(&simulator->plan, &simulator->jobs, gains->log);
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
	job_graph_deinit(&gains->simulator->jobs);
	free(gains->simulator);
}

static int64_t gain_of(struct gain_simulator *simulator, const struct scenario *scenario)
{
	if (simulator->replay_ns == UNKNOWN)
		return 0;
	int64_t ns = simulation_run(simulator->simulation, scenario);
	return ns == UNKNOWN ? 0 : MAX(simulator->replay_ns - ns, 0);
}

static int64_t gain_without_limit(struct gain_simulator *simulator, uint32_t pool, struct scenario scenario)
{
	const struct job_graph *graph = simulator->plan.graph;
	AUTO_FREE bool *is_chosen = xcalloc(graph->pools.count, sizeof(*is_chosen));
	is_chosen[pool] = true;
	scenario.jobs = JOBS_UNLIMITED;
	scenario.is_chosen = is_chosen;
	return gain_of(simulator, &scenario);
}

int64_t gains_from_more_jobs(struct gains *gains, uint32_t exec, bool ignores_free_slots)
{
	struct gain_simulator *simulator = simulator_of(gains);
	const struct job_graph *graph = simulator->plan.graph;
	if (graph->runner_of[exec] == FOREST_NONE)
		return 0;
	const struct job_runner *runner = &graph->runners.items[graph->runner_of[exec]];
	struct scenario scenario = {ignores_free_slots ? ORDER_FILES : ORDER_LIKELY, gains->log->millicores};
	int64_t ns = span_length(runner->span);
	if (ns >= forest_elapsed_ns(gains->forest) / SHORT_RUNNER_DIVISOR)
		return simulator->long_count++ < MAX_SIMULATIONS ? gain_without_limit(simulator, runner->pool, scenario)
		                                                 : 0;
	/* The remaining short runners are taken to gain the same share of their time as the first ones. */
	if (simulator->short_count++ >= MAX_SIMULATIONS)
		return (int64_t)((double)ns * (double)simulator->short_gain_ns / (double)MAX(simulator->short_ns, 1));
	int64_t gain_ns = gain_without_limit(simulator, runner->pool, scenario);
	simulator->short_ns = duration_add(simulator->short_ns, ns);
	simulator->short_gain_ns = duration_add(simulator->short_gain_ns, MIN(gain_ns, ns));
	return gain_ns;
}

int64_t gains_from_earlier_start(struct gains *gains, uint32_t exec)
{
	struct gain_simulator *simulator = simulator_of(gains);
	const struct job_graph *graph = simulator->plan.graph;
	uint32_t job = graph->job_of[gains->forest->execs.items[exec].process];
	if (job == FOREST_NONE || simulator->long_count++ >= MAX_SIMULATIONS)
		return 0;
	/* A runner starts its ready jobs in the order of these times. */
	struct runner_job *moved = &graph->jobs.items[job];
	int64_t start_ns = moved->span.start_ns;
	moved->span.start_ns = graph->runners.items[moved->runner].span.start_ns - 1;
	int64_t gain_ns = gain_of(simulator, &(struct scenario){ORDER_LIKELY, gains->log->millicores});
	moved->span.start_ns = start_ns;
	return gain_ns;
}
