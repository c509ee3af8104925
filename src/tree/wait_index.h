/* A run's evidence of waiting, sorted by process and checked against the processes' lifetimes. */
#pragma once
#include "tree/forest.h"

/** One event within this time of another is taken to follow from it. It allows for a busy machine. */
#define PROMPTLY_NS (20 * NS_PER_MS)

/** A time, never empty, in which `waiter` was blocked on another process and both were alive. */
struct blocked_stretch {
	uint32_t waiter, peer;
	int64_t from_ns, until_ns;
	uint8_t kind; /* enum wait_kind */
	bool is_guess;
	bool reaches_end; /* the peer's end is what ended it */
};

struct blocked_stretches VECTOR_OF(struct blocked_stretch);

/** The first signal that asked a process to end. */
struct stop_request {
	int64_t time_ns; /* 0 if there was none */
	bool is_from_parent;
};

/** What is known of how a process's end found its parent. */
struct end_evidence {
	bool has_verdict, was_polled;
	uint8_t verdict;      /* enum wait_kind */
	uint8_t asked_count;  /* of the waits that named it while it ran, up to a few */
	uint32_t stretch_end; /* where its own stretches end, among all */
};

struct wait_index {
	struct blocked_stretches stretches; /* by waiter, then by end */
	struct blocked_stretches deadlocks; /* likewise; the path does not follow these */
	struct stop_request *stop_requests; /* by process; NULL if the log has none */
	struct end_evidence *ends;          /* by process; NULL if the log has no evidence at all */
};

void wait_index_init(struct wait_index *index, const struct forest *forest);
void wait_index_deinit(struct wait_index *index);

/** Cuts the stretch to the lives of both processes, and sets `reaches_end`. Call wait_index_sort() afterwards.
 */
void wait_index_add_stretch(struct wait_index *index, const struct forest *forest,
                            struct blocked_stretch stretch);
void wait_index_sort(struct wait_index *index, const struct forest *forest);

static inline struct stop_request wait_index_stop_request(const struct wait_index *index, uint32_t process)
{
	return index->stop_requests ? index->stop_requests[process] : (struct stop_request){0};
}

static inline struct end_evidence wait_index_end(const struct wait_index *index, uint32_t process)
{
	return index->ends ? index->ends[process] : (struct end_evidence){0};
}

/**
 * The last stretch of `waiter` that begins before `time_ns`, or NULL. Those after it are forgotten, so the
 * times that are asked about must not rise.
 */
const struct blocked_stretch *wait_index_last_stretch(struct wait_index *index, uint32_t waiter,
                                                      int64_t time_ns);
