/*
 * Reads a run and delivers its events in order.
 * The parser knows strace's syntax and nothing about processes.
 */
#pragma once
#include "event/event.h"
#include "event/facts.h"
#include "parse/run.h"
#include "parse/stacks.h"

struct parse_request {
	struct event_sink sink; /* always called on the caller's thread */
	struct stack_table *stacks;
	bool wants_calls; /* EVENT_CALL */
	bool allows_untimed;
	bool uses_second_thread; /* the events are the same either way */
	size_t block_size;       /* 0 for the usual one; tests use small ones */
	/** May be NULL. `total` is 0 for a pipe. Both count bytes, or for a -ff set files. */
	void (*on_progress)(void *context, uint64_t done, uint64_t total);
	void *progress_context;
};

/** `facts` may borrow from `run`. */
MUST_CHECK struct error *parse_run(const struct run *run, const struct parse_request *request,
                                   struct log_facts *facts);
