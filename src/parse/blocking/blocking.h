/*
 * Works out from the system calls of an strace log when each process was blocked, and on what. It stands
 * between the parser and its sink, passes the events on, and adds EVENT_BLOCKED.
 */
#pragma once
#include "event/event.h"

struct blocking;

/** It needs EVENT_CALL, and passes that on only if `passes_calls`. */
struct blocking *blocking_create(struct event_sink sink, const struct log_facts *facts, bool passes_calls);
void blocking_destroy(struct blocking *blocking);
struct event_sink blocking_sink(struct blocking *blocking);
/** Reports the waits that last until the end of the log. */
void blocking_finish(struct blocking *blocking);
