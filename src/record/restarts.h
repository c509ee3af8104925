/*
 * Keeps an ignored signal from interrupting a system call.
 *
 * The kernel drops such a signal, as SIGCHLD is by default, unless the process is traced. Most calls then
 * restart by themselves, but a few, such as epoll_wait, fail with EINTR. The tracer makes those restart too. A
 * restarted call would begin its timeout again, so it is followed until it returns, and ended at its original
 * deadline.
 */
#pragma once
#include "returned_call.h"
#include "stops.h"

struct restarted_call {
	struct returned_call original;
	int64_t deadline_ns; /* INT64_MAX if it has none */
	long timeout_result; /* what the call returns when its time is up */
	enum {
		CALL_RESTARTING,
		CALL_RUNNING,
		CALL_INTERRUPTED, /* it has failed with EINTR, and the signal is about to show */
	} phase;
};

struct restarted_calls VECTOR_OF(struct restarted_call);

/* If one of these two returns true, the thread must be resumed with PTRACE_SYSCALL. */

/** The thread of the process `pid` is stopped on receiving a signal. `watcher` may be NULL. */
bool restarts_note_signal(struct restarted_calls *calls, struct stop stop, pid_t pid,
                          struct wait_watcher *watcher);
/** The thread is stopped as it enters or leaves a system call. */
bool restarts_note_syscall(struct restarted_calls *calls, struct stamp thread);

/** Call this at every other kind of stop, and at a death. */
void restarts_forget(struct restarted_calls *calls, pid_t tid);
/** Interrupts the calls whose time is up. */
void restarts_tick(const struct restarted_calls *calls, int64_t epoch_ns);
