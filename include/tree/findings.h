/* Common wastes of time, each timed from the log. They overlap, so unlike blame's rows they do not add up. */
#pragma once
#include "tree/critical_path.h"

#define FINDING_EXAMPLES 3

/* What `ns` and `count` mean for each. */
enum finding_kind {
	FINDING_SERIAL,   /* how long exactly one process was active; no count */
	FINDING_SLEEP,    /* the time of sleep commands on the critical path; those that it runs through */
	FINDING_REPEAT,   /* how long any repeat of an earlier command was running; the repeats */
	FINDING_PROBE,    /* from each first failed exec to the good one, summed; the failed execs */
	FINDING_WRAPPER,  /* how long any process was running an exec that it later replaced; such processes */
	FINDING_SURVIVOR, /* how far past the root's end the log follows them; the execs that outlived it */
	FINDING_KIND_COUNT,
};

struct finding_example {
	int64_t ns;
	uint32_t exec;  /* the first of those that it stands for */
	uint32_t count; /* execs with its label, or repeats of it */
};

struct blame_finding {
	enum finding_kind kind;
	int64_t ns;
	uint64_t count;
	struct finding_example examples[FINDING_EXAMPLES]; /* costliest first */
	size_t example_count;
};

struct findings {
	struct blame_finding items[FINDING_KIND_COUNT]; /* those that occur: costliest first, but survivors last */
	size_t count;
	uint32_t costliest_exec; /* on the critical path; or FOREST_NONE */
};

struct findings findings_collect(const struct forest *forest, const struct critical_path *path,
                                 const struct summary *summary);
