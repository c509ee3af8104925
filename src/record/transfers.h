/*
 * Completes a blocking write, or a receive with MSG_WAITALL, that an ignored signal has cut short.
 *
 * Such a call returns the count so far instead of restarting. The thread is made to repeat it for the remaining
 * bytes, and then gets its registers back with the total as the result. See restarts.h for why it was woken.
 */
#pragma once
#include "stops.h"
#include "waits/watcher.h"

struct transfers VECTOR_OF(struct transfer *);

/* If one of these two returns true, the thread must be resumed with PTRACE_SYSCALL. */

/** The thread of the process `pid` is stopped on receiving a signal. */
bool transfers_note_signal(struct transfers *transfers, struct stop stop, pid_t pid,
                           const struct wait_watcher *watcher);
/** The thread is stopped as it enters or leaves a system call. */
bool transfers_note_syscall(struct transfers *transfers, pid_t tid);

/** Call this at every other kind of stop, and at a death. The call then returns its short count. */
void transfers_abandon(struct transfers *transfers, pid_t tid);
/** Restores every thread that is still in a repeated call. Call this in the tracing thread before it ends. */
void transfers_finish(struct transfers *transfers);
