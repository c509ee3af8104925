#include "estimator.h"

#include <math.h>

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
	const struct job_graph *graph = &estimator->plan.graph;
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

static void measure_load(struct estimator *estimator, const struct log_facts *log)
{
	const struct forest *forest = estimator->plan.forest;
	double cpu_ns = 0, core_wait_ns = 0, idle_ns = 0;
	bool has_core_waits = false;
	VECTOR_EACH(node, &forest->execs) {
		cpu_ns += (double)MAX(node->exec->cpu_ns, 0);
		core_wait_ns += (double)MAX(node->exec->core_wait_ns, 0);
		has_core_waits |= node->exec->core_wait_ns != UNKNOWN;
	}
	VECTOR_EACH(task, &estimator->plan.tasks)
		idle_ns += (double)task->idle_ns;

	struct prediction *basis = estimator->basis;
	double elapsed_ns = (double)MAX(forest_elapsed_ns(forest), 1);
	estimator->computing_share = cpu_ns / MAX(cpu_ns + idle_ns, 1);
	basis->core_wait_share = core_wait_ns / MAX(cpu_ns + core_wait_ns + idle_ns, 1);
	basis->gaps |= !log->from_recorder ? GAP_NO_CPU_TIMES : !has_core_waits ? GAP_NO_CORE_WAITS : 0;
	basis->gaps |= basis->core_wait_share > CROWDED_SHARE ? GAP_CROWDED : 0;
	estimator->margin =
	    BASE_MARGIN + basis->core_wait_share / 2 +
	    (basis->gaps & (GAP_NO_CPU_TIMES | GAP_NO_CORE_WAITS) ? NO_CORE_WAITS_MARGIN : 0) +
	    fabs((double)basis->replay_ns - elapsed_ns) / MAX(MIN((double)basis->replay_ns, elapsed_ns), 1);
}

void estimator_init(struct estimator *estimator, const struct forest *forest, const struct log_facts *log,
                    struct prediction *basis)
{
	*estimator = (struct estimator){.basis = basis};
	plan_init(&estimator->plan, forest, log);
	const struct job_graph *graph = &estimator->plan.graph;
	estimator->simulation = simulation_create(&estimator->plan);
	estimator->takes_jobs = xcalloc(graph->pools.count, sizeof(*estimator->takes_jobs));
	estimator->limits = xcalloc(graph->pools.count, sizeof(*estimator->limits));

	basis->runner = basis->unknown_runner = FOREST_NONE;
	basis->recorded_millicores = log->millicores;
	basis->job_count = graph->jobs.count;
	basis->file_dependency_count = graph->file_dependency_count;
	VECTOR_EACH(dependency, &graph->dependencies)
		basis->slot_dependency_count += dependency->kind != NEEDS_EARLIER;
	basis->slot_dependency_count -= graph->file_dependency_count;
	basis->replay_ns = estimator_simulate(estimator, (struct what_if){0, log->millicores}, ORDER_LIKELY);
	choose_pools(estimator);
	find_unknown_runner(estimator);
	measure_load(estimator, log);
}

void estimator_deinit(struct estimator *estimator)
{
	simulation_destroy(estimator->simulation);
	plan_deinit(&estimator->plan);
	free(estimator->takes_jobs);
	free(estimator->limits);
}

int64_t estimator_simulate(struct estimator *estimator, struct what_if what_if, enum ordering ordering)
{
	const struct job_graph *graph = &estimator->plan.graph;
	for (size_t i = 0; i < graph->pools.count; i++)
		estimator->limits[i] =
		    what_if.jobs && estimator->takes_jobs[i] ? what_if.jobs : graph->pools.items[i].limit;
	return simulation_run(estimator->simulation,
	                      &(struct scenario){ordering, what_if.millicores, estimator->limits, what_if.factors});
}

struct estimate estimator_estimate(struct estimator *estimator, struct what_if what_if)
{
	const struct prediction *basis = estimator->basis;
	int64_t proven_ns = estimator_simulate(estimator, what_if, ORDER_PROVEN);
	int64_t observed_ns = estimator_simulate(estimator, what_if, ORDER_OBSERVED);
	int64_t ns = estimator_simulate(estimator, what_if, ORDER_LIKELY);
	double low_ns = (double)MIN(ns, proven_ns), high_ns = (double)MAX(ns, observed_ns);

	double margin = estimator->margin;
	if (what_if.jobs || what_if.millicores != basis->recorded_millicores) {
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
