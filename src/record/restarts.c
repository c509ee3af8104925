#include "restarts.h"

#include <errno.h>
#include <signal.h>
#include <sys/ptrace.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include "memory.h"
#include "proc.h"

#ifndef SYS_epoll_pwait2
#define SYS_epoll_pwait2 441
#endif

enum timeout_kind {
	TIMEOUT_NONE,
	TIMEOUT_MILLISECONDS, /* an argument */
	TIMEOUT_TIMESPEC,     /* an argument points to it */
	TIMEOUT_SOCKET,       /* an option of the socket in the first argument */
};

/* The calls that fail with EINTR even if no handler runs, as signal(7) lists them. */
static const struct interruptible_call {
	long number;
	enum timeout_kind timeout;
	int where; /* the index of the argument, or the socket option */
	long timeout_result;
} interruptible_calls[] = {
#ifdef SYS_epoll_wait
    {SYS_epoll_wait, TIMEOUT_MILLISECONDS, 3, 0},
#endif
#ifdef SYS_io_uring_enter
    {SYS_io_uring_enter, TIMEOUT_NONE},
#endif
#ifdef SYS_semtimedop
    {SYS_semop, TIMEOUT_NONE},
    {SYS_semtimedop, TIMEOUT_TIMESPEC, 3, -EAGAIN},
#endif
#ifdef SYS_accept
    {SYS_accept, TIMEOUT_SOCKET, SO_RCVTIMEO, -EAGAIN},
#endif
    {SYS_epoll_pwait, TIMEOUT_MILLISECONDS, 3, 0},
    {SYS_epoll_pwait2, TIMEOUT_TIMESPEC, 3, 0},
    {SYS_io_getevents, TIMEOUT_TIMESPEC, 4, 0},
    {SYS_rt_sigtimedwait, TIMEOUT_TIMESPEC, 2, -EAGAIN},
    {SYS_accept4, TIMEOUT_SOCKET, SO_RCVTIMEO, -EAGAIN},
    {SYS_read, TIMEOUT_SOCKET, SO_RCVTIMEO, -EAGAIN},
    {SYS_readv, TIMEOUT_SOCKET, SO_RCVTIMEO, -EAGAIN},
    {SYS_recvfrom, TIMEOUT_SOCKET, SO_RCVTIMEO, -EAGAIN},
    {SYS_recvmsg, TIMEOUT_SOCKET, SO_RCVTIMEO, -EAGAIN},
    {SYS_recvmmsg, TIMEOUT_SOCKET, SO_RCVTIMEO, -EAGAIN},
    {SYS_connect, TIMEOUT_SOCKET, SO_SNDTIMEO, -EINPROGRESS},
    {SYS_write, TIMEOUT_SOCKET, SO_SNDTIMEO, -EAGAIN},
    {SYS_writev, TIMEOUT_SOCKET, SO_SNDTIMEO, -EAGAIN},
    {SYS_sendto, TIMEOUT_SOCKET, SO_SNDTIMEO, -EAGAIN},
    {SYS_sendmsg, TIMEOUT_SOCKET, SO_SNDTIMEO, -EAGAIN},
    {SYS_sendmmsg, TIMEOUT_SOCKET, SO_SNDTIMEO, -EAGAIN},
    {SYS_sendfile, TIMEOUT_SOCKET, SO_SNDTIMEO, -EAGAIN},
};

static const struct interruptible_call *find_interruptible(long number)
{
	for (size_t i = 0; i < COUNT_OF(interruptible_calls); i++)
		if (interruptible_calls[i].number == number)
			return &interruptible_calls[i];
	return NULL;
}

static int64_t socket_timeout_ns(pid_t pid, int descriptor, int option)
{
	AUTO_CLOSE int copy = proc_copy_descriptor(pid, descriptor);
	struct timeval limit = {0};
	socklen_t size = sizeof(limit);
	if (copy < 0 || getsockopt(copy, SOL_SOCKET, option, &limit, &size) != 0 ||
	    (!limit.tv_sec && !limit.tv_usec))
		return UNKNOWN;
	return duration_from_timespec((struct timespec){limit.tv_sec, limit.tv_usec * NS_PER_US});
}

/* UNKNOWN if the call has none. */
static int64_t timeout_ns_of(const struct interruptible_call *kind, const struct returned_call *call, pid_t pid,
                             pid_t tid)
{
	if (kind->timeout == TIMEOUT_SOCKET)
		return socket_timeout_ns(pid, (int)call->arguments[0], kind->where);
	uint64_t argument = call->arguments[kind->where];
	if (kind->timeout == TIMEOUT_MILLISECONDS && (int)argument >= 0)
		return (int)argument * NS_PER_MS;
	struct timespec limit;
	if (kind->timeout == TIMEOUT_TIMESPEC && argument &&
	    memory_read_uncached(tid, argument, &limit, sizeof(limit)))
		return duration_from_timespec(limit);
	return UNKNOWN;
}

static struct restarted_call *find(const struct restarted_calls *calls, pid_t tid)
{
	VECTOR_EACH(call, calls)
		if (call->original.tid == tid)
			return call;
	return NULL;
}

void restarts_forget(struct restarted_calls *calls, pid_t tid)
{
	struct restarted_call *call = find(calls, tid);
	if (call)
		*call = calls->items[--calls->count];
}

bool restarts_note_signal(struct restarted_calls *calls, struct stop stop, pid_t pid,
                          struct wait_watcher *watcher)
{
	pid_t tid = stop.stamp.tid;
	struct restarted_call *known = find(calls, tid);
	/* A second signal decides anew: if it has a handler, the call must fail after all. */
	if (known && known->phase == CALL_RESTARTING)
		returned_call_finish(&known->original, -EINTR);
	struct returned_call call;
	const struct interruptible_call *kind =
	    returned_call_read(tid, &call) && call.result == -EINTR ? find_interruptible(call.number) : NULL;
	if (!kind || !proc_ignores_signal(tid, WSTOPSIG(stop.status)) ||
	    !returned_call_complete(&call, known ? &known->original : NULL, watcher)) {
		restarts_forget(calls, tid);
		return false;
	}
	returned_call_repeat(&call);
	if (known) {
		known->original = call;
		known->phase = CALL_RESTARTING;
		return true;
	}

	int64_t timeout_ns = timeout_ns_of(kind, &call, pid, tid);
	/* The call's start was not seen. The latest possible one is taken, so that it never times out early. */
	int64_t deadline_ns =
	    timeout_ns == UNKNOWN ? INT64_MAX : duration_add(watcher_asleep_since(watcher, stop.stamp), timeout_ns);
	VECTOR_PUSH(calls, {call, deadline_ns, kind->timeout_result, CALL_RESTARTING});
	return true;
}

bool restarts_note_syscall(struct restarted_calls *calls, struct stamp thread)
{
	struct restarted_call *known = find(calls, thread.tid);
	if (known && known->phase == CALL_RESTARTING) {
		known->phase = CALL_RUNNING;
		return true;
	}
	struct returned_call call;
	if (known && known->phase == CALL_RUNNING && returned_call_read(thread.tid, &call) &&
	    call.result == -EINTR) {
		known->phase = CALL_INTERRUPTED;
		if (thread.epoch_ns < known->deadline_ns)
			return true;
		returned_call_finish(&call, known->timeout_result);
	}
	restarts_forget(calls, thread.tid);
	return false;
}

void restarts_tick(const struct restarted_calls *calls, int64_t epoch_ns)
{
	VECTOR_EACH(call, calls)
		if (call->phase == CALL_RUNNING && epoch_ns >= call->deadline_ns)
			ptrace(PTRACE_INTERRUPT, call->original.tid, 0L, 0L);
}
