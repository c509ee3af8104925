/*
 * Dependencies from free slots. While a runner leaves a slot free, every job that it has yet to start is
 * waiting for one that is running. This finds orderings that no file shows, such as those of phony targets.
 */
#include "job_graph.h"

/* A slot that is free for less than this may only be waiting for the runner to get to the next job. */
#define MIN_IDLE_NS (20 * NS_PER_MS)
#define MIN_IDLE_LAUNCHES 10

struct slot_event {
	int64_t time_ns;
	uint32_t job;
	bool is_start;
};

struct slot_events VECTOR_OF(struct slot_event);

/* Each runner has one slot of its own, and takes a token from its pool for each further job. */
struct pool_state {
	uint32_t tokens_used;
	int64_t free_since_ns;
	int64_t release_ns;    /* how long the runner that freed the token may have taken to give it back */
	struct span last_free; /* the latest stretch with a free token that lasted MIN_IDLE_NS and is over */
};

struct runner_state {
	uint32_t running;
	int64_t last_event_ns;
	int64_t idle_until_ns; /* the end of its latest stretch with a free slot, or 0 */
	uint32_t awaited;      /* the last to have ended of the jobs that were running then */
	bool was_drained;      /* no job was left running when that one ended */
};

struct slot_sweep {
	struct job_graph *graph;
	struct pool_state *pools;
	struct runner_state *runners;
};

static int compare_events(const void *left, const void *right)
{
	const struct slot_event *a = left, *b = right;
	if (a->time_ns != b->time_ns)
		return COMPARE(a->time_ns, b->time_ns);
	return a->job != b->job ? COMPARE(a->job, b->job) : COMPARE(b->is_start, a->is_start);
}

/* A runner that is slow or starved needs longer to start a job, so it is given longer. */
static int64_t min_idle_ns(const struct job_graph *graph, const struct job_runner *runner)
{
	const struct exec *exec = graph->forest->execs.items[runner->exec].exec;
	int64_t launch_ns =
	    duration_add(MAX(exec->cpu_ns, 0), MAX(exec->core_wait_ns, 0)) / (runner->job_count + 1);
	return MAX(MIN_IDLE_NS, MIN(launch_ns, NS_PER_SECOND) * MIN_IDLE_LAUNCHES);
}

static bool has_free_token(const struct slot_sweep *sweep, uint32_t pool)
{
	return sweep->pools[pool].tokens_used + 1 < sweep->graph->pools.items[pool].limit;
}

static void note_start(struct slot_sweep *sweep, uint32_t index, int64_t now_ns)
{
	struct job_graph *graph = sweep->graph;
	struct runner_job *job = &graph->jobs.items[index];
	const struct job_runner *runner = &graph->runners.items[job->runner];
	struct runner_state *state = &sweep->runners[job->runner];
	struct pool_state *pool = &sweep->pools[runner->pool];

	int64_t possible_ns = MAX(state->last_event_ns, job->inputs_ready_ns);
	if (state->running++) {
		possible_ns = MAX(possible_ns, pool->free_since_ns);
		bool takes_last = ++pool->tokens_used + 1 == graph->pools.items[runner->pool].limit;
		if (takes_last && now_ns - pool->free_since_ns >= MIN_IDLE_NS)
			pool->last_free = (struct span){pool->free_since_ns, now_ns};
	}
	job->launch_ns = index == runner->first_job ? 0 : MAX(now_ns - possible_ns - job->expansion_ns, 0);

	/* A job that needs a file from after that stretch already waits for one of the jobs that were running. */
	if (job->inputs_ready_ns >= state->idle_until_ns || runner->has_independent_jobs)
		return;
	VECTOR_PUSH(&graph->dependencies, {index, state->awaited, NEEDS_JOB});
	if (state->was_drained)
		VECTOR_PUSH(&graph->dependencies, {index, state->awaited, NEEDS_EARLIER});
}

static void note_end(struct slot_sweep *sweep, uint32_t index, int64_t now_ns)
{
	const struct runner_job *job = &sweep->graph->jobs.items[index];
	const struct job_runner *runner = &sweep->graph->runners.items[job->runner];
	struct runner_state *state = &sweep->runners[job->runner];
	struct pool_state *pool = &sweep->pools[runner->pool];

	bool is_free = has_free_token(sweep, runner->pool);
	struct span current = {is_free ? pool->free_since_ns : now_ns, now_ns};
	int64_t idle_ns = MAX(span_length(span_from(state->last_event_ns, current)),
	                      span_length(span_from(state->last_event_ns, pool->last_free)));
	if (idle_ns >= MAX(min_idle_ns(sweep->graph, runner), pool->release_ns))
		state->idle_until_ns = now_ns;
	if (--state->running) {
		pool->tokens_used--;
		if (!is_free) {
			pool->free_since_ns = now_ns;
			pool->release_ns = min_idle_ns(sweep->graph, runner);
		}
	}
	if (job->span.start_ns < state->idle_until_ns) {
		state->awaited = index;
		state->was_drained = !state->running;
	}
}

static void infer_limits(struct job_graph *graph, const struct slot_events *events)
{
	AUTO_FREE uint32_t *running = xcalloc(graph->runners.count, sizeof(*running));
	AUTO_FREE uint32_t *tokens = xcalloc(graph->pools.count, sizeof(*tokens));
	VECTOR_EACH(event, events) {
		uint32_t runner = graph->jobs.items[event->job].runner, pool = graph->runners.items[runner].pool;
		if (event->is_start)
			tokens[pool] += running[runner]++ > 0;
		else
			tokens[pool] -= --running[runner] > 0;
		if (graph->pools.items[pool].is_inferred)
			graph->pools.items[pool].limit = MAX(graph->pools.items[pool].limit, tokens[pool] + 1);
	}
}

void job_graph_follow_slots(struct job_graph *graph)
{
	graph->file_dependency_count = graph->dependencies.count;
	struct slot_events events = {0};
	for (uint32_t i = 0; i < graph->jobs.count; i++) {
		VECTOR_PUSH(&events, {graph->jobs.items[i].span.start_ns, i, true});
		VECTOR_PUSH(&events, {graph->jobs.items[i].span.end_ns, i, false});
	}
	VECTOR_SORT(&events, compare_events);
	infer_limits(graph, &events);

	AUTO_FREE struct pool_state *pools = xcalloc(graph->pools.count, sizeof(*pools));
	AUTO_FREE struct runner_state *runners = xcalloc(graph->runners.count, sizeof(*runners));
	struct slot_sweep sweep = {graph, pools, runners};
	VECTOR_EACH(event, &events) {
		(event->is_start ? note_start : note_end)(&sweep, event->job, event->time_ns);
		runners[graph->jobs.items[event->job].runner].last_event_ns = event->time_ns;
	}
	VECTOR_FREE(&events);
}
