/* The chain of steps that decides a simulated run's length, in the units that a user would name. */
#include "../indexes.h"
#include "estimator.h"

/*
 * By process, for the caller to free: the first process of the step that it is part of, or FOREST_NONE.
 * A step is as large as it can be without holding a job runner or the root.
 */
static uint32_t *find_steps(const struct job_graph *graph)
{
	const struct forest *forest = graph->forest;
	const struct forest_process *processes = forest->processes.items;
	AUTO_FREE bool *is_above_jobs = xcalloc(forest->processes.count, sizeof(*is_above_jobs));
	VECTOR_EACH(runner, &graph->runners)
		for (uint32_t at = forest->execs.items[runner->exec].process; at != FOREST_NONE && !is_above_jobs[at];
		     at = processes[at].parent)
			is_above_jobs[at] = true;

	uint32_t *steps = indexes_create_unset(forest->processes.count);
	for (uint32_t i = 0; i < forest->processes.count; i++) {
		uint32_t parent = processes[i].parent;
		if (!is_above_jobs[i] && parent < i)
			steps[i] = steps[parent] == FOREST_NONE ? i : steps[parent];
	}
	return steps;
}

void chain_find(const struct estimator *estimator, const struct scenario *scenario,
                struct prediction *prediction)
{
	const struct plan *plan = &estimator->plan;
	const struct forest *forest = plan->forest;
	AUTO_FREE uint32_t *steps = find_steps(plan->graph);
	AUTO_FREE int64_t *exec_ns = xcalloc(forest->execs.count, sizeof(*exec_ns));
	struct indexes tasks = {0};
	simulation_run(estimator->simulation, scenario);
	for (uint32_t task = plan->last_task; task != FOREST_NONE;
	     task = simulation_blocker_of(estimator->simulation, task))
		VECTOR_PUSH(&tasks, task);

	uint32_t current = FOREST_NONE;
	while (tasks.count) {
		const struct task *task = &plan->tasks.items[tasks.items[--tasks.count]];
		int64_t ns = simulation_length_of(scenario, task);
		if (task->exec == FOREST_NONE || steps[task->process] == FOREST_NONE)
			continue;
		if (steps[task->process] != current) {
			current = steps[task->process];
			VECTOR_PUSH(&prediction->chain, {forest->processes.items[current].first_exec, FOREST_NONE});
		}
		struct chain_step *step = &prediction->chain.items[prediction->chain.count - 1];
		step->duration_ns = duration_add(step->duration_ns, ns);
		/* Until its first exec, a step runs the program that forked it. */
		if (steps[forest->execs.items[task->exec].process] != current)
			continue;
		exec_ns[task->exec] = duration_add(exec_ns[task->exec], ns);
		if (step->costliest == FOREST_NONE || exec_ns[task->exec] > exec_ns[step->costliest])
			step->costliest = task->exec;
	}
	VECTOR_FREE(&tasks);

	/* A subshell has no exec of its own, and perhaps none below it. */
	size_t kept = 0;
	VECTOR_EACH(step, &prediction->chain) {
		step->exec = step->exec == FOREST_NONE ? step->costliest : step->exec;
		if (step->costliest != FOREST_NONE)
			prediction->chain.items[kept++] = *step;
	}
	prediction->chain.count = kept;
}

static int compare_descending(const void *left, const void *right)
{
	return COMPARE(*(const int64_t *)right, *(const int64_t *)left);
}

int64_t prediction_min_step_ns(const struct prediction *prediction, size_t limit)
{
	VECTOR(int64_t) times = {0};
	VECTOR_EACH(step, &prediction->chain)
		VECTOR_PUSH(&times, step->duration_ns);
	VECTOR_SORT(&times, compare_descending);
	int64_t ns = limit < times.count ? times.items[limit] + 1 : 0;
	VECTOR_FREE(&times);
	return limit == SIZE_MAX ? 0 : MAX(ns, prediction->curve[CURVE_POINTS - 1].elapsed.ns / 100);
}
