#include "restarts.h"

#include <elf.h>
#include <errno.h>
#include <signal.h>
#include <sys/ptrace.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <sys/user.h>
#include <sys/wait.h>
#include <unistd.h>

#include "memory.h"
#include "proc.h"

/* The kernel's internal code for a call that restarts unless a signal handler runs. */
#define ERESTARTNOHAND 514
#ifndef SYS_epoll_pwait2
#define SYS_epoll_pwait2 441
#endif

struct call_registers {
	long number, result;
	uint64_t arguments[5];
};

#if defined(__x86_64__) && defined(__LP64__)

static bool read_call(pid_t tid, struct call_registers *call)
{
	struct user_regs_struct r;
	struct iovec all = {&r, sizeof(r)};
	if (ptrace(PTRACE_GETREGSET, tid, (long)NT_PRSTATUS, &all) != 0 || all.iov_len != sizeof(r))
		return false;
	*call = (struct call_registers){(long)r.orig_rax, (long)r.rax, {r.rdi, r.rsi, r.rdx, r.r10, r.r8}};
	return true;
}

static void set_result(pid_t tid, long result)
{
	ptrace(PTRACE_POKEUSER, tid, offsetof(struct user_regs_struct, rax), result);
}

#else

/* On Arm the result has overwritten the call's first argument by the time of the signal, so it cannot restart.
 */
static bool read_call(pid_t tid, struct call_registers *call)
{
	(void)tid, (void)call;
	return false;
}

static void set_result(pid_t tid, long result)
{
	(void)tid, (void)result;
}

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
static int64_t timeout_ns_of(const struct interruptible_call *kind, const struct call_registers *call,
                             pid_t pid, pid_t tid)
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
		if (call->tid == tid)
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
	struct call_registers call = {0};
	const struct interruptible_call *kind =
	    read_call(tid, &call) && call.result == -EINTR ? find_interruptible(call.number) : NULL;
	if ((!kind && !known) || !proc_ignores_signal(tid, WSTOPSIG(stop.status))) {
		restarts_forget(calls, tid);
		return false;
	}
	if (kind)
		set_result(tid, -ERESTARTNOHAND);
	if (known) {
		known->phase = CALL_RESTARTING;
		return true;
	}

	int64_t timeout_ns = timeout_ns_of(kind, &call, pid, tid);
	if (timeout_ns == UNKNOWN)
		return false;
	/* The call's start was not seen. The latest possible one is taken, so that it never times out early. */
	int64_t start_ns = watcher_asleep_since(watcher, stop.stamp);
	VECTOR_PUSH(calls, {tid, duration_add(start_ns, timeout_ns), kind->timeout_result, CALL_RESTARTING});
	return true;
}

bool restarts_note_syscall(struct restarted_calls *calls, struct stamp thread)
{
	struct restarted_call *known = find(calls, thread.tid);
	if (known && known->phase == CALL_RESTARTING) {
		known->phase = CALL_RUNNING;
		return true;
	}
	struct call_registers call = {0};
	if (known && known->phase == CALL_RUNNING && read_call(thread.tid, &call) && call.result == -EINTR) {
		known->phase = CALL_INTERRUPTED;
		if (thread.epoch_ns < known->deadline_ns)
			return true;
		set_result(thread.tid, known->timeout_result);
	}
	restarts_forget(calls, thread.tid);
	return false;
}

void restarts_tick(const struct restarted_calls *calls, int64_t epoch_ns)
{
	VECTOR_EACH(call, calls)
		if (call->phase == CALL_RUNNING && epoch_ns >= call->deadline_ns)
			ptrace(PTRACE_INTERRUPT, call->tid, 0L, 0L);
}
