/* The addresses that wait for an answer, in queues that link them without allocating. */
#pragma once
#include "addr2line/pool.h"
#include "base/vector.h"

struct waiter {
	pool_callback *callback;
	void *context;
};

/** One distinct address of one object. Once answered, it is the cache's entry. */
struct request {
	uint64_t address;
	struct request *next; /* in the one queue that holds it */
	VECTOR(struct waiter) waiters;
	struct source_locations answer;
	bool is_answered;
	bool is_suspect; /* it may have crashed a process */
};

struct request_queue {
	struct request *first, *last;
	size_t count;
};

void request_queue_push(struct request_queue *queue, struct request *request);
/** NULL if it is empty. */
struct request *request_queue_pop(struct request_queue *queue);
/** Moves all of `front` ahead of what `queue` holds. */
void request_queue_prepend(struct request_queue *queue, struct request_queue *front);
/** Sorts by address. */
void request_queue_sort(struct request_queue *queue);
