#include "blocked_call.h"

#include <fcntl.h>
#include <limits.h>
#include <poll.h>
#include <sys/epoll.h>
#include <sys/select.h>
#include <sys/syscall.h>
#include <sys/wait.h>

#include "../memory.h"
#include "../proc.h"
#include "base/cursor.h"
#include "base/duration.h"

#define MAX_POLLED 64
/* No timeout that matters is longer, and a sum of such cannot overflow. */
#define MAX_TIMEOUT_SECONDS INT32_MAX

enum call_form {
	FORM_PLAIN,
	FORM_WAIT4,
	FORM_WAITID,
	FORM_FCNTL,
	FORM_OPEN,   /* a path, with no folder before it */
	FORM_POLL,   /* an array and its length */
	FORM_SELECT, /* a count, and sets for reading and writing */
	FORM_EPOLL,  /* a descriptor */
};

struct known_call {
	long number;
	enum blocked_kind kind;
	enum call_form form;
	int timeout_argument;
	int64_t fraction_ns; /* the unit of the second word of the timeout that it points to; 0 for milliseconds */
};

/* Newer processors lack the older calls, and older headers the newer ones. */
static const struct known_call known_calls[] = {
    {SYS_restart_syscall, BLOCKED_RESUMED},
    {SYS_clone, BLOCKED_NOT},
    {SYS_waitid, BLOCKED_WAIT, FORM_WAITID},
    {SYS_rt_sigsuspend, BLOCKED_SIGNAL},
    {SYS_read, BLOCKED_READ},
    {SYS_readv, BLOCKED_READ},
    {SYS_recvfrom, BLOCKED_READ},
    {SYS_recvmsg, BLOCKED_READ},
    {SYS_write, BLOCKED_WRITE},
    {SYS_writev, BLOCKED_WRITE},
    {SYS_sendto, BLOCKED_WRITE},
    {SYS_sendmsg, BLOCKED_WRITE},
    {SYS_epoll_pwait, BLOCKED_POLL, FORM_EPOLL, 3},
    {SYS_pread64, BLOCKED_DESCRIPTOR},
    {SYS_pwrite64, BLOCKED_DESCRIPTOR},
    {SYS_fsync, BLOCKED_DESCRIPTOR},
    {SYS_fdatasync, BLOCKED_DESCRIPTOR},
    {SYS_getdents64, BLOCKED_DESCRIPTOR},
    {SYS_connect, BLOCKED_DESCRIPTOR},
    {SYS_accept4, BLOCKED_DESCRIPTOR},
    {SYS_flock, BLOCKED_LOCK},
    {SYS_openat, BLOCKED_OPEN},
#ifdef SYS_accept
    {SYS_accept, BLOCKED_DESCRIPTOR},
#endif
#ifdef SYS_open
    {SYS_open, BLOCKED_OPEN, FORM_OPEN},
#endif
#ifdef SYS_wait4
    {SYS_fcntl, BLOCKED_LOCK, FORM_FCNTL},
    {SYS_futex, BLOCKED_FUTEX},
    {SYS_recvmmsg, BLOCKED_READ},
    {SYS_wait4, BLOCKED_WAIT, FORM_WAIT4},
    {SYS_rt_sigtimedwait, BLOCKED_SIGNAL},
    {SYS_nanosleep, BLOCKED_SLEEP},
    {SYS_clock_nanosleep, BLOCKED_SLEEP},
    {SYS_ppoll, BLOCKED_POLL, FORM_POLL, 2, 1},
    {SYS_pselect6, BLOCKED_POLL, FORM_SELECT, 4, 1},
#endif
#ifdef SYS_poll
    {SYS_pause, BLOCKED_SIGNAL},
    {SYS_poll, BLOCKED_POLL, FORM_POLL, 2},
    {SYS_epoll_wait, BLOCKED_POLL, FORM_EPOLL, 3},
#endif
#ifdef SYS_select
    {SYS_select, BLOCKED_POLL, FORM_SELECT, 4, NS_PER_US},
#endif
#ifdef SYS_vfork
    {SYS_vfork, BLOCKED_NOT},
#endif
#ifdef SYS_clone3
    {SYS_clone3, BLOCKED_NOT},
#endif
#ifdef SYS_epoll_pwait2
    {SYS_epoll_pwait2, BLOCKED_POLL, FORM_EPOLL, 3, 1},
#endif
};

static struct known_call find_known(long number)
{
	for (size_t i = 0; i < COUNT_OF(known_calls); i++)
		if (known_calls[i].number == number)
			return known_calls[i];
	return (struct known_call){number, BLOCKED_OTHER};
}

static int int_argument(const struct blocked_call *call, int index)
{
	return (int)(uint32_t)call->arguments[index];
}

static enum blocked_kind classify(const struct blocked_call *call)
{
	struct known_call known = find_known(call->number);
	switch (known.form) {
	case FORM_WAIT4:
		return int_argument(call, 2) & WNOHANG ? BLOCKED_NOT : BLOCKED_WAIT;
	case FORM_WAITID:
		return (int_argument(call, 3) & (WEXITED | WNOHANG)) == WEXITED ? BLOCKED_WAIT : BLOCKED_OTHER;
	case FORM_FCNTL:
		return int_argument(call, 1) == F_SETLKW || int_argument(call, 1) == F_OFD_SETLKW ? BLOCKED_LOCK
		                                                                                  : BLOCKED_OTHER;
	case FORM_POLL:
		return int_argument(call, 1) ? BLOCKED_POLL : BLOCKED_SLEEP;
	case FORM_SELECT:
		return int_argument(call, 0) && (call->arguments[1] || call->arguments[2]) ? BLOCKED_POLL
		                                                                           : BLOCKED_SLEEP;
	default:
		return known.kind;
	}
}

struct blocked_call blocked_call_parse(struct slice text)
{
	struct blocked_call call = {BLOCKED_UNKNOWN};
	if (slice_starts_with(text, "running"))
		return (struct blocked_call){BLOCKED_NOT};
	if (slice_starts_with(text, "-1 "))
		return (struct blocked_call){BLOCKED_NOT, BLOCKED_OUTSIDE_CALL};
	struct cursor cur = cursor_from_slice(text);
	int64_t number;
	if (!cursor_decimal(&cur, &number))
		return call;
	for (size_t i = 0; i < BLOCKED_ARGUMENT_COUNT; i++)
		if (!cursor_skip(&cur, " 0x") || !cursor_hex(&cur, &call.arguments[i]))
			return call;
	call.number = (long)number;
	call.kind = classify(&call);
	return call;
}

struct blocked_call blocked_call_read(pid_t tid, struct buffer *scratch)
{
	proc_read(tid, "syscall", scratch);
	return blocked_call_parse(buffer_slice(scratch));
}

/* A wait for a process group or a pidfd is taken to include the child. */
bool blocked_call_awaits(const struct blocked_call *call, pid_t child)
{
	if (call->kind != BLOCKED_WAIT)
		return false;
	if (find_known(call->number).form == FORM_WAIT4)
		return int_argument(call, 0) <= 0 || int_argument(call, 0) == child;
	return int_argument(call, 0) != P_PID || int_argument(call, 1) == child;
}

/* The futex of a join holds the id of the thread until that ends. */
pid_t blocked_call_joined_thread(const struct blocked_call *call)
{
	return call->kind == BLOCKED_FUTEX && !blocked_call_futex_has_timeout(call) ? MAX(int_argument(call, 2), 0)
	                                                                            : 0;
}

bool blocked_call_futex_has_timeout(const struct blocked_call *call)
{
	return call->arguments[3];
}

struct opened_path blocked_call_opened_path(const struct blocked_call *call)
{
	if (find_known(call->number).form == FORM_OPEN)
		return (struct opened_path){AT_FDCWD, call->arguments[0]};
	return (struct opened_path){int_argument(call, 0), call->arguments[1]};
}

int64_t blocked_call_timeout_ns(const struct blocked_call *call, pid_t tid)
{
	struct known_call known = find_known(call->number);
	if (!known.fraction_ns) {
		int milliseconds = int_argument(call, known.timeout_argument);
		return milliseconds < 0 ? UNKNOWN : milliseconds * NS_PER_MS;
	}
	uint64_t address = call->arguments[known.timeout_argument];
	unsigned long words[2];
	if (!address || !memory_read_uncached(tid, address, words, sizeof(words)) ||
	    words[0] > MAX_TIMEOUT_SECONDS || words[1] > NS_PER_SECOND)
		return UNKNOWN;
	return (int64_t)words[0] * NS_PER_SECOND + (int64_t)words[1] * known.fraction_ns;
}

static void add_polled(struct polled_descriptors *out, int64_t number, bool for_reading, bool for_writing)
{
	if ((for_reading || for_writing) && number >= 0 && number <= INT_MAX && out->count < MAX_POLLED)
		VECTOR_PUSH(out, {(int)number, !for_reading});
}

static void add_array(const struct blocked_call *call, pid_t tid, struct polled_descriptors *out)
{
	struct pollfd entries[MAX_POLLED];
	size_t count = MIN((uint32_t)call->arguments[1], COUNT_OF(entries));
	if (!memory_read_uncached(tid, call->arguments[0], entries, count * sizeof(*entries)))
		return;
	for (size_t i = 0; i < count; i++)
		add_polled(out, entries[i].fd, entries[i].events & POLLIN, entries[i].events & POLLOUT);
}

static void add_sets(const struct blocked_call *call, pid_t tid, struct polled_descriptors *out)
{
	const size_t word_bits = sizeof(long) * CHAR_BIT;
	size_t count = MIN((uint32_t)call->arguments[0], FD_SETSIZE);
	fd_set sets[2] = {0};
	for (size_t i = 0; i < COUNT_OF(sets); i++)
		if (call->arguments[1 + i])
			memory_read_uncached(tid, call->arguments[1 + i], &sets[i],
			                     (count + word_bits - 1) / word_bits * sizeof(long));
	for (int number = 0; number < (int)count; number++)
		add_polled(out, number, FD_ISSET(number, &sets[0]), FD_ISSET(number, &sets[1]));
}

void blocked_call_add_epolled(struct slice info, struct polled_descriptors *out)
{
	for (struct slice line; slice_split(&info, '\n', &line);) {
		struct cursor cur = cursor_from_slice(line);
		int64_t number;
		uint64_t events;
		if (cursor_skip(&cur, "tfd:") && cursor_skip_blanks(&cur) && cursor_decimal(&cur, &number) &&
		    cursor_skip(&cur, " events:") && cursor_skip_blanks(&cur) && cursor_hex(&cur, &events))
			add_polled(out, number, events & EPOLLIN, events & EPOLLOUT);
	}
}

void blocked_call_list_polled(const struct blocked_call *call, pid_t tid, struct polled_descriptors *out,
                              struct buffer *scratch)
{
	out->count = 0;
	enum call_form form = find_known(call->number).form;
	if (form == FORM_POLL) {
		add_array(call, tid, out);
	} else if (form == FORM_SELECT) {
		add_sets(call, tid, out);
	} else {
		proc_read_path(proc_descriptor_path(tid, "fdinfo", int_argument(call, 0)).text, scratch);
		blocked_call_add_epolled(buffer_slice(scratch), out);
	}
}
