/* One addr2line process, the requests that it has been sent, and how fast it answers. */
#pragma once
#include "answer.h"
#include "coprocess.h"
#include "request_queue.h"

struct worker {
	struct coprocess process;
	struct answer_reader reader;
	struct request_queue pending;
	struct pool_object *object;
	bool isolates_addresses; /* a sentinel follows every address, so that a crash identifies the address */
	bool needs_sentinel;     /* the last address sent has nothing after it */
	int64_t progress_ns;     /* when it last answered, or was given work while idle */
	int64_t memory_checked_ns;
	int64_t busy_ns, first_answer_ns;
	int64_t cost_ns; /* the recent average time for one address; 0 until it is known */
	size_t answered;
};

/** Returns 0 or an errno. */
int worker_start(struct worker *worker, const struct pool_options *options, const char *path);
/** Returns its wait status. Its pending requests are left to the caller. */
int worker_stop(struct worker *worker);

/** How many requests to queue: enough to keep the worker busy, and few enough to share a backlog evenly. */
size_t worker_capacity(const struct worker *worker);
/** The time that the worker spent on loading, as opposed to answering. */
int64_t worker_warm_up_ns(const struct worker *worker);

/** Whether `cost_ns` has settled. Answers keep getting faster while debug information is being parsed. */
bool worker_has_steady_cost(const struct worker *worker);

void worker_add(struct worker *worker, struct request *request);
/** With a backlog, the next address will end the last answer, and no sentinel is needed. */
void worker_send(struct worker *worker, bool has_backlog);

enum worker_health {
	WORKER_OK,
	WORKER_DIED,
	WORKER_GARBLED,
	WORKER_TIMED_OUT,
};

/** Reads once, and moves the requests that now have their `answer` to `done`. */
enum worker_health worker_receive(struct worker *worker, struct request_queue *done);
