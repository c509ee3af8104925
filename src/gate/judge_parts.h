/* What the parts of a comparison share. judge.c runs them in this order: match, judge, fold, group, report. */
#pragma once
#include "gate/judge.h"
#include "steps/match.h"

/** A step that runs at least this often may run once for each source file, as an assembler does. */
#define MIN_EXECS_PER_FILE 3

/** What a rule found. */
struct rule_outcome {
	bool fired;
	enum finding_level level : 8;
	enum comparison_rule rule : 8;
	enum metric metric : 8;
	double before, after;
	double low, high; /* the interval of after / before from the paired test; else 0 */
};

/** A step, or a group of steps that is judged as one. */
struct judged_step {
	struct match *match;
	const struct match *cpu_match;      /* the source of CPU times: the paired runs, or else `match` */
	const struct threshold *thresholds; /* the comparison's, unless the budget has a pattern for this step */
	const struct step_group *group;     /* NULL for a single step */
	double old_self_ns;                 /* steps are sorted by this */
	double expected_cpu_ns;             /* the change in CPU time that new and vanished steps account for */
	const char *accepted_by;            /* see budget_accepted_by() */
	bool has_own_thresholds : 1;
	bool arguments_changed : 1;
	bool hangs : 1;      /* it is left running in the new runs only */
	bool is_rebuilt : 1; /* a source file that the old side has, but did not compile */
	bool is_excused : 1; /* as ordinary growth */
	bool is_folded : 1;  /* another finding covers it */

	struct rule_outcome outcome;
	const struct judged_step *forker; /* an ancestor whose added time is the cost of starting this step */
	struct judged_step *companions, *next_companion; /* a list of the stages that waited for this step */
};

struct judged_steps VECTOR_OF(struct judged_step);

/** What the rules and the wording need to know of a group. */
struct step_group {
	size_t label_count;
	bool is_complete;                  /* it has all steps of a program, or of the run */
	bool is_explained[SAMPLE_METRICS]; /* a few members caused most of the change, and are judged alone */
	const char *largest;               /* the names of the members that grew most, or NULL */
	struct slice under;                /* the ancestors that the members share */
	const struct script_line *line;    /* the line that started most members, or NULL */
};

/** How the steps that do the same work on both sides changed together. */
struct drift {
	double sums[SAMPLE_METRICS][2]; /* their old and new times */
	double machine[2];              /* how many times slower, and faster, most programs became; or 0 */
};

struct comparison {
	const struct run_set *old, *new;
	const struct judge_options *options;
	struct verdict *verdict;
	struct budget *budget;
	struct matches matches, cpu_matches;
	struct judged_steps steps;
	struct threshold thresholds[COMPARISON_RULES]; /* for groups and the whole run */
	struct map own_thresholds;                     /* from a label to its array of thresholds */
	double old_self_ns;                            /* the sum over all steps */
	double saved_ns;                               /* see measure_saving() */
	struct drift drift;
	double paired_t, rough_t;     /* Student's t for the paired test's interval, and for its early stop */
	const char *why_slower_warns; /* NULL if the rule `slower` fails the gate */
};

static inline const struct match *judged_match(const struct judged_step *step, enum metric metric)
{
	return metric == METRIC_CPU ? step->cpu_match : step->match;
}

static inline struct series judged_old(const struct judged_step *step, enum metric metric)
{
	return cost_series(&judged_match(step, metric)->old, metric);
}

static inline struct series judged_new(const struct judged_step *step, enum metric metric)
{
	return cost_series(&judged_match(step, metric)->new, metric);
}

static inline double judged_growth(const struct judged_step *step, enum metric metric)
{
	return judged_new(step, metric).typical - judged_old(step, metric).typical;
}

static inline bool judged_names_source(const struct judged_step *step)
{
	return step->match->new_step && step->match->new_step->names_source;
}

/** Whether every run of both sides has the step. */
static inline bool judged_is_constant(const struct judged_step *step)
{
	return step->match->old.is_always_there && step->match->new.is_always_there;
}

static inline bool judged_runs_more_often(const struct judged_step *step)
{
	return judged_new(step, METRIC_COUNT).min > judged_old(step, METRIC_COUNT).max;
}

static inline bool judged_has_level(const struct judged_step *step, enum finding_level level)
{
	return step->outcome.fired && step->outcome.level == level;
}

/** The stage that this step waited for during most of its new time, if it is in a pipeline; or NULL. */
static inline const struct step *judged_first_stage(const struct judged_step *step)
{
	const struct step_extras *extras = step->match->new_step ? step->match->new_step->extras : NULL;
	double self_ns = judged_new(step, METRIC_SELF).typical * step->match->new.run_count;
	return extras && 2 * (double)extras->in_step_ns > self_ns ? extras->first_stage_to_end : NULL;
}

/* judge_steps.c */

/** Fills `steps` with each step that the budget does not ignore, the longest first. */
void collect_steps(struct comparison *comparison);
/** The ancestry where the count grew most, or for any other metric where most of the time went. */
struct slice judged_under(const struct judged_step *step, enum metric metric);

/* judge_drift.c */

/** How many times longer some self time is because part of it was a wait for a core. */
static inline double stretch_of(double self_ns, double core_wait_ns)
{
	return MAX(self_ns, 1) / MAX(self_ns - core_wait_ns, 1);
}

/** Sets `drift`, and reports a machine that is clearly slower or faster. */
void measure_drift(struct comparison *comparison);
/** The factor, at least 1, by which the step's new time is discounted; or its old time, if `swapped`. */
double drift_of(const struct comparison *comparison, const struct judged_step *step, enum metric metric,
                bool swapped);

/* judge_rules.c and paired.c */

/** Sets the step's outcome. */
void apply_rules(const struct comparison *comparison, struct judged_step *step);
/** How many times slower the step would have to be to fail; 0 if it never would. */
double detectable_factor(const struct comparison *comparison, const struct judged_step *step);
/** The rule `slower` for paired runs. The level may be a failure, a near miss or an improvement. */
struct rule_outcome paired_test(const struct comparison *comparison, const struct judged_step *step);
/** Due before the first paired_test(). */
void paired_begin(struct comparison *comparison);
void paired_finish(struct paired_result *result);

/* judge_whole_run.c */

/** Adds a finding if parallelism was lost or gained, and sets `saved_ns`. The steps have their outcomes. */
void judge_whole_run(struct comparison *comparison);
/** Whether the step's regression is the price of a change that makes the job faster. */
bool is_offset(const struct comparison *comparison, const struct judged_step *step);

/* The other files, each with one entry point. */

/** Turns the findings for new source files that cost what their siblings do into notes. */
void excuse_ordinary_growth(struct comparison *comparison);
/** Marks the findings that only follow from another: those of ancestors, and of a pipeline's other stages. */
void fold_consequences(struct judged_steps *steps);
/** Adds the findings of groups of steps, and folds their members into them. */
void judge_groups(struct comparison *comparison);

/* judge_wording.c */

/** Adds the finding for a step whose outcome fired. */
void report_outcome(const struct comparison *comparison, const struct judged_step *step);
/** Adds a finding of a comparison rule. Unless `accepted_by` is NULL, a regression is added as accepted. */
void report_finding(const struct comparison *comparison, struct gate_finding finding, const char *accepted_by,
                    struct slice label, struct slice under, struct buffer *change);
