/* One side of a comparison: what each label cost in each of some runs. A baseline file stores one. */
#pragma once
#include "base/duration.h"
#include "base/error.h"
#include "base/map.h"
#include "base/vector.h"
#include "event/facts.h"
#include "model/exec.h"
#include "steps/label_chain.h"
#include "steps/script_lines.h"

/** Argument lengths are measured up to this limit. If strace cuts them beyond it, labels are not affected. */
#define RUN_SET_LONG_ARGUMENT 256

enum metric {
	METRIC_COUNT,
	METRIC_SELF,
	METRIC_CPU,
	METRIC_MEMORY,
	METRIC_TIMER,     /* the part of self time that was spent asleep for a set time */
	METRIC_CORE_WAIT, /* the part that was spent waiting for a core */
	METRIC_WALL,      /* for budgets only: inclusive times are never compared */
};

#define SAMPLE_METRICS METRIC_WALL

/** The metric's key in JSON, such as "self_ns". */
const char *metric_key(enum metric metric);
/** Or UNKNOWN, as for the parts of self time, which need the whole run. */
int64_t metric_of(const struct exec *exec, enum metric metric);

/** The execs of one label in one run; all zeroes if there were none. */
struct sample {
	/** Sums, which are UNKNOWN if any part is; but memory is the highest peak that is known. */
	int64_t of[SAMPLE_METRICS];
	/* The self time of servers, which is not in `of`; negative in a baseline that is older than this key. */
	int32_t left_running_ms;
	uint32_t arguments_digest; /* the sum of each exec's command_digest(); 0 if it is not known */
	int64_t path_ns;           /* on the critical path; only diff measures it */
};

void sample_add(struct sample *sum, const struct sample *part);

/** The execs of one label that have one ancestry, over all the runs. */
struct step_place {
	const char *under; /* see label_chain.h */
	int64_t count;
	int64_t self_ns; /* 0 in a stored baseline */
};

/** The fields that most steps do not need, kept apart because a build can have a million steps. */
struct step_extras {
	struct map places; /* from an ancestry to a struct step_place */
	/* From `waited_for` in tree/attribution.h. A stored baseline does not keep these two. */
	const struct step *first_stage_to_end; /* the step that set the pace of this step's pipeline, or NULL */
	int64_t in_step_ns; /* the self time of its execs that waited for another step, over all the runs */
};

/** Only diff has steps of the last two kinds. */
enum step_kind {
	STEP_EXECS,
	STEP_PIPELINE, /* the log does not show its slow stage; the stages' own steps hold their other times */
	STEP_OTHER,    /* time that belongs to no exec that was selected */
};

struct step {
	struct {
		struct sample *items; /* one a run */
		size_t count;
	} samples;
	struct step_place first_place; /* `under` is NULL if it has none; walk them with step_next_place() */
	struct script_lines lines;     /* weighed by self time */
	struct step_extras *extras;    /* or NULL */
	char *source_path;             /* absolute, if `names_source` and the log shows the folder; else NULL */
	int64_t start_ns;              /* of its earliest exec in any run, or UNKNOWN */
	uint32_t program_length;       /* the label starts with the program */
	uint32_t first_exec;           /* in a diff only: see struct diff_run */
	enum step_kind kind : 8;
	bool names_source; /* see label_names_source(); a stored baseline does not keep this */
};

/** The start of its label. */
static inline struct slice step_program(const struct step *step)
{
	return slice_take(map_key(step), step->program_length);
}

/** What follows the program in its label, such as a source file. May be empty. */
static inline struct slice step_subject(const struct step *step)
{
	return slice_drop(map_key(step), step->program_length + 1);
}

NEVER_NULL struct step_extras *step_obtain_extras(struct step *step);
/** The first place for NULL, and NULL after the last. */
const struct step_place *step_next_place(const struct step *step, const struct step_place *place);
/** Or NULL. */
const struct step_place *step_find_place(const struct step *step, const char *under);
/** The digest of its arguments if every run that has the step agrees on it; else 0. */
uint32_t step_arguments_digest(const struct step *step);

/** Without a tail such as " (esbuild postinstall)", which the first release did not give a label. */
struct slice step_label_without_package(struct slice label);

enum run_start {
	RUN_START_UNKNOWN, /* in an older baseline */
	RUN_START_SEEN,
	RUN_START_MISSED, /* an attach, or a log that has lost its head */
};

/**
 * Rises when labels or measures change their meaning. Version 1 had no package in a label, and often not the
 * command after a shell's -c. It left an exec's forks out of its CPU time and memory.
 */
#define MEASURES_VERSION 2

struct recording {
	char *name;          /* for messages */
	int64_t started_at;  /* Unix time in seconds, or UNKNOWN */
	int64_t total_ns;    /* to the command's end, whatever it left running */
	int64_t left_out_ns; /* the self time of the execs that are in no step */
	int64_t millicores;  /* or UNKNOWN */
	int64_t measures_version;
	enum run_start start;
	int64_t longest_argument; /* in bytes, up to RUN_SET_LONG_ARGUMENT */
	bool cuts_arguments;      /* at that length */
	bool from_recorder, has_other_calls, has_stacks;
};

/** Copies how the run was recorded. */
void recording_set_facts(struct recording *run, const struct log_facts *facts);

/** All zeroes is an empty one. */
struct run_set {
	VECTOR(struct recording) runs;
	struct map steps;              /* from a label, in UTF-8, to a struct step */
	struct map left_out;           /* the labels of execs that are in no step, with no values */
	struct map objects;            /* see steps/sources.h */
	struct strings match, exclude; /* the patterns that chose the execs of a stored baseline */
	struct strings ancestries;     /* of the steps' first places, many of which share one */
	bool has_stored_runs;
	/* Or NULL: a baseline with measures of version 1, which the runs of this set must imitate to compare. */
	const struct run_set *first_release;
};

void run_set_deinit(struct run_set *set);
/** A label's step, with at least `run_count` samples. */
NEVER_NULL struct step *run_set_step(struct run_set *set, struct slice label, size_t run_count);
/** Counts execs for one ancestry of a step of the set. */
void run_set_add_place(struct run_set *set, struct step *step, struct slice under, int64_t count,
                       int64_t self_ns);
/** Gives every step a sample for every run. Call it after adding runs. */
void run_set_pad(struct run_set *set);
/** The self time of all the execs of one run, also of those that are left out. */
int64_t run_set_work_ns(const struct run_set *set, size_t run);
