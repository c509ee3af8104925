/* Common wastes of time, each timed from the log. They overlap, so unlike blame's rows they do not add up. */
#pragma once
#include "tree/critical_path.h"
#include "tree/machine_load.h"

#define FINDING_EXAMPLES 3

/* What `ns` and `count` mean for each. docs/blame.md has the rules. */
enum finding_kind {
	FINDING_NO_JOBS,     /* how long a job runner ran one job at a time; its jobs */
	FINDING_LATE_START,  /* how long a job that had waited for a slot ran alone; 1 */
	FINDING_CONFIGURE,   /* how long a configure script without a cache ran its checks; the test programs */
	FINDING_TINY_EXECS,  /* how long any of many short execs from one place was running; those execs */
	FINDING_SLEEP,       /* the time of sleep commands on the critical path; those that it runs through */
	FINDING_REPEAT,      /* how long any repeat of an earlier command was running; the repeats */
	FINDING_WRAPPER,     /* how long any process was running a shim or wrapper that it later replaced; those */
	FINDING_BEFORE_EXEC, /* how long any process was slow to get from its fork to its exec; such processes */
	FINDING_PROBE,       /* from each first failed exec to the good one, summed; those failed execs */
	FINDING_DAEMON,      /* the time on the critical path of idle clients of a daemon; the clients */
	FINDING_SERIAL,      /* how long exactly one process was active; no count */
	FINDING_SURVIVOR,    /* how far past the root's end the log follows them; the execs that outlived it */
	FINDING_KIND_COUNT,
};

struct finding_example {
	int64_t ns;
	uint32_t exec;  /* the first of those that it stands for */
	uint32_t count; /* execs like it, or repeats of it */
};

struct blame_finding {
	enum finding_kind kind;
	int64_t ns;
	int64_t
	    max_gain_ns; /* the most that its remedy can take off the elapsed time; UNKNOWN if nothing follows */
	uint64_t count;
	bool is_uncertain; /* the log lacks what would confirm it: a repeat's folder, or the cores for more jobs */
	struct finding_example examples[FINDING_EXAMPLES]; /* costliest first */
	size_t example_count;
};

struct findings {
	/* Those of at least 1% of the run. The costliest comes first, but the two last kinds come last. */
	struct blame_finding items[FINDING_KIND_COUNT];
	size_t count;
	struct machine_load load;
	uint32_t costliest_exec; /* on the critical path; or FOREST_NONE */
};

/** If `kinds_by_exec` is not NULL, bit `1 << kind` is set in it for each exec that a finding is about. */
struct findings findings_collect_marking(const struct forest *forest, const struct critical_path *path,
                                         const struct summary *summary, uint16_t *kinds_by_exec);

static inline struct findings findings_collect(const struct forest *forest, const struct critical_path *path,
                                               const struct summary *summary)
{
	return findings_collect_marking(forest, path, summary, NULL);
}
