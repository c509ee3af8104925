/*
 * Finds out what each process waits for, and writes the `wait` and `blocked` lines of docs/recorded-log.md.
 *
 * Stopping a task at its waits and reads would slow it. So the watcher samples each process through /proc at
 * each tick, and a parent when its child exits. The sample at the exit is not enough by itself: most programs
 * close their output first, which wakes the parent.
 */
#pragma once
#include "../log_lines.h"
#include "base/vector.h"
#include "blocked_call.h"

struct wait_watcher;

/**
 * Both are borrowed. NULL if this kernel does not show what a thread is blocked on. By the time the watcher is
 * destroyed, `warnings` says what could not be seen.
 */
struct wait_watcher *watcher_create(struct buffer *lines, struct strings *warnings);
/* Each of the rest does nothing if `watcher` is NULL. */
void watcher_destroy(struct wait_watcher *watcher);

/** Thread `forker.tid` of the process `parent` has made the process `child`. `parent` is 0 for a root. */
void watcher_note_fork(struct wait_watcher *watcher, pid_t parent, struct stamp forker, pid_t child);
void watcher_note_thread(struct wait_watcher *watcher, pid_t pid);
/** Call it before the line of an exec, so that what is written here is about the program that it replaces. */
void watcher_note_replacement(struct wait_watcher *watcher, struct stamp leader);
void watcher_note_exec(struct wait_watcher *watcher, struct stamp leader, size_t word_size);
/** The process is about to receive a signal. */
void watcher_note_signal(struct wait_watcher *watcher, struct stamp leader, int signal_number);
/** A signal has stopped the process, or it goes on again. */
void watcher_note_stop(struct wait_watcher *watcher, struct stamp task, bool is_stopped);
/** The process is stopped at its exit. `waiter` is the thread that is blocked in a wait for it, or 0. */
void watcher_note_exit(struct wait_watcher *watcher, struct stamp leader, pid_t waiter);
/** The task may be a process or a thread. */
void watcher_note_death(struct wait_watcher *watcher, struct stamp task);

/** Samples every process. After a costly round, it skips ticks to bound its share of a core. */
void watcher_tick(struct wait_watcher *watcher, int64_t epoch_ns);
/** Writes the waits that are still open. The watcher does so by itself twice a second. */
void watcher_flush(struct wait_watcher *watcher, int64_t epoch_ns);

/**
 * For a stopped thread on Arm: the call that a signal has just woken it from. NULL unless the thread was
 * sampled in that call, and has run only once since.
 */
const struct blocked_call *watcher_interrupted_call(const struct wait_watcher *watcher, pid_t tid);
/** For a stopped thread: a time by which it was in the call that a signal has just woken it from. */
int64_t watcher_asleep_since(const struct wait_watcher *watcher, struct stamp thread);
