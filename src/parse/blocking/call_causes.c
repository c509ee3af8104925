#include "call_causes.h"

#include "call_text.h"

#define TRANSFERS "read write readv writev pread64 pwrite64 sendfile splice copy_file_range getdents64"
#define SOCKET_CALLS "connect accept accept4 recvfrom recvmsg recvmmsg sendto sendmsg sendmmsg"
#define SYNCS "fsync fdatasync sync syncfs msync sync_file_range"
#define OTHER_WAITS                                                                                            \
	"wait4 waitid waitpid futex pause rt_sigsuspend rt_sigtimedwait vfork semop semtimedop msgrcv "            \
	"mq_timedreceive io_getevents io_uring_enter"

static struct call_cause waits_for(enum cause cause)
{
	return (struct call_cause){cause, GAP_IS_WAIT, INT64_MAX};
}

static struct call_cause of_transfer(enum open_file_kind kind)
{
	static const struct call_cause by_kind[] = {
	    [OPEN_UNKNOWN] = {CAUSE_UNKNOWN, GAP_IS_UNCLEAR, INT64_MAX},
	    [OPEN_REGULAR] = {CAUSE_DISK, GAP_IS_COMPUTING, INT64_MAX},
	    [OPEN_TERMINAL] = {CAUSE_INPUT, GAP_IS_WAIT, INT64_MAX},
	    [OPEN_PIPE] = {CAUSE_PIPE, GAP_IS_UNCLEAR, INT64_MAX},
	    [OPEN_FIFO] = {CAUSE_PIPE, GAP_IS_WAIT, INT64_MAX},
	    [OPEN_SOCKET] = {CAUSE_NETWORK, GAP_IS_WAIT, INT64_MAX},
	};
	return by_kind[kind];
}

/* A socket among the descriptors says more than a pipe, which event loops keep for waking themselves. */
static enum open_file_kind pick_descriptor(const struct open_files *table, struct slice list,
                                           const char *separator, struct buffer *on)
{
	enum open_file_kind best = OPEN_UNKNOWN;
	struct slice chosen = SLICE("");
	for (; list.length; list = call_text_after(list, separator)) {
		enum open_file_kind kind = open_files_describe(table, list, on);
		if (kind > best && kind != OPEN_REGULAR) {
			best = kind;
			chosen = list;
		}
	}
	return open_files_describe(table, chosen, on);
}

static struct call_cause of_poll(const struct open_files *table, struct slice name, struct slice arguments,
                                 struct buffer *on)
{
	bool is_select = slice_find(name, "select"), is_epoll = slice_starts_with(name, "epoll");
	const char *result = slice_find_last(arguments, " = ");
	struct slice given = result ? slice_between(arguments.data, result) : arguments;
	struct slice list = is_epoll    ? slice_until(given, " ")
	                    : is_select ? call_text_after(given, "[")
	                                : call_text_after(given, "fd=");
	enum open_file_kind kind =
	    pick_descriptor(table, is_select ? slice_until(list, "{") : list, is_select ? " " : "fd=", on);
	/* An event loop with no socket is waiting for a timer if its wait times out. */
	bool is_timer = !list.length || (is_epoll && kind == OPEN_UNKNOWN && call_text_result(arguments) == 0);
	struct call_cause cause = waits_for(is_timer ? CAUSE_TIMER : of_transfer(kind).cause);
	cause.timeout_ns = call_text_duration_ns(given);
	const char *comma =
	    slice_is(name, "poll") || slice_is(name, "epoll_wait") ? slice_find_last(given, ", ") : NULL;
	int64_t ms = comma ? call_text_number(slice_between(comma + 2, slice_end(given))) : -1;
	if (ms >= 0 && ms <= INT32_MAX)
		cause.timeout_ns = ms * NS_PER_MS;
	return cause;
}

static struct call_cause of_open(const struct map *fifos, struct slice arguments, struct buffer *on)
{
	call_text_string(arguments, on);
	/* Opening a named pipe that the log does not show to be one looks like a slow file system. */
	return map_find(fifos, buffer_slice(on)) ? waits_for(CAUSE_PIPE)
	                                         : (struct call_cause){CAUSE_UNKNOWN, GAP_IS_UNCLEAR, INT64_MAX};
}

struct call_cause call_cause_of(const struct open_files *table, const struct map *fifos, struct slice name,
                                struct slice arguments, struct buffer *on)
{
	enum open_file_kind kind = open_files_describe(table, arguments, on);
	if (slice_is_in_list(name, TRANSFERS)) {
		bool is_output = slice_find(name, "write");
		struct call_cause cause = of_transfer(kind == OPEN_TERMINAL && is_output ? OPEN_UNKNOWN : kind);
		/* A write blocks only once a buffer is full, and a program often computes after it. */
		if (is_output && cause.gap == GAP_IS_WAIT)
			cause.gap = GAP_IS_UNCLEAR;
		return cause;
	}
	if (slice_is_in_list(name, SOCKET_CALLS)) {
		if (slice_is(name, "connect"))
			call_text_address(arguments, on);
		struct call_cause cause = of_transfer(kind == OPEN_PIPE ? kind : OPEN_SOCKET);
		cause.gap = slice_starts_with(name, "send") ? GAP_IS_UNCLEAR : cause.gap;
		return cause;
	}
	if (slice_is_in_list(name, SYNCS))
		return waits_for(CAUSE_DISK);
	if (slice_is(name, "flock") ? !slice_find(arguments, "LOCK_NB") && !slice_find(arguments, "LOCK_UN")
	                            : slice_starts_with(name, "fcntl") && slice_find(arguments, "SETLKW") &&
	                                  !slice_find(arguments, "F_UNLCK"))
		return waits_for(CAUSE_LOCK);
	if (slice_find(name, "poll") || slice_find(name, "select"))
		return slice_starts_with(name, "epoll_c") ? waits_for(CAUSE_CPU) : of_poll(table, name, arguments, on);
	if (slice_starts_with(name, "open"))
		return of_open(fifos, arguments, on);
	on->length = 0;
	if (slice_find(name, "nanosleep"))
		return (struct call_cause){CAUSE_TIMER, GAP_IS_WAIT,
		                           slice_find(arguments, "ABSTIME") ? INT64_MAX
		                                                            : call_text_duration_ns(arguments)};
	if (slice_is(name, "futex") && slice_find(arguments, "FUTEX_WAKE"))
		return waits_for(CAUSE_CPU);
	if (slice_find(arguments, "ETIMEDOUT") && slice_is(name, "futex"))
		return waits_for(CAUSE_TIMER);
	return waits_for(slice_is_in_list(name, OTHER_WAITS) ? CAUSE_UNKNOWN : CAUSE_CPU);
}
