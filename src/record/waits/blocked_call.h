/* Reads from /proc/TID/syscall what a thread is blocked on, without stopping it. */
#pragma once
#include <sys/types.h>

#include "base/buffer.h"
#include "base/vector.h"

enum blocked_kind {
	BLOCKED_UNKNOWN,
	BLOCKED_NOT,     /* it runs, or waits for a core, a page or the tracer */
	BLOCKED_RESUMED, /* in a timed call that a signal interrupted, which no longer shows */
	BLOCKED_WAIT,    /* for the end of a child */
	BLOCKED_SIGNAL,  /* for a signal, as some shells wait for a child */
	BLOCKED_SLEEP,   /* for a timer alone */
	BLOCKED_READ,
	BLOCKED_WRITE,
	BLOCKED_POLL,       /* poll, select or epoll */
	BLOCKED_DESCRIPTOR, /* in some other call on its first argument, such as fsync or connect */
	BLOCKED_LOCK,       /* for a lock on the file that is its first argument */
	BLOCKED_OPEN,
	BLOCKED_FUTEX,
	BLOCKED_OTHER,
};

/** The `number` of a BLOCKED_NOT that is neither running nor in a call, as in a page fault. */
#define BLOCKED_OUTSIDE_CALL (-1)

#define BLOCKED_ARGUMENT_COUNT 5

struct blocked_call {
	enum blocked_kind kind;
	long number;
	uint64_t arguments[BLOCKED_ARGUMENT_COUNT];
};

struct polled_descriptor {
	int number;
	bool for_writing;
};

struct polled_descriptors VECTOR_OF(struct polled_descriptor);

/** The thread must run a program of this program's word size, or the numbers of its calls mean something else.
 */
struct blocked_call blocked_call_read(pid_t tid, struct buffer *scratch);
struct blocked_call blocked_call_parse(struct slice text);

/** Whether it is a wait that could return `child`, which is numbered as the thread sees it. */
bool blocked_call_awaits(const struct blocked_call *call, pid_t child);

/** The thread that it waits for in pthread_join, or 0. It may be some other value that the futex holds. */
pid_t blocked_call_joined_thread(const struct blocked_call *call);
/** Takes a BLOCKED_FUTEX. */
bool blocked_call_futex_has_timeout(const struct blocked_call *call);

struct opened_path {
	int folder; /* a descriptor, or AT_FDCWD */
	uint64_t address;
};

/** Takes a BLOCKED_OPEN. */
struct opened_path blocked_call_opened_path(const struct blocked_call *call);

/* These take a BLOCKED_POLL. */

/** How long it may last; UNKNOWN if it has no limit. */
int64_t blocked_call_timeout_ns(const struct blocked_call *call, pid_t tid);
/** Replaces the contents of `out` with what it watches, or the first part of a long list. */
void blocked_call_list_polled(const struct blocked_call *call, pid_t tid, struct polled_descriptors *out,
                              struct buffer *scratch);
/** Appends those in the text of an epoll descriptor's fdinfo. */
void blocked_call_add_epolled(struct slice info, struct polled_descriptors *out);
