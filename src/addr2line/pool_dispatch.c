/* Decides which addr2line processes run, and which of them gets each request. */
#include <errno.h>
#include <sys/stat.h>

#include "base/duration.h"
#include "pool_state.h"

#define MIN_TO_SORT 256
#define MIN_GAIN_NS (200 * NS_PER_MS)

void pool_enqueue_object(struct pool *pool, struct pool_object *object)
{
	if (object->is_waiting || !object->backlog.count)
		return;
	object->is_waiting = true;
	VECTOR_PUSH(&pool->waiting, object);
}

int pool_retire(struct pool *pool, struct worker *worker)
{
	VECTOR_EACH(slot, &pool->workers)
		if (*slot == worker)
			*slot = pool->workers.items[--pool->workers.count];
	request_queue_prepend(&worker->object->backlog, &worker->pending);
	worker->object->worker_count--;
	pool_enqueue_object(pool, worker->object);
	int status = worker_stop(worker);
	free(worker);
	return status;
}

static bool has_free_job(const struct pool *pool)
{
	size_t busy = 0;
	VECTOR_EACH(worker, &pool->workers)
		busy += (*worker)->pending.count > 0;
	return busy < pool->options.jobs;
}

static bool retire_longest_idle(struct pool *pool)
{
	struct worker *oldest = NULL;
	VECTOR_EACH(worker, &pool->workers)
		if (!(*worker)->pending.count && (!oldest || (*worker)->progress_ns < oldest->progress_ns))
			oldest = *worker;
	if (oldest)
		pool_retire(pool, oldest);
	return oldest;
}

static struct worker *shortest_queue(const struct pool *pool, const struct pool_object *object)
{
	bool may_wake = has_free_job(pool);
	struct worker *best = NULL;
	VECTOR_EACH(slot, &pool->workers) {
		size_t length = (*slot)->pending.count;
		if ((*slot)->object == object && (length || may_wake) && length < worker_capacity(*slot) &&
		    (!best || length < best->pending.count))
			best = *slot;
	}
	return best;
}

/* addr2line is faster in order of address. After a fault, though, the suspects must stay in front. */
static void sort_backlog(struct pool_object *object)
{
	if (object->faults || object->unsorted < MAX(MIN_TO_SORT, object->backlog.count / 4))
		return;
	request_queue_sort(&object->backlog);
	object->unsorted = 0;
}

static void feed(struct pool *pool, struct pool_object *object)
{
	for (struct worker *worker; object->backlog.count && (worker = shortest_queue(pool, object));) {
		sort_backlog(object);
		worker_add(worker, request_queue_pop(&object->backlog));
	}
}

/* When descriptors or memory run out, continue with the processes that already run. */
static void handle_failed_start(struct pool *pool, int code)
{
	if (pool->workers.count && (code == EMFILE || code == ENFILE || code == EAGAIN || code == ENOMEM)) {
		pool->max_workers = pool->workers.count;
		pool->options.jobs = MIN(pool->options.jobs, pool->max_workers);
	} else {
		pool_abandon(pool, xasprintf("cannot be run (%s)", strerror(code)));
	}
}

static void add_worker(struct pool *pool, struct pool_object *object)
{
	/* Some tools wait for ever on a FIFO, or answer "??" for a file that is not there. */
	const char *path = map_key(object).data;
	struct stat status;
	if (stat(path, &status) != 0 || !S_ISREG(status.st_mode)) {
		pool_abandon_object(pool, object, xstrdup("needs a regular file"));
		return;
	}
	while (pool->workers.count >= pool->max_workers && retire_longest_idle(pool))
		continue;

	struct worker *worker = xmalloc(sizeof(*worker));
	*worker = (struct worker){.object = object, .isolates_addresses = object->faults > 0};
	int code = worker_start(worker, &pool->options, path);
	if (code) {
		free(worker);
		handle_failed_start(pool, code);
		return;
	}
	object->worker_count++;
	VECTOR_PUSH(&pool->workers, worker);
	pool->statistics.started++;
	pool->statistics.max_at_once = MAX(pool->statistics.max_at_once, pool->workers.count);
	feed(pool, object);
}

/* Another process is worth starting if the running ones would be far from done when it has warmed up. */
static bool is_worth_another_worker(const struct pool *pool, const struct pool_object *object)
{
	int64_t cost = INT64_MAX, warm_up = 0;
	VECTOR_EACH(worker, &pool->workers) {
		if ((*worker)->object != object)
			continue;
		if (!worker_has_steady_cost(*worker))
			return false;
		cost = MIN(cost, (*worker)->cost_ns);
		warm_up = MAX(warm_up, worker_warm_up_ns(*worker));
	}
	return object->worker_count &&
	       (int64_t)(object->backlog.count / object->worker_count) * cost > 2 * warm_up + MIN_GAIN_NS;
}

void pool_dispatch(struct pool *pool)
{
	/* Feed the running processes first. Then start one for each object that has none, and then extra ones. */
	VECTOR_EACH(object, &pool->waiting)
		if ((*object)->worker_count)
			feed(pool, *object);
	for (int helpers = 0; helpers <= 1; helpers++) {
		for (size_t i = 0; i < pool->waiting.count && has_free_job(pool); i++) {
			struct pool_object *object = pool->waiting.items[i];
			if (object->backlog.count &&
			    (helpers ? is_worth_another_worker(pool, object) : !object->worker_count))
				add_worker(pool, object);
		}
	}
	VECTOR_EACH(worker, &pool->workers)
		worker_send(*worker, (*worker)->object->backlog.count > 0);

	size_t kept = 0;
	VECTOR_EACH(object, &pool->waiting) {
		(*object)->is_waiting = (*object)->backlog.count > 0;
		if ((*object)->is_waiting)
			pool->waiting.items[kept++] = *object;
	}
	pool->waiting.count = kept;
}
