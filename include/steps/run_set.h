/* One side of a comparison: what each label cost in each of some runs. A baseline file stores one. */
#pragma once
#include "base/error.h"
#include "base/map.h"
#include "base/vector.h"
#include "model/model.h"

#define RUN_SET_ANCESTRY_SEPARATOR " > "
/** Arguments this long are not told from longer ones: whatever strace cuts beyond it, labels survive. */
#define RUN_SET_LONG_ARGUMENT 256

enum metric {
	METRIC_COUNT,
	METRIC_SELF,
	METRIC_CPU,
	METRIC_MEMORY,
	METRIC_WALL, /* for budgets only: inclusive times are never compared */
};

#define SAMPLE_METRICS METRIC_WALL

/** The metric's key in JSON, such as "self_ns". */
const char *metric_key(enum metric metric);
/** Or UNKNOWN. */
int64_t metric_of(const struct exec *exec, enum metric metric);

/** The execs of one label in one run; all zeroes if there were none. */
struct sample {
	/** Sums, which are UNKNOWN if any part is; but memory is the highest peak that is known. */
	int64_t of[SAMPLE_METRICS];
};

void sample_add(struct sample *sum, const struct sample *part);

/** The execs of one label that have one ancestry, over all the runs. */
struct step_place {
	int64_t count;
	int64_t self_ns; /* 0 in a stored baseline */
};

struct step {
	size_t program_length;         /* the label starts with the program */
	VECTOR(struct sample) samples; /* one a run */
	struct map places;             /* from an ancestry, such as "ci.sh > make", to a struct step_place */
	/* The stages of a pipeline start and end together. A stored baseline does not keep these two. */
	const struct step *first_stage_to_end; /* the step that ended first in this step's pipeline, or NULL */
	int64_t in_step_ns; /* the self time of its execs that were later stages, over all the runs */
};

struct recording {
	char *name;         /* for messages */
	int64_t started_at; /* Unix time in seconds, or UNKNOWN */
	int64_t total_ns;
	int64_t longest_argument; /* in bytes, up to RUN_SET_LONG_ARGUMENT */
	bool cuts_arguments;      /* at that length */
	bool from_recorder, has_other_calls, has_stacks;
};

/** All zeroes is an empty one. */
struct run_set {
	VECTOR(struct recording) runs;
	struct map steps; /* from a label, in UTF-8, to a struct step */
};

void run_set_deinit(struct run_set *set);
/** A label's step, with at least `run_count` samples. */
NEVER_NULL struct step *run_set_step(struct run_set *set, struct slice label, size_t run_count);
/** Gives every step a sample for every run. Due after runs were added. */
void run_set_pad(struct run_set *set);
/** Fails if two of the runs, in one side or across both, were recorded in ways that distort differently. */
MUST_CHECK struct error *run_set_check_comparable(const struct run_set *one, const struct run_set *other);

/** Warns of each new run that is also an old one: a wildcard took in too much, or the log is a stale one. */
void run_set_warn_of_shared_runs(const struct run_set *old, const struct run_set *new,
                                 struct strings *warnings);

/** Adds a run to a set, exec by exec. */
struct sampler;

struct sampler *sampler_create(struct run_set *set);
void sampler_destroy(struct sampler *sampler);
/** In UTF-8. Each of these two holds until the next call of either. */
struct slice sampler_label(struct sampler *sampler, const struct exec *exec, size_t *program_length);
/** The labels of the nearest few ancestors, outermost first; empty for a root. */
struct slice sampler_ancestry(struct sampler *sampler, const struct exec *exec);
void sampler_add(struct sampler *sampler, const struct exec *exec);
void sampler_finish(struct sampler *sampler, const char *name, const struct log_facts *facts);
