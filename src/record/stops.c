/*
 * A wait for any task walks the kernel's list of them all, while a wait for one id does not. So with many
 * tasks, the pid in SIGCHLD selects the task to wait for. Signals that arrive together are merged, and the
 * stops that are missed that way are found by a full sweep, which is made less often the more tasks there are,
 * and the more sweeps in a row have found nothing.
 */
#include "stops.h"

#include <errno.h>
#include <signal.h>
#include <sys/ptrace.h>
#include <sys/resource.h>
#include <sys/wait.h>

#include "proc.h"

#define FEW_TASKS 4
#define SINGLES_PER_SWEEP 16
#define CROWD_SIZE 512
/* Several times what a sweep spends on a task. */
#define SWEEP_PAUSE_PER_TASK_NS INT64_C(500)
#define MAX_PAUSE_DOUBLINGS 6
/* Each wait of a sweep walks past the tasks that were taken before it. */
#define LARGEST_CROWD_BATCH 64

int64_t stops_now(const struct stop_collector *collector)
{
	return duration_now() + collector->epoch_offset_ns;
}

void stops_expect(struct stop_collector *collector, pid_t tid)
{
	size_t at = 0;
	while (at < STOPS_RECENT_COUNT - 1 && collector->recent[at] != tid)
		at++;
	memmove(collector->recent + 1, collector->recent, at * sizeof(tid));
	collector->recent[0] = tid;
}

/*
 * Takes a stop of `tid`, or of any task for 0. Returns 1 if there was one, 0 if not and -1 on failure. It peeks
 * first, because the clock of a dead process, which includes its exit, is gone once it is reaped.
 */
static int take(struct stop_collector *collector, pid_t tid, int options)
{
	siginfo_t found = {0};
	if (waitid(tid ? P_PID : P_ALL, (id_t)tid, &found, WEXITED | WNOWAIT | __WALL | options) != 0)
		return -1;
	if (!found.si_pid)
		return 0;

	struct stop stop = {{found.si_pid, stops_now(collector)}, 0, UNKNOWN, UNKNOWN, UNKNOWN};
	/* Only a leader has a clock. Other threads skip the rusage, which the kernel would sum over all threads. */
	if (found.si_code != CLD_TRAPPED || found.si_status >> 8 == PTRACE_EVENT_EXEC)
		stop.cpu_ns = proc_cpu_ns(found.si_pid);
	if (found.si_code != CLD_TRAPPED)
		stop.core_wait_ns =
		    found.si_pid == collector->brief_task ? 0 : proc_read_schedule(found.si_pid).core_wait_ns;
	struct rusage usage = {0};
	if (wait4(found.si_pid, &stop.status, __WALL | WNOHANG, stop.cpu_ns == UNKNOWN ? NULL : &usage) <= 0)
		return 1;
	if (stop.cpu_ns != UNKNOWN)
		stop.peak_bytes = (int64_t)usage.ru_maxrss * 1024;
	VECTOR_PUSH(&collector->batch, stop);
	stops_expect(collector, found.si_pid);
	return 1;
}

/*
 * Takes the stops before any is handled: the kernel offers the newest task first, which could starve the
 * others, and a timestamp should not include the work on another task.
 */
static bool sweep(struct stop_collector *collector, int options, size_t limit)
{
	int result;
	while ((result = take(collector, 0, options)) > 0 && collector->batch.count < limit)
		options = WNOHANG;
	collector->may_have_missed = result != 0;
	if (result == 0)
		collector->swept_ns = stops_now(collector);
	return result >= 0 || errno == EINTR;
}

/* Waits for at most `pause_ns`, unless nothing can have been missed. */
static void take_signalled(struct stop_collector *collector, int64_t pause_ns)
{
	sigset_t wanted;
	sigemptyset(&wanted);
	sigaddset(&wanted, SIGCHLD);
	struct timespec pause = {pause_ns / NS_PER_SECOND, pause_ns % NS_PER_SECOND};
	siginfo_t received;
	if (sigtimedwait(&wanted, &received, collector->may_have_missed ? &pause : NULL) != SIGCHLD)
		return;
	collector->may_have_missed = true;
	if (received.si_pid > 0)
		take(collector, received.si_pid, WNOHANG);
	for (size_t i = 0; i < STOPS_RECENT_COUNT; i++)
		if (collector->recent[i] && collector->recent[i] != received.si_pid)
			take(collector, collector->recent[i], WNOHANG);
}

static bool collect_in_crowd(struct stop_collector *collector, size_t task_count)
{
	int64_t pause_ns = (int64_t)task_count * SWEEP_PAUSE_PER_TASK_NS << collector->pause_doublings;
	pause_ns = collector->swept_ns + pause_ns - stops_now(collector);
	take_signalled(collector, MAX(pause_ns, 0));
	if (pause_ns > 0 || !collector->may_have_missed)
		return true;

	size_t signalled_count = collector->batch.count;
	bool has_tasks = sweep(collector, WNOHANG, LARGEST_CROWD_BATCH);
	/* A fork that came during the sweep makes two stops, and would have been signalled. */
	sigset_t pending;
	bool has_signal = sigpending(&pending) == 0 && sigismember(&pending, SIGCHLD);
	bool was_needed = collector->batch.count - signalled_count > (has_signal ? 2U : 0U);
	int doublings = collector->pause_doublings;
	collector->pause_doublings = was_needed ? doublings / 2 : MIN(doublings + 1, MAX_PAUSE_DOUBLINGS);
	return has_tasks;
}

bool stops_collect(struct stop_collector *collector, size_t task_count)
{
	collector->batch.count = 0;
	if (task_count >= CROWD_SIZE)
		return collect_in_crowd(collector, task_count);
	/* Of a few tasks, usually one runs. An occasional full sweep keeps it from starving the others. */
	bool takes_one = task_count <= FEW_TASKS && ++collector->single_count % SINGLES_PER_SWEEP;
	return sweep(collector, 0, takes_one ? 1 : SIZE_MAX);
}
