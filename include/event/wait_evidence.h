/* What a log shows of one process waiting, or not waiting, for another: its peer. Plain data. */
#pragma once
#include "base/duration.h"

enum wait_kind {
	/* The recorder saw the process blocked on its peer for a stretch of time. */
	WAIT_READ,     /* reading from a pipe or a socket that the peer holds */
	WAIT_WRITE,    /* writing to one */
	WAIT_POLL,     /* in poll, select or epoll on one, until the peer ended */
	WAIT_LOCK,     /* on a file lock that the peer holds */
	WAIT_DEADLOCK, /* in one of those ways, while the peer in turn waited for the process */
	WAIT_STOP,     /* waiting for a child that had been told to stop */

	/* What the recorder found when a child ended. With a `wait4` line and none of these, the parent waited. */
	WAIT_PIPE,      /* the parent was reading or writing a pipe that the child held */
	WAIT_WOKEN,     /* it slept until the child's end woke it, and then went on */
	WAIT_NAPPING,   /* it took one short sleep after another, and collected the child after the next */
	WAIT_BUSY,      /* it was computing */
	WAIT_ELSEWHERE, /* it was blocked on something else, such as a timer */
	WAIT_UNCLEAR,   /* it was idle, for a reason that did not show */

	WAIT_WATCHED, /* once in a log, of the root and itself: the recorder looked for all of the above */
	WAIT_NOTED_KINDS,

	/* From calls in the log. */
	WAIT_ASKED = WAIT_NOTED_KINDS, /* a wait that names the peer began, and did not return it on that line */
	WAIT_ADOPTED,                  /* a blocking wait returned the peer, which is another's orphan */
	WAIT_SIGNALLED, /* the peer asked the process to end. Where the sender is not in the log, the process is its
	                   own peer. */
};

struct wait_evidence {
	int32_t peer; /* a pid, as the process sees it in WAIT_ASKED and WAIT_ADOPTED */
	enum wait_kind kind;
	/* Counted from the start of the process. WAIT_ASKED and WAIT_SIGNALLED have their time in both; the rest
	 * may have 0. */
	int64_t from_ns, until_ns;
};

static inline bool wait_kind_is_stretch(enum wait_kind kind)
{
	return kind <= WAIT_STOP;
}

/** The value of `how` on the recorder's line, for a kind below WAIT_NOTED_KINDS. */
static inline const char *wait_kind_name(enum wait_kind kind)
{
	static const char *const names[WAIT_NOTED_KINDS] = {
	    [WAIT_READ] = "read",         [WAIT_WRITE] = "write",     [WAIT_POLL] = "poll",
	    [WAIT_STOP] = "stop",         [WAIT_PIPE] = "pipe",       [WAIT_WOKEN] = "woken",
	    [WAIT_NAPPING] = "napping",   [WAIT_BUSY] = "busy",       [WAIT_ELSEWHERE] = "elsewhere",
	    [WAIT_UNCLEAR] = "unclear",   [WAIT_WATCHED] = "watched", [WAIT_LOCK] = "lock",
	    [WAIT_DEADLOCK] = "deadlock",
	};
	return names[kind];
}
