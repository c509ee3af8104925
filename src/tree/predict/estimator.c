#include "estimator.h"

#include <math.h>

#include "tree/machine_load.h"

/* Two runs of one build differ by about this much. */
#define BASE_MARGIN 0.05
/* Without the waits for a core, a step's recorded time may include any amount of them. */
#define NO_CORE_WAITS_MARGIN 0.25
/* Steps that share caches and memory slow each other down, so CPU time varies with the number of busy cores. */
#define SHARED_HARDWARE_MARGIN 0.3
#define CROWDED_SHARE 0.25
#define MIN_UNKNOWN_JOBS 4

static int64_t pool_length_ns(const struct job_graph *graph, uint32_t pool)
{
	return span_length(graph->runners.items[graph->pools.items[pool].runner].span);
}

/*
 * Another number of jobs is meant for the runners that were given several. If most of the work was in serial
 * runners, it is meant for the outermost of those too.
 */
static void choose_pools(struct estimator *estimator)
{
	const struct job_graph *graph = estimator->plan.graph;
	double parallel_ns = 0, outermost_ns = 0;
	for (uint32_t i = 0; i < graph->pools.count; i++) {
		parallel_ns += graph->pools.items[i].limit > 1 ? (double)pool_length_ns(graph, i) : 0;
		outermost_ns +=
		    graph->runners.items[graph->pools.items[i].runner].depth ? 0 : (double)pool_length_ns(graph, i);
	}
	uint32_t longest = FOREST_NONE;
	for (uint32_t i = 0; i < graph->pools.count; i++) {
		const struct job_pool *pool = &graph->pools.items[i];
		estimator->takes_jobs[i] =
		    pool->limit > 1 || (!graph->runners.items[pool->runner].depth && parallel_ns < outermost_ns / 2);
		if (estimator->takes_jobs[i] &&
		    (longest == FOREST_NONE || pool_length_ns(graph, i) > pool_length_ns(graph, longest)))
			longest = i;
	}
	if (longest == FOREST_NONE)
		return;
	estimator->basis->runner = graph->runners.items[graph->pools.items[longest].runner].exec;
	estimator->basis->recorded_jobs = graph->pools.items[longest].limit;
	estimator->basis->gaps |= estimator->basis->recorded_jobs == 1 ? GAP_SERIAL : 0;
}

static bool runs_children_at_once(const struct forest *forest, uint32_t exec)
{
	size_t overlapping = 0;
	int64_t until_ns = 0;
	for (uint32_t child = forest->execs.items[exec].first_child; child != FOREST_NONE;
	     child = forest->execs.items[child].next_sibling) {
		if (!forest_starts_process(forest, child) || forest->attribution.is_server[child])
			continue;
		struct span life = forest_life_of(forest, child);
		overlapping += life.start_ns < until_ns;
		until_ns = MAX(until_ns, life.end_ns);
	}
	return overlapping + 1 >= MIN_UNKNOWN_JOBS;
}

static void find_unknown_runner(struct estimator *estimator)
{
	const struct forest *forest = estimator->plan.forest;
	for (uint32_t i = 0; i < forest->execs.count; i++) {
		int64_t ns = span_length(forest_exec_span(forest, i));
		if (ns > MAX(estimator->unknown_runner_ns, forest_elapsed_ns(forest) / 10) &&
		    !exec_has_role(forest, i, ROLE_RUNS_JOBS | ROLE_SHELL) && runs_children_at_once(forest, i)) {
			estimator->unknown_runner_ns = ns;
			estimator->basis->unknown_runner = i;
			estimator->basis->gaps |= GAP_UNKNOWN_RUNNER;
		}
	}
}

static void measure_load(struct estimator *estimator, const struct summary *summary)
{
	const struct forest *forest = estimator->plan.forest;
	struct machine_load load = machine_load_of(forest, summary);
	double cpu_ns = (double)load.known_cpu_ns, core_wait_ns = (double)load.core_wait_ns, idle_ns = 0;
	bool has_core_waits = false;
	VECTOR_EACH(node, &forest->execs)
		has_core_waits |= node->exec->core_wait_ns != UNKNOWN;
	VECTOR_EACH(task, &estimator->plan.tasks)
		idle_ns += (double)task->idle_ns;

	struct prediction *basis = estimator->basis;
	double elapsed_ns = (double)MAX(forest_elapsed_ns(forest), 1);
	estimator->computing_share = cpu_ns / MAX(cpu_ns + idle_ns, 1);
	basis->core_wait_share = core_wait_ns / MAX(cpu_ns + core_wait_ns + idle_ns, 1);
	basis->gaps |= !summary->log.from_recorder ? GAP_NO_CPU_TIMES : !has_core_waits ? GAP_NO_CORE_WAITS : 0;
	basis->gaps |= basis->core_wait_share > CROWDED_SHARE ? GAP_CROWDED : 0;
	estimator->margin =
	    BASE_MARGIN + basis->core_wait_share / 2 +
	    (basis->gaps & (GAP_NO_CPU_TIMES | GAP_NO_CORE_WAITS) ? NO_CORE_WAITS_MARGIN : 0) +
	    fabs((double)basis->replay_ns - elapsed_ns) / MAX(MIN((double)basis->replay_ns, elapsed_ns), 1);
}

void estimator_init(struct estimator *estimator, struct job_graph *graph, const struct summary *summary,
                    struct prediction *basis)
{
	const struct log_facts *log = &summary->log;
	*estimator = (struct estimator){.basis = basis};
	plan_init(&estimator->plan, graph, log);
	estimator->simulation = simulation_create(&estimator->plan);
	estimator->takes_jobs = xcalloc(graph->pools.count, sizeof(*estimator->takes_jobs));

	basis->runner = basis->unknown_runner = FOREST_NONE;
	basis->recorded_millicores = log->millicores;
	basis->job_count = graph->jobs.count;
	basis->file_dependency_count = graph->file_dependency_count;
	VECTOR_EACH(dependency, &graph->dependencies)
		basis->slot_dependency_count += dependency->kind != NEEDS_EARLIER;
	basis->slot_dependency_count -= graph->file_dependency_count;
	basis->replay_ns = simulation_run(estimator->simulation, &(struct scenario){ORDER_LIKELY, log->millicores});
	choose_pools(estimator);
	find_unknown_runner(estimator);
	measure_load(estimator, summary);
}

void estimator_deinit(struct estimator *estimator)
{
	simulation_destroy(estimator->simulation);
	plan_deinit(&estimator->plan);
	free(estimator->takes_jobs);
}

struct outcomes estimator_simulate(const struct estimator *estimator, struct scenario scenario)
{
	int64_t ns[ORDER_OBSERVED + 1];
	for (scenario.ordering = ORDER_PROVEN; scenario.ordering <= ORDER_OBSERVED; scenario.ordering++)
		ns[scenario.ordering] = simulation_run(estimator->simulation, &scenario);
	return (struct outcomes){ns[ORDER_PROVEN], ns[ORDER_LIKELY], ns[ORDER_OBSERVED]};
}

struct estimate estimator_estimate(const struct estimator *estimator, const struct scenario *scenario,
                                   struct outcomes outcomes)
{
	const struct prediction *basis = estimator->basis;
	int64_t ns = outcomes.likely_ns;
	double low_ns = (double)MIN(ns, outcomes.proven_ns), high_ns = (double)MAX(ns, outcomes.observed_ns);

	double margin = estimator->margin;
	if (scenario->jobs || scenario->millicores != basis->recorded_millicores) {
		double speed = (double)MIN(ns, basis->replay_ns) / (double)MAX(MAX(ns, basis->replay_ns), 1);
		margin += SHARED_HARDWARE_MARGIN * estimator->computing_share * (1 - speed);
		low_ns -= (double)estimator->unknown_runner_ns;
		high_ns += (double)estimator->unknown_runner_ns;
		/* For all that such a log shows, the cores were already fully used. */
		if (basis->gaps & GAP_NO_CPU_TIMES)
			high_ns = MAX(high_ns, (double)basis->replay_ns);
	}
	return (struct estimate){ns, (int64_t)(MAX(low_ns, 0) / (1 + margin)),
	                         (int64_t)MIN(high_ns * (1 + margin), (double)(INT64_MAX / 2))};
}
