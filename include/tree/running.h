/* What was still running when a log ends before its command did, or when the command was cancelled. */
#pragma once
#include "tree/forest.h"

struct running_exec {
	uint32_t exec;
	int64_t age_ns;
	enum cause cause;
	bool is_blocked; /* even if the cause is unknown */
	struct slice on; /* as in struct blocked_time */
	uint32_t peer;   /* the running exec at the other end of its pipe or lock, or FOREST_NONE */
};

struct running {
	/* The exec that the run was waiting for, then the others without a running child, oldest first. */
	VECTOR(struct running_exec) execs;
	int64_t elapsed_ns; /* of the run at that moment */
	bool was_cancelled;
	int cancel_signal; /* 0 for a timeout */
};

/** Whether the log is of a command that did not run to its end. If not, nothing counts as running. */
static inline bool running_applies(const struct summary *summary)
{
	return summary->log.timed && !summary->log.interrupted && (summary->cut_off || summary->log.cancelled_ns);
}

void running_init(struct running *running, const struct forest *forest, const struct summary *summary);
/** Safe on all zeroes. */
void running_deinit(struct running *running);
