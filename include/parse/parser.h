/*
 * Reads a run and delivers its events in order.
 * The parser knows strace's syntax and nothing about processes.
 */
#pragma once
#include "event/event.h"
#include "event/facts.h"
#include "parse/run.h"
#include "parse/stacks.h"

/** More would only wait for the caller's thread, which takes the events in order. */
#define PARSE_THREAD_LIMIT 8

struct parse_request {
	struct event_sink sink; /* always called on the caller's thread */
	struct stack_table *stacks;
	bool wants_calls;   /* EVENT_CALL */
	bool wants_blocked; /* EVENT_BLOCKED_IN_CALL, for which every line of a full trace is parsed */
	bool allows_untimed;
	size_t thread_count; /* with the caller's; 0 is taken as 1. The events are the same for any number. */
	size_t block_size;   /* 0 for the usual one; tests use small ones */
	/** May be NULL. `total` is 0 for a pipe. Both count bytes, or for a -ff set files. */
	void (*on_progress)(void *context, uint64_t done, uint64_t total);
	void *progress_context;
};

/** `facts` may borrow from `run`. */
MUST_CHECK struct error *parse_run(const struct run *run, const struct parse_request *request,
                                   struct log_facts *facts);
