#include "worker.h"

#include <inttypes.h>

#include "base/duration.h"

/* No code lies at address 0, and its echo ends the record before it. */
#define SENTINEL "0x0\n"
#define QUEUED_WORK_NS (20 * NS_PER_MS)
#define MIN_QUEUE_LENGTH 32
#define INITIAL_QUEUE_LENGTH 128
#define MAX_QUEUE_LENGTH 1024
/* The average cost is weighted over about this many recent answers. */
#define COST_WINDOW 32
/* A cost that rests on fewer answers is mostly warm-up. */
#define MIN_ANSWERS_FOR_COST 32

int worker_start(struct worker *worker, const struct pool_options *options, const char *path)
{
	/* These tools read their arguments from a file whose name follows an "@". */
	AUTO_FREE char *argument = xasprintf("%s%s", path[0] == '/' ? "" : "./", path);
	const char *argv[] = {options->program, "-a", "-f", "-i", "-C", "-e", argument, NULL};
	worker->progress_ns = worker->memory_checked_ns = duration_now();
	/* Some tools would download debug files without being asked to. */
	return coprocess_start(&worker->process, argv, "DEBUGINFOD_URLS");
}

int worker_stop(struct worker *worker)
{
	buffer_deinit(&worker->reader.text);
	return coprocess_stop(&worker->process);
}

size_t worker_capacity(const struct worker *worker)
{
	size_t wanted = worker->cost_ns ? (size_t)(QUEUED_WORK_NS / worker->cost_ns) : INITIAL_QUEUE_LENGTH;
	return MIN(MAX(wanted, MIN_QUEUE_LENGTH), MAX_QUEUE_LENGTH);
}

int64_t worker_warm_up_ns(const struct worker *worker)
{
	/* Debug information is parsed on demand, so the warm-up goes on well past the first answer. */
	return MAX(worker->first_answer_ns, worker->busy_ns - (int64_t)worker->answered * worker->cost_ns);
}

bool worker_has_steady_cost(const struct worker *worker)
{
	/* The longer a file took to load, the more of it is left to parse. */
	int64_t answering_ns = worker->busy_ns - worker->first_answer_ns;
	if (worker->answered < MIN_ANSWERS_FOR_COST || !worker->cost_ns ||
	    answering_ns < 2 * worker->first_answer_ns)
		return false;
	return worker->cost_ns >= answering_ns / (int64_t)worker->answered * 3 / 4;
}

void worker_add(struct worker *worker, struct request *request)
{
	if (!worker->pending.count)
		worker->progress_ns = duration_now();
	request_queue_push(&worker->pending, request);
	buffer_addf(&worker->process.unsent, "0x%" PRIx64 "\n%s", request->address,
	            worker->isolates_addresses ? SENTINEL : "");
	worker->needs_sentinel = !worker->isolates_addresses;
}

void worker_send(struct worker *worker, bool has_backlog)
{
	if (worker->needs_sentinel && (!has_backlog || worker->pending.count == 1)) {
		buffer_add_string(&worker->process.unsent, SENTINEL);
		worker->needs_sentinel = false;
	}
	coprocess_flush(&worker->process);
}

static void note_answers(struct worker *worker, size_t count)
{
	int64_t now = duration_now(), elapsed = now - worker->progress_ns;
	worker->progress_ns = now;
	worker->busy_ns += elapsed;
	if (!worker->answered) {
		worker->first_answer_ns = elapsed;
	} else {
		int64_t weight = (int64_t)MIN(worker->answered - 1, COST_WINDOW);
		if (!worker->cost_ns)
			weight = 0;
		worker->cost_ns = MAX((worker->cost_ns * weight + elapsed) / (weight + (int64_t)count), 1);
	}
	worker->answered += count;
}

enum worker_health worker_receive(struct worker *worker, struct request_queue *done)
{
	if (!coprocess_read(&worker->process, &worker->reader.text))
		return WORKER_DIED;
	size_t count = 0;
	uint64_t address;
	struct slice body;
	enum answer_status status;
	while ((status = answer_next(&worker->reader, &address, &body)) == ANSWER_READY) {
		if (address == 0)
			continue;
		struct request *request = worker->pending.first;
		if (!request || request->address != address || !answer_parse(body, &request->answer))
			break;
		request_queue_push(done, request_queue_pop(&worker->pending));
		count++;
	}
	if (count)
		note_answers(worker, count);
	return status == ANSWER_INCOMPLETE ? WORKER_OK : WORKER_GARBLED;
}
