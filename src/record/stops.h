/*
 * Collects the stops and deaths of traced tasks from the kernel, at a cost that does not grow with their
 * number.
 */
#pragma once
#include "base/vector.h"
#include "log_lines.h"

#define STOPS_RECENT_COUNT 16
/** The WSTOPSIG() of a stop at a system call. */
#define STOPS_SYSCALL (SIGTRAP | 0x80)

struct stop {
	struct stamp stamp;
	int status;
	/* At an exec and at the death of a process; else UNKNOWN. */
	int64_t cpu_ns;       /* of the process so far, without its children */
	int64_t peak_bytes;   /* the greatest peak of its programs so far and of the children that it has reaped */
	int64_t core_wait_ns; /* of this task so far; only at a death, but also of a thread */
};

/** Set `epoch_offset_ns`, and zero the rest. */
struct stop_collector {
	VECTOR(struct stop) batch;
	/* Added to the monotonic clock, so that setting the wall clock changes no duration. */
	int64_t epoch_offset_ns;

	pid_t recent[STOPS_RECENT_COUNT]; /* the tasks that are most likely to stop next, latest first */
	pid_t brief_task; /* set by the caller: it is dying too young to have waited long for a core */
	int64_t swept_ns;
	unsigned single_count;
	int pause_doublings;
	bool may_have_missed;
};

int64_t stops_now(const struct stop_collector *collector);
/** The task is likely to stop soon. */
void stops_expect(struct stop_collector *collector, pid_t tid);
/**
 * Sleeps until there is a stop or a signal is handled, and replaces `batch` with the stops that there are.
 * SIGCHLD must be blocked in every thread. False if there are no tasks left.
 */
bool stops_collect(struct stop_collector *collector, size_t task_count);
