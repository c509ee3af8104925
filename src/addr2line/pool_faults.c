/* Recovers when a process dies, hangs or prints garbage, and decides when to give up. */
#include <sys/wait.h>

#include "base/duration.h"
#include "pool_state.h"

/* A bad address costs two faults. Crashes are cheap and timeouts are not, hence the separate limits. */
#define OBJECT_FAULTS_IN_A_ROW 12
#define OBJECT_TIMEOUTS 8
#define UNPROVEN_TOOL_FAULTS (2 * OBJECT_FAULTS_IN_A_ROW)
#define UNPROVEN_TOOL_TIMEOUTS 3
#define PROVEN_TOOL_TIMEOUTS 6

static void replace_text(char **text, char *replacement)
{
	free(*text);
	*text = replacement;
}

static void drop_requests(struct pool *pool, struct pool_object *object)
{
	for (size_t i = pool->workers.count; i-- > 0;)
		if (pool->workers.items[i]->object == object)
			pool_retire(pool, pool->workers.items[i]);
	pool_deliver(pool, &object->backlog);
}

void pool_abandon_object(struct pool *pool, struct pool_object *object, char *fault)
{
	size_t open_before = pool->open_count;
	drop_requests(pool, object);
	object->lost += open_before - pool->open_count;
	object->is_abandoned = true;
	replace_text(&object->last_fault, fault);
}

void pool_abandon(struct pool *pool, char *fault)
{
	for (struct pool_object *object = map_first(&pool->objects); object; object = map_next(object))
		drop_requests(pool, object);
	pool->is_abandoned = true;
	replace_text(&pool->last_fault, fault);
}

static char *describe(const struct pool *pool, enum worker_health health, int status)
{
	if (health == WORKER_TIMED_OUT)
		return xasprintf("gave no answer within %s", duration_format(pool->options.timeout_ns).text);
	if (health == WORKER_GARBLED)
		return xstrdup("does not answer as addr2line does");
	if (WIFSIGNALED(status))
		return xasprintf("died (%s)", strsignal(WTERMSIG(status)));
	return xasprintf("exited with status %d", WEXITSTATUS(status));
}

/*
 * Only a worker that sends a sentinel after each address shows which one failed. For any other, it may be
 * either of the first two.
 */
static void blame_address(struct pool *pool, struct worker *worker)
{
	struct request *first = worker->pending.first;
	if (!first)
		return;
	if (worker->isolates_addresses && first->is_suspect) {
		struct request_queue fatal = {0};
		request_queue_push(&fatal, request_queue_pop(&worker->pending));
		pool_deliver(pool, &fatal);
		worker->object->lost++;
		return;
	}
	first->is_suspect = true;
	if (!worker->isolates_addresses && first->next)
		first->next->is_suspect = true;
}

static void count_fault(struct pool *pool, const struct worker *worker, enum worker_health health)
{
	worker->object->faults++;
	worker->object->faults_in_a_row++;
	pool->faults_since_answer++;
	if (health != WORKER_TIMED_OUT) {
		pool->statistics.crashed++;
		return;
	}
	pool->statistics.timed_out++;
	worker->object->timeouts++;
	/* Processes that hang at the same time count as one timeout, since the user waited only once. */
	if (worker->progress_ns >= pool->last_timeout_ns) {
		pool->timeouts_since_answer++;
		pool->last_timeout_ns = duration_now();
	}
}

/* Try the other objects first: they may succeed, which shows that the tool works. */
static void move_to_end_of_queue(struct pool *pool, struct pool_object *object)
{
	for (size_t i = 0; i + 1 < pool->waiting.count; i++) {
		if (pool->waiting.items[i] == object) {
			pool->waiting.items[i] = pool->waiting.items[i + 1];
			pool->waiting.items[i + 1] = object;
		}
	}
}

static bool should_abandon_tool(const struct pool *pool)
{
	if (pool->has_answered)
		return pool->timeouts_since_answer >= PROVEN_TOOL_TIMEOUTS;
	return pool->timeouts_since_answer >= UNPROVEN_TOOL_TIMEOUTS ||
	       pool->faults_since_answer >= UNPROVEN_TOOL_FAULTS;
}

void pool_handle_fault(struct pool *pool, struct worker *worker, enum worker_health health)
{
	struct pool_object *object = worker->object;
	count_fault(pool, worker, health);
	blame_address(pool, worker);
	replace_text(&object->last_fault, describe(pool, health, pool_retire(pool, worker)));
	replace_text(&pool->last_fault, xstrdup(object->last_fault));
	move_to_end_of_queue(pool, object);

	/* Memory is the usual cause of a death. */
	if (health == WORKER_DIED) {
		pool->options.jobs = MAX(pool->options.jobs / 2, 1);
		pool->max_workers = MAX(pool->max_workers / 2, pool->options.jobs);
	}
	if (should_abandon_tool(pool))
		pool_abandon(pool, xstrdup(object->last_fault));
	else if (object->faults_in_a_row >= OBJECT_FAULTS_IN_A_ROW || object->timeouts >= OBJECT_TIMEOUTS)
		pool_abandon_object(pool, object, xstrdup(object->last_fault));
}

void pool_take_warnings(struct pool *pool, struct strings *warnings)
{
	const char *program = pool->options.program;
	if (pool->last_fault && (pool->is_abandoned || !pool->has_answered)) {
		if (!pool->has_warned)
			strings_addf(warnings,
			             "'%s' %s, so stacks lack source lines; install binutils, or name a working addr2line "
			             "with --addr2line",
			             program, pool->last_fault);
		pool->has_warned = true;
		return;
	}
	for (struct pool_object *object = map_first(&pool->objects); object; object = map_next(object)) {
		if (object->lost)
			strings_addf(warnings, "'%s' %s on %s, which leaves %zu %s unresolved; try %sanother --addr2line",
			             program, object->last_fault, map_key(object).data, object->lost,
			             object->lost == 1 ? "address" : "addresses",
			             object->timeouts ? "a longer --symbol-timeout or " : "");
		object->lost = 0;
	}
}
