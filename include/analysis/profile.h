/*
 * What one exec, or a whole run, did with its time, from its system calls: totals by name, the longest calls
 * and the longest gaps. A call's time is exact where -T or a resumed line gives it. Otherwise it is bounded by
 * its thread's next line, and then the same stretch is also the bound of the gap after the call.
 */
#pragma once
#include "analysis/cause_times.h"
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
	uint32_t exec_id;   /* 0 if the task had made no exec */
	bool is_bound;      /* it lasted at most this long */
	bool is_unfinished; /* the exec or the log ended first */
};

/** The longest calls or gaps so far. */
struct stretches {
	VECTOR(struct stretch) kept;
	int64_t threshold_ns; /* a new one must be longer than this to be kept */
};

/** Set the first two fields, and zero the rest. */
struct profile {
	size_t limit; /* of each list */
	bool is_of_whole_run;

	/* After profile_finish(), longest first. */
	VECTOR(struct call_total) totals;
	struct stretches calls, gaps;
	uint64_t call_count, thread_count;
	uint64_t threads_started;
	int64_t in_waits_ns; /* the part of `in_calls_ns` that was spent waiting for children */
	/*
	 * Summed over threads.
	 * `unsplit_ns` lies in calls or in the gaps after them: the log does not show which.
	 */
	int64_t in_calls_ns, in_gaps_ns, unsplit_ns;

	struct cause_times causes; /* of a recorded exec's self time; the explainer fills them in */

	struct map totals_by_name, cause_names;
	struct idmap threads;
};

/** Takes what the model gives `on_call`. Memory follows the living threads and `limit`, not the number of
 * calls. */
void profile_add(struct profile *profile, const struct exec *exec, const struct event *event);
/** Call it once the end is known. `exec` is NULL for a whole run. */
void profile_finish(struct profile *profile, const struct exec *exec, int64_t end_ns);
void profile_deinit(struct profile *profile);
