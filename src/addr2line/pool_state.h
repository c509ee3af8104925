/* What the pool's files share: pool.c takes requests, pool_dispatch.c places them, pool_faults.c recovers. */
#pragma once
#include "base/idmap.h"
#include "base/map.h"
#include "worker.h"

/** An entry of `objects`, whose key is its path. */
struct pool_object {
	struct idmap requests;        /* by address */
	struct request_queue backlog; /* not yet given to a process */
	size_t unsorted;              /* requests since the backlog was last sorted */
	size_t worker_count;
	bool is_waiting;   /* it is in the pool's list */
	bool is_abandoned; /* every request is answered as unknown */
	size_t faults, faults_in_a_row, timeouts;
	size_t lost;      /* addresses given up on since the last warning */
	char *last_fault; /* completes "addr2line ..." */
};

struct pool {
	struct pool_options options;
	struct map objects;
	VECTOR(struct pool_object *) waiting; /* the objects that have a backlog, in serving order */
	VECTOR(struct worker *) workers;
	size_t max_workers; /* idle ones included */
	size_t open_count;  /* requests without an answer */
	struct pool_statistics statistics;

	bool has_answered; /* any process has answered, so the tool itself works */
	bool is_abandoned, has_warned;
	size_t faults_since_answer, timeouts_since_answer; /* since the last answer from any process */
	int64_t last_timeout_ns;
	char *last_fault;
};

/** Runs the callbacks of each request in the queue with its current `answer`, and empties the queue. */
void pool_deliver(struct pool *pool, struct request_queue *queue);

/** Puts the object at the end of the waiting list, if it has a backlog and is not there. */
void pool_enqueue_object(struct pool *pool, struct pool_object *object);
/** Starts processes and fills their queues, as far as the limits allow. */
void pool_dispatch(struct pool *pool);
/** Ends a process and moves its requests back to the backlog. Returns its wait status. */
int pool_retire(struct pool *pool, struct worker *worker);

void pool_handle_fault(struct pool *pool, struct worker *worker, enum worker_health health);
/** Gives up on one object. Takes over `fault`. */
void pool_abandon_object(struct pool *pool, struct pool_object *object, char *fault);
/** Gives up on everything, now and later. Takes over `fault`, which is NULL if nothing went wrong. */
void pool_abandon(struct pool *pool, char *fault);
