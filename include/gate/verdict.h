/* What the gate found. Its strings are UTF-8 from the logs: escape them like any other such text. */
#pragma once
#include "base/buffer.h"
#include "steps/run_set.h"

/** The label of a finding about the run as a whole. */
#define VERDICT_WHOLE_RUN "(whole run)"

/** The runs that each side needs before anything is known of its noise. */
#define VERDICT_RUNS_FOR_NOISE 3

/** In the order in which they are shown. Only the first fails the gate. */
enum finding_level {
	FINDING_FAILURE,
	FINDING_WARNING,
	FINDING_ACCEPTED, /* a regression that the user allowed */
	FINDING_OFFSET,   /* more execs, in a change that saves more time than they cost */
	FINDING_NEAR_MISS,
	FINDING_GROWTH, /* a new source file that costs what its siblings do */
	FINDING_IMPROVEMENT,
	FINDING_RENAME,
	FINDING_DETECTABLE, /* the smallest slowdown of a step that would have failed */
	FINDING_KEPT,       /* a budget's limit that was kept */
	FINDING_LEVELS,
};

struct gate_finding {
	enum finding_level level;
	const char *rule;
	enum metric metric;
	int64_t old, new;        /* for a budget, the limit and the measure; either may be UNKNOWN */
	double weight;           /* findings with more weight are shown first */
	const char *accepted_by; /* the origin of the budget's line, which it borrows; or NULL */
	char *label;
	char *under;             /* its ancestry, or empty */
	char *change;            /* the text that follows the label: "20 -> 120 execs" */
	struct script_line line; /* where a script started it; `file` is NULL if that is not known */
};

/** All zeroes is a pass with no findings. */
struct verdict {
	VECTOR(struct gate_finding) findings;
	size_t counts[FINDING_LEVELS];
	size_t old_runs, new_runs;
	int64_t old_total_ns, new_total_ns; /* medians; UNKNOWN for a side without runs */
	bool has_regression;                /* a comparison rule failed, as opposed to a limit */
	bool lacks_timers; /* the new runs do not record them, so the rule `wait` had nothing to judge */
};

void verdict_deinit(struct verdict *verdict);
/** Copies the strings into `finding`, and adds it. */
void verdict_add(struct verdict *verdict, struct gate_finding finding, struct slice label, struct slice under,
                 const char *change_format, ...) PRINTF_LIKE(5);
/** Copies `line`, which may be NULL, into the finding that was added last. */
void verdict_set_line(struct verdict *verdict, const struct script_line *line);
/** Sorts the findings and describes the sides. */
void verdict_finish(struct verdict *verdict, const struct run_set *old, const struct run_set *new);

static inline bool verdict_fails(const struct verdict *verdict)
{
	return verdict->counts[FINDING_FAILURE];
}

/** "20", "1.08s" or "512MiB". */
struct duration_text metric_format(enum metric metric, int64_t value);
/** "self time", "execs" and so on. */
const char *metric_name(enum metric metric);
