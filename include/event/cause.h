/* Why time passed in a process: it computed, or it waited for something. Plain data. */
#pragma once
#include "base/duration.h"

enum cause {
	CAUSE_CPU,
	CAUSE_CORE, /* ready to run, and waiting for a core */
	CAUSE_TRACER,
	CAUSE_FIRST_BLOCKED,
	CAUSE_DISK = CAUSE_FIRST_BLOCKED,
	CAUSE_NETWORK,
	CAUSE_LOCK,
	CAUSE_PIPE,
	CAUSE_TIMER,
	CAUSE_INPUT, /* reading the terminal */
	CAUSE_STOPPED,
	CAUSE_UNKNOWN,
	CAUSE_COUNT,
};

/** A window of time in which a process was blocked on one thing, all along or again and again. */
struct blocked_time {
	enum cause cause;
	struct slice on; /* the file or the network peer; empty if there is none or it is not known */
	int64_t from_ns, until_ns;
	int64_t ns;     /* how much of the window it was blocked for */
	uint32_t count; /* how many separate waits were seen to begin in the window */
	bool is_open;   /* it was still blocked when the log ended */
};

static inline bool cause_is_blocked(enum cause cause)
{
	return cause >= CAUSE_FIRST_BLOCKED;
}

/** Its name in the log and in JSON. */
static inline const char *cause_name(enum cause cause)
{
	static const char *const names[CAUSE_COUNT] = {
	    [CAUSE_CPU] = "cpu",         [CAUSE_CORE] = "core",       [CAUSE_TRACER] = "tracer",
	    [CAUSE_DISK] = "disk",       [CAUSE_NETWORK] = "network", [CAUSE_LOCK] = "lock",
	    [CAUSE_PIPE] = "pipe",       [CAUSE_TIMER] = "timer",     [CAUSE_INPUT] = "input",
	    [CAUSE_STOPPED] = "stopped", [CAUSE_UNKNOWN] = "unknown",
	};
	return names[cause];
}
