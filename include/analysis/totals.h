/* Counts and times by program or by label, so that many short runs show as one large row. */
#pragma once
#include "base/buffer.h"
#include "base/map.h"
#include "base/vector.h"
#include "model/exec.h"

struct durations VECTOR_OF(int64_t);

struct total {
	struct slice name;
	uint64_t count;    /* a `#!/usr/bin/env` script and its interpreter count as one */
	int64_t tracer_ns; /* strace's estimated part of `self_ns`, or UNKNOWN */
	int64_t wall_ns, max_ns;
	int64_t self_ns, cpu_ns; /* UNKNOWN unless it is known for every exec */
	int64_t median_ns;       /* of wall time; UNKNOWN unless asked for */
	bool has_unfinished;
	struct durations durations;
	struct durations env_durations; /* those that are in `durations` twice: alone, and with their interpreter */
};

struct recent_program {
	uint64_t path_hash;
	struct total *total; /* or NULL */
};

/** Set the flags and zero the rest. */
struct totals {
	bool by_label;
	bool wants_medians; /* which costs 8 bytes an exec */
	struct map by_name;
	struct buffer name;
	struct recent_program recent[256]; /* naming a program would take a tenth of the report's time */
	VECTOR(const struct total *) rows; /* after totals_finish(): largest first */
};

void totals_deinit(struct totals *totals);
/** `env_script` is exec_env_script() if the caller adds that exec too, and otherwise NULL. */
void totals_add(struct totals *totals, const struct exec *exec, const struct exec *env_script);
/** Sorts by wall time, or else by self time less strace's part. A row whose self time is not known is placed by
 * its wall time. */
void totals_finish(struct totals *totals, bool by_wall);

/** The self time without strace's part. */
static inline int64_t total_estimated_ns(const struct total *total)
{
	return total->self_ns == UNKNOWN || total->tracer_ns == UNKNOWN ? total->self_ns
	                                                                : total->self_ns - total->tracer_ns;
}

static inline bool total_is_mostly_tracer(const struct total *total)
{
	return total->tracer_ns > total->self_ns / 2 && total->self_ns > 0;
}
