/* Takes the pool's requests, keeps their answers and polls its processes. */
#include <poll.h>
#include <unistd.h>

#include "base/cores.h"
#include "base/duration.h"
#include "base/interrupt.h"
#include "pool_state.h"

#define MAX_DEFAULT_JOBS 4
#define DEFAULT_TIMEOUT_NS (30 * NS_PER_SECOND)
/* A few idle processes are kept, since the same objects come up again and loading one is slow. */
#define DEFAULT_MAX_WORKERS 8
#define MAX_WORKERS 64
#define MAX_OPEN_REQUESTS 65536
#define REQUESTS_PER_POLL 64
/* How often to check for timeouts, memory use and Ctrl-C. */
#define TICK_MS 50
/* The fastest tool fills a pipe in little more than this time. */
#define MAX_BATCH_DELAY_MS 4

struct pool *pool_create(struct pool_options options)
{
	if (!options.program)
		options.program = "addr2line";
	if (!options.jobs)
		options.jobs = MIN(cores_count(), MAX_DEFAULT_JOBS);
	options.jobs = MIN(options.jobs, MAX_WORKERS);
	if (options.timeout_ns <= 0)
		options.timeout_ns = DEFAULT_TIMEOUT_NS;
	if (!options.memory_cap)
		options.memory_cap = (size_t)sysconf(_SC_PHYS_PAGES) / 2 / options.jobs * (size_t)sysconf(_SC_PAGESIZE);
	struct pool *pool = xmalloc(sizeof(*pool));
	*pool = (struct pool){.options = options, .max_workers = MAX(options.jobs, DEFAULT_MAX_WORKERS)};
	return pool;
}

static void free_request(void *request)
{
	answer_free(((struct request *)request)->answer);
	free(request);
}

void pool_destroy(struct pool *pool)
{
	if (!pool)
		return;
	pool_abandon(pool, NULL);
	for (struct pool_object *object = map_first(&pool->objects); object; object = map_next(object)) {
		idmap_deinit(&object->requests, free_request);
		free(object->last_fault);
	}
	map_deinit(&pool->objects);
	VECTOR_FREE(&pool->waiting);
	VECTOR_FREE(&pool->workers);
	free(pool);
}

void pool_deliver(struct pool *pool, struct request_queue *queue)
{
	for (struct request *request; (request = request_queue_pop(queue));) {
		request->is_answered = true;
		pool->open_count--;
		VECTOR_EACH(waiter, &request->waiters)
			waiter->callback(waiter->context, request->answer);
		VECTOR_FREE(&request->waiters);
	}
}

/* A process that exceeds the cap right after loading is kept, or it would be restarted over and over. */
static bool exceeds_memory_cap(const struct pool *pool, struct worker *worker, int64_t now)
{
	if (now - worker->memory_checked_ns < TICK_MS * NS_PER_MS || !worker->answered ||
	    worker->busy_ns < 2 * worker->first_answer_ns)
		return false;
	worker->memory_checked_ns = now;
	return coprocess_resident_bytes(&worker->process) > pool->options.memory_cap;
}

/* Returns false if this worker was removed; others may have been removed with it. */
static bool serve_worker(struct pool *pool, struct worker *worker, bool readable)
{
	struct request_queue done = {0};
	enum worker_health health = readable ? worker_receive(worker, &done) : WORKER_OK;
	if (done.count) {
		pool->has_answered = true;
		pool->faults_since_answer = pool->timeouts_since_answer = worker->object->faults_in_a_row = 0;
		pool_deliver(pool, &done);
	}
	int64_t now = duration_now();
	if (health == WORKER_OK && worker->pending.count && now - worker->progress_ns > pool->options.timeout_ns)
		health = WORKER_TIMED_OUT;
	if (health != WORKER_OK) {
		pool_handle_fault(pool, worker, health);
		return false;
	}
	if (exceeds_memory_cap(pool, worker, now)) {
		pool->statistics.recycled++;
		pool_retire(pool, worker);
		return false;
	}
	return true;
}

/* addr2line writes each answer separately. Waking up for every one would take a core from the workers. */
static void wait_for_a_batch(const struct pool *pool)
{
	int64_t min_work_ns = INT64_MAX;
	VECTOR_EACH(worker, &pool->workers)
		if ((*worker)->pending.count && (*worker)->cost_ns)
			min_work_ns = MIN(min_work_ns, (int64_t)(*worker)->pending.count * (*worker)->cost_ns);
	if (min_work_ns != INT64_MAX && min_work_ns > 4 * NS_PER_MS)
		poll(NULL, 0, (int)MIN(min_work_ns / 4 / NS_PER_MS, MAX_BATCH_DELAY_MS));
}

static void step(struct pool *pool, bool may_wait)
{
	if (interrupt_requested() && !pool->is_abandoned)
		pool_abandon(pool, NULL);
	pool_dispatch(pool);

	struct worker *busy[MAX_WORKERS];
	struct pollfd events[2 * MAX_WORKERS];
	size_t count = 0;
	VECTOR_EACH(worker, &pool->workers) {
		const struct coprocess *process = &(*worker)->process;
		if (!(*worker)->pending.count)
			continue;
		events[2 * count] = (struct pollfd){process->output, POLLIN};
		events[2 * count + 1] = (struct pollfd){process->unsent.length ? process->input : -1, POLLOUT};
		busy[count++] = *worker;
	}
	if (!count)
		return;
	if (may_wait)
		wait_for_a_batch(pool);
	if (poll(events, 2 * count, may_wait ? TICK_MS : 0) < 0)
		return;
	for (size_t i = 0; i < count && serve_worker(pool, busy[i], events[2 * i].revents); i++)
		continue;
}

void pool_poll(struct pool *pool)
{
	step(pool, false);
	pool_dispatch(pool);
}

void pool_join(struct pool *pool)
{
	while (pool->open_count)
		step(pool, true);
}

static struct request *obtain_request(struct pool *pool, const char *path, uint64_t address)
{
	struct pool_object *object = map_obtain(&pool->objects, slice_from_string(path), sizeof(*object));
	struct request *request = idmap_get(&object->requests, (int64_t)address);
	if (request)
		return request;
	while (pool->open_count >= MAX_OPEN_REQUESTS)
		step(pool, true);

	request = xmalloc(sizeof(*request));
	*request = (struct request){.address = address,
	                            .is_answered = address == 0 || object->is_abandoned || pool->is_abandoned};
	idmap_put(&object->requests, (int64_t)address, request);
	object->lost += object->is_abandoned;
	if (request->is_answered)
		return request;
	request_queue_push(&object->backlog, request);
	object->unsorted++;
	pool->open_count++;
	pool_enqueue_object(pool, object);
	/* An object's first request starts the warm-up at once. */
	if (++pool->statistics.asked % REQUESTS_PER_POLL == 0 || object->requests.count == 1)
		pool_poll(pool);
	return request;
}

void pool_submit(struct pool *pool, const char *object, uint64_t address, pool_callback *callback,
                 void *context)
{
	struct request *request = obtain_request(pool, object, address);
	if (request->is_answered)
		callback(context, request->answer);
	else
		VECTOR_PUSH(&request->waiters, (struct waiter){callback, context});
}

struct source_locations pool_resolve(struct pool *pool, const char *object, uint64_t address)
{
	const struct request *request = obtain_request(pool, object, address);
	while (!request->is_answered)
		step(pool, true);
	return request->answer;
}

struct pool_statistics pool_statistics(const struct pool *pool)
{
	return pool->statistics;
}
