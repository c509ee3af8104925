/*
 * The tasks that compute share the cores equally, so they all advance at one rate. A second clock that runs at
 * that rate gives each a fixed time at which it will be done, and an event costs only a heap operation.
 */
#include "simulation.h"

#include "../indexes.h"
#include "base/heap.h"

struct task_state {
	double done_at; /* by the clock of the heap that it is in */
	uint32_t unmet_count, blocker;
};

struct runner_slots {
	struct heap ready;                   /* of struct runner_job */
	const struct runner_job *queued_for; /* while it is in its pool's queue: the job that it had next */
	uint32_t running;
	bool is_launching; /* it starts one job at a time */
	bool is_marked;    /* it is among `changed` */
};

struct pool_slots {
	struct heap queue; /* of the runners that need a token */
	uint32_t free_tokens;
};

struct simulation {
	const struct plan *plan;
	struct scenario scenario;
	struct task_state *tasks;
	struct runner_slots *runners;
	struct pool_slots *pools;
	struct heap computing, idle;
	struct indexes done;    /* tasks whose end is yet to be passed on */
	struct indexes changed; /* runners that may be able to start a job */
	double cores, now, computed, threads;
};

static int compare_tasks(const void *left, const void *right)
{
	const struct task_state *a = left, *b = right;
	return a->done_at < b->done_at ? -1 : a->done_at > b->done_at ? 1 : COMPARE(a, b);
}

static int compare_jobs(const void *left, const void *right)
{
	const struct runner_job *a = left, *b = right;
	return a->span.start_ns != b->span.start_ns ? COMPARE(a->span.start_ns, b->span.start_ns) : COMPARE(a, b);
}

static int compare_runners(const void *left, const void *right)
{
	return compare_jobs(((const struct runner_slots *)left)->queued_for,
	                    ((const struct runner_slots *)right)->queued_for);
}

struct simulation *simulation_create(const struct plan *plan)
{
	struct simulation *simulation = xmalloc(sizeof(*simulation));
	*simulation = (struct simulation){
	    .plan = plan,
	    .tasks = xcalloc(plan->tasks.count, sizeof(struct task_state)),
	    .runners = xcalloc(plan->graph->runners.count, sizeof(struct runner_slots)),
	    .pools = xcalloc(plan->graph->pools.count, sizeof(struct pool_slots)),
	    .computing = {compare_tasks},
	    .idle = {compare_tasks},
	};
	return simulation;
}

void simulation_destroy(struct simulation *simulation)
{
	for (size_t i = 0; i < simulation->plan->graph->runners.count; i++)
		heap_deinit(&simulation->runners[i].ready);
	for (size_t i = 0; i < simulation->plan->graph->pools.count; i++)
		heap_deinit(&simulation->pools[i].queue);
	heap_deinit(&simulation->computing);
	heap_deinit(&simulation->idle);
	VECTOR_FREE(&simulation->done);
	VECTOR_FREE(&simulation->changed);
	free(simulation->tasks);
	free(simulation->runners);
	free(simulation->pools);
	free(simulation);
}

static double scaled(const struct scenario *scenario, const struct task *task, int64_t ns)
{
	const float *factors = scenario->factors;
	return factors && task->exec != FOREST_NONE ? (double)ns * factors[task->exec] : (double)ns;
}

static void begin_idling(struct simulation *simulation, uint32_t index)
{
	const struct task *task = &simulation->plan->tasks.items[index];
	double ns = scaled(&simulation->scenario, task, task->idle_ns);
	if (ns <= 0) {
		VECTOR_PUSH(&simulation->done, index);
		return;
	}
	simulation->tasks[index].done_at = simulation->now + ns;
	heap_push(&simulation->idle, &simulation->tasks[index]);
}

static void begin_task(struct simulation *simulation, uint32_t index)
{
	const struct task *task = &simulation->plan->tasks.items[index];
	double ns = scaled(&simulation->scenario, task, task->compute_ns);
	if (ns <= 0) {
		begin_idling(simulation, index);
		return;
	}
	simulation->threads += simulation->plan->threads[task->exec];
	simulation->tasks[index].done_at = simulation->computed + ns;
	heap_push(&simulation->computing, &simulation->tasks[index]);
}

static void mark_changed(struct simulation *simulation, uint32_t runner)
{
	if (!simulation->runners[runner].is_marked)
		VECTOR_PUSH(&simulation->changed, runner);
	simulation->runners[runner].is_marked = true;
}

static void make_ready(struct simulation *simulation, uint32_t index)
{
	const struct task *task = &simulation->plan->tasks.items[index];
	if (task->kind != TASK_JOB_START) {
		begin_task(simulation, index);
		return;
	}
	struct runner_job *job = &simulation->plan->graph->jobs.items[task->job];
	heap_push(&simulation->runners[job->runner].ready, job);
	mark_changed(simulation, job->runner);
}

/* `sign` is -1 when the runner stops being idle, and 1 when it is idle again. */
static void add_busy_time(struct simulation *simulation, uint32_t runner, int sign)
{
	if (simulation->scenario.busy_ns)
		simulation->scenario.busy_ns[runner] += sign * simulation->now;
}

static void pass_on_end(struct simulation *simulation, uint32_t index)
{
	const struct plan *plan = simulation->plan;
	const struct task *task = &plan->tasks.items[index];
	if (task->kind == TASK_JOB_START || task->kind == TASK_JOB_END) {
		uint32_t runner = plan->graph->jobs.items[task->job].runner;
		if (task->kind == TASK_JOB_START)
			simulation->runners[runner].is_launching = false;
		else if (--simulation->runners[runner].running)
			simulation->pools[plan->graph->runners.items[runner].pool].free_tokens++;
		else
			add_busy_time(simulation, runner, 1);
		mark_changed(simulation, runner);
	}
	for (uint32_t i = plan->first_link[index]; i < plan->first_link[index + 1]; i++) {
		struct task_link link = plan->links[i];
		if (link.ordering > simulation->scenario.ordering || --simulation->tasks[link.task].unmet_count)
			continue;
		simulation->tasks[link.task].blocker = index;
		make_ready(simulation, link.task);
	}
}

/* The job that a runner would start now if it had a slot, or NULL. */
static const struct runner_job *next_job(const struct runner_slots *runner)
{
	return runner->is_launching ? NULL : heap_top(&runner->ready);
}

static void launch(struct simulation *simulation, struct runner_slots *runner, struct pool_slots *pool)
{
	if (!next_job(runner))
		return;
	const struct runner_job *job = heap_pop(&runner->ready);
	if (runner->running++)
		pool->free_tokens--;
	else
		add_busy_time(simulation, job->runner, -1);
	runner->is_launching = true;
	begin_task(simulation, simulation->plan->job_starts[job - simulation->plan->graph->jobs.items]);
}

/* A runner's first job needs no token. Of the runners that need one, that with the earliest job gets it. */
static void start_jobs(struct simulation *simulation, uint32_t index)
{
	struct runner_slots *runner = &simulation->runners[index];
	struct pool_slots *pool = &simulation->pools[simulation->plan->graph->runners.items[index].pool];
	runner->is_marked = false;
	if (!runner->running)
		launch(simulation, runner, pool);
	if (!runner->queued_for && (runner->queued_for = next_job(runner)))
		heap_push(&pool->queue, runner);
	while (pool->free_tokens && heap_top(&pool->queue)) {
		struct runner_slots *next = heap_pop(&pool->queue);
		next->queued_for = NULL;
		launch(simulation, next, pool);
	}
}

/* Moves both clocks on to the next end of a task's computing or idling. Returns false if there is none. */
static bool advance(struct simulation *simulation)
{
	const struct task_state *computing = heap_top(&simulation->computing), *idle = heap_top(&simulation->idle);
	if (!computing && !idle)
		return false;
	double cores = simulation->cores;
	double rate = cores > 0 && simulation->threads > cores ? cores / simulation->threads : 1;
	double computed_at = computing ? simulation->now + (computing->done_at - simulation->computed) / rate : 0;
	if (idle && (!computing || idle->done_at < computed_at)) {
		simulation->computed += (idle->done_at - simulation->now) * rate;
		simulation->now = idle->done_at;
		VECTOR_PUSH(&simulation->done,
		            (uint32_t)((struct task_state *)heap_pop(&simulation->idle) - simulation->tasks));
		return true;
	}
	simulation->computed = computing->done_at;
	simulation->now = computed_at;
	uint32_t index = (uint32_t)((struct task_state *)heap_pop(&simulation->computing) - simulation->tasks);
	simulation->threads -= simulation->plan->threads[simulation->plan->tasks.items[index].exec];
	begin_idling(simulation, index);
	return true;
}

static void reset(struct simulation *simulation, const struct scenario *scenario)
{
	const struct plan *plan = simulation->plan;
	simulation->scenario = *scenario;
	simulation->cores = (double)scenario->millicores / 1000;
	simulation->now = simulation->computed = simulation->threads = 0;
	simulation->computing.items.count = simulation->idle.items.count = 0;
	simulation->done.count = simulation->changed.count = 0;
	for (size_t i = 0; i < plan->graph->runners.count; i++) {
		struct runner_slots *runner = &simulation->runners[i];
		*runner = (struct runner_slots){{compare_jobs, runner->ready.items}};
		runner->ready.items.count = 0;
	}
	for (size_t i = 0; i < plan->graph->pools.count; i++) {
		struct pool_slots *pool = &simulation->pools[i];
		uint32_t limit =
		    scenario->jobs && scenario->is_chosen[i] ? scenario->jobs : plan->graph->pools.items[i].limit;
		*pool = (struct pool_slots){{compare_runners, pool->queue.items}, limit - 1};
		pool->queue.items.count = 0;
	}
	for (uint32_t i = 0; i < plan->tasks.count; i++)
		simulation->tasks[i] = (struct task_state){.blocker = FOREST_NONE};
	for (uint32_t i = 0; i < plan->first_link[plan->tasks.count]; i++)
		simulation->tasks[plan->links[i].task].unmet_count += plan->links[i].ordering <= scenario->ordering;
	for (uint32_t i = 0; i < plan->tasks.count; i++)
		if (!simulation->tasks[i].unmet_count)
			make_ready(simulation, i);
}

int64_t simulation_run(struct simulation *simulation, const struct scenario *scenario)
{
	reset(simulation, scenario);
	for (;;) {
		if (simulation->done.count) {
			uint32_t task = simulation->done.items[--simulation->done.count];
			if (task == simulation->plan->last_task)
				return (int64_t)MIN(simulation->now, (double)(INT64_MAX / 2));
			pass_on_end(simulation, task);
		} else if (simulation->changed.count) {
			start_jobs(simulation, simulation->changed.items[--simulation->changed.count]);
		} else if (!advance(simulation)) {
			return UNKNOWN;
		}
	}
}

uint32_t simulation_blocker_of(const struct simulation *simulation, uint32_t task)
{
	return simulation->tasks[task].blocker;
}

int64_t simulation_length_of(const struct scenario *scenario, const struct task *task)
{
	return (int64_t)scaled(scenario, task, MIN(task->compute_ns + task->idle_ns, INT64_MAX / 2));
}
