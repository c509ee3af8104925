/* The few changes that explain the difference between two runs, each with its share. diff_init() finds them. */
#pragma once
#include "event/cause.h"
#include "steps/diff.h"

enum diff_cause_kind {
	DIFF_CAUSE_JOBS, /* a job runner's limit */
	DIFF_CAUSE_ARGUMENTS,
	DIFF_CAUSE_PROGRAM, /* the program came from another folder */
	DIFF_CAUSE_ADDED,
	DIFF_CAUSE_REMOVED,
	DIFF_CAUSE_COUNT,
	DIFF_CAUSE_WAIT,
	DIFF_CAUSE_CPU,
	DIFF_CAUSE_SELF,        /* self time changed, and the logs do not show why */
	DIFF_CAUSE_PARALLELISM, /* more or fewer processes ran at once, for another reason than a job limit */
	DIFF_CAUSE_CORE,        /* the run as a whole waited more or less for a core */
};

struct diff_cause {
	enum diff_cause_kind kind;
	int64_t ns;                  /* its share of the difference in elapsed time; shares do not overlap */
	const struct diff_row *step; /* the step that it changed most; NULL for the last two kinds */
	size_t step_count;
	bool has_several_programs;
	/** What changed: jobs (see event/job_limit.h), execs, or nanoseconds of waiting, CPU time or self time. */
	int64_t old_value, new_value;
	struct argument_diff arguments; /* the words that its steps have in common, or the option for jobs */
	enum cause wait;
	struct slice waited_on; /* may be empty */
};

/** Its name in JSON. */
const char *diff_cause_kind_name(enum diff_cause_kind kind);
