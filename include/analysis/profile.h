/*
 * What one exec did with its time, from its system calls: totals by name, the longest calls and the longest
 * gaps. A call's time is exact where -T or a resumed line tells it. Otherwise it is bounded by its thread's
 * next line, and then the same stretch is also the bound of the gap after the call.
 */
#pragma once
#include "base/buffer.h"
#include "base/idmap.h"
#include "base/map.h"
#include "base/vector.h"
#include "model/exec.h"

struct call_total {
	struct slice name;
	uint64_t count;
	int64_t ns, longest_ns;
	int64_t bounded_ns; /* the part of `ns` that is only an upper bound */
};

/** A call, or the gap after one. */
struct stretch {
	int64_t start_ns, ns;
	struct slice name; /* of the call */
	char *text;        /* the call as the log has it, but never an exec's arguments or environment */
	int32_t tid;
	bool is_bound;      /* it lasted at most this long */
	bool is_unfinished; /* the exec or the log ended first */
};

/** The longest of those offered. */
struct stretches {
	VECTOR(struct stretch) kept;
	int64_t threshold_ns; /* what is no longer than this cannot be among them */
};

/** Set `limit`, and zero the rest. */
struct profile {
	size_t limit; /* of each list */

	/* After profile_finish(), longest first. */
	VECTOR(struct call_total) totals;
	struct stretches calls, gaps;
	uint64_t call_count, thread_count;
	/*
	 * Summed over threads.
	 * `unsplit_ns` lies in calls or in the gaps after them: the log does not tell which.
	 */
	int64_t in_calls_ns, in_gaps_ns, unsplit_ns;

	struct map totals_by_name;
	struct idmap threads;
};

/** Takes an EVENT_CALL. Memory follows the living threads and `limit`, not the number of calls. */
void profile_add(struct profile *profile, const struct exec *exec, const struct event *event);
/** Once the exec's end is known. */
void profile_finish(struct profile *profile, const struct exec *exec);
void profile_deinit(struct profile *profile);
