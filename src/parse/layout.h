/* How one log's lines are laid out. It is worked out once, from the first block that has strace lines. */
#pragma once
#include <stdint.h>

#include "base/slice.h"

/** March 1973. No clock is set earlier on purpose, and no delta is that long. */
#define EARLIEST_EPOCH (INT64_C(100000000) * 1000000000)
#define PID_DIGIT_LIMIT 7
/** -f prints its pids left-aligned in this many columns. */
#define PID_WIDTH 5

enum clock_style {
	CLOCK_ABSENT,
	CLOCK_EPOCH,    /* -ttt */
	CLOCK_OF_DAY,   /* -t, -tt */
	CLOCK_RELATIVE, /* -r */
};

struct layout {
	enum clock_style clock;
	int64_t resolution_ns, traced_call_ns; /* as in struct log_facts */
	/* A time below EARLIEST_EPOCH with fewer decimals is a number in foreign text, as in "2 error(s)". */
	uint8_t min_decimals;
	bool pid_column;   /* "1234 ", as -f -o writes it */
	bool pid_brackets; /* "[pid 1234] " was seen, as on standard error */
	/* --always-show-pid on standard error: a program's output can run into the pid column. */
	bool has_glued_pids;
	bool has_stacks, has_other_calls, has_all_calls; /* as in struct log_facts */
	bool has_descriptor_paths;                       /* -y */
	bool decorated;                                  /* see wrappers_has_decoration() */
	char *wrapper; /* a pattern for what a CI system or the like put before every line, or NULL */
};

/**
 * Whether a program's output may come before a line's columns,
 * so that the columns alone do not identify its task.
 */
static inline bool layout_is_shared(const struct layout *layout)
{
	return !layout->pid_column || layout->has_glued_pids;
}

/** False if `text` has no strace lines. Unless it `is_last`, a few lines that could be prose do not count. */
bool layout_detect(struct slice text, bool is_last, struct layout *layout);
void layout_deinit(struct layout *layout);
