/* What the parts of a comparison share. judge.c has them match, judge, fold and word, in that order. */
#pragma once
#include "gate/judge.h"
#include "steps/match.h"

/** What a rule saw. */
struct rule_outcome {
	bool fired;
	enum comparison_rule rule : 8;
	enum metric metric : 8;
	double before, after;
};

/** A step on both sides, and what the gate makes of it. */
struct pair {
	struct match *step;
	const struct threshold *thresholds; /* the comparison's, unless it has its own */
	double old_self_ns;                 /* typically; pairs are sorted by it */
	double launch_noise;                /* how much of its new self time may be waiting for a busy scheduler */
	float sibling_drift[2]; /* how many times slower, and faster, a tenth of its many siblings became; or 0 */
	bool has_own_thresholds : 1;
	bool arguments_changed : 1, is_below_a_change : 1;
	bool is_repeated : 1; /* it runs at least twice as often in every new run */
	bool hangs : 1;       /* it is left running in the new runs only */

	/* Set by judging and folding. */
	bool is_folded : 1;       /* another finding or note stands for it */
	enum finding_level level; /* if the outcome fired */
	struct rule_outcome outcome;
	const struct pair *forker;                /* an ancestor whose added time is the cost of starting this */
	struct pair *companions, *next_companion; /* a list of the stages that waited for this one */
};

/** What a finding says of the labels that it stands for, if there are several. */
struct pair_members {
	size_t count;
	struct slice under;
	const struct script_line *line; /* that started most of them, or NULL */
};

struct pairs VECTOR_OF(struct pair);

/** How all steps changed together, to allow for a slower machine. */
struct overall_change {
	double runner;        /* how many times slower most programs became; 1 if they did not */
	double proven_runner; /* the same, but no more than the steps show that no changed command started */
	double self_before;   /* the sum over all labels */
	/* Self and CPU time, summed over the labels that tell it and have the same count and arguments on both
	 * sides. */
	double same_before[SAMPLE_METRICS], same_after[SAMPLE_METRICS];
};

struct comparison {
	const struct run_set *old, *new;
	struct matches matches;
	struct pairs pairs;
	struct map own_thresholds; /* from a label to its array of them */
	struct overall_change worsening, improving;
	const char *why_slower_warns;                  /* NULL if the finest rule is to fail the gate */
	struct threshold thresholds[COMPARISON_RULES]; /* for groups and the whole run */
	struct verdict *verdict;
};

static inline enum finding_level comparison_level_of(const struct comparison *comparison,
                                                     struct rule_outcome outcome)
{
	return outcome.rule == RULE_SLOWER && comparison->why_slower_warns ? FINDING_WARNING : FINDING_FAILURE;
}

static inline struct series pair_old(const struct pair *pair, enum metric metric)
{
	return cost_series(&pair->step->old, metric);
}

static inline struct series pair_new(const struct pair *pair, enum metric metric)
{
	return cost_series(&pair->step->new, metric);
}

static inline bool pair_names_source(const struct pair *pair)
{
	return pair->step->new_step && pair->step->new_step->names_source;
}

static inline bool pair_has_level(const struct pair *pair, enum finding_level level)
{
	return pair->outcome.fired && pair->level == level;
}

/** The first stage to end in the pipeline where this step spent most of its new time; or NULL. */
static inline const struct step *pair_first_stage(const struct pair *pair)
{
	const struct step_extras *extras = pair->step->new_step ? pair->step->new_step->extras : NULL;
	return extras && 2 * (double)extras->in_step_ns >
	                     pair_new(pair, METRIC_SELF).typical * pair->step->new.run_count
	           ? extras->first_stage_to_end
	           : NULL;
}

/** A pair for each step that the budget does not ignore. */
void pairs_make(struct comparison *comparison, struct budget *budget);
/** The ancestry where the count grew most, or for any other metric where most of the time went. */
struct slice pair_under(const struct pair *pair, enum metric metric);
void estimate_launch_noise(struct pairs *pairs);
void estimate_sibling_drift(struct pairs *pairs);
/** From old to new, or from new to old if `reversed`. */
struct overall_change overall_change_measure(const struct pairs *pairs, bool reversed);
/** The first rule that finds the new side worse; or, if `reversed`, the old one, which is an improvement. */
struct rule_outcome rules_judge(const struct pair *pair, bool reversed, const struct overall_change *overall);
/** A rise that no rule can vouch for, but that a person may want to see. */
struct rule_outcome rules_near_miss(const struct pair *pair, const struct overall_change *overall);
/** How many times slower the step would have to be for a rule to fire; 0 if none ever would. */
double rules_detectable_factor(const struct pair *pair, const struct threshold *thresholds,
                               const struct overall_change *overall);

/** Marks the findings that only follow from another: those of ancestors, and of a pipeline's other stages. */
void pairs_fold(struct pairs *pairs);
/** Turns the findings for new source files that cost what their siblings do into notes. */
void excuse_ordinary_growth(struct comparison *comparison);
/** Adds the findings of groups of labels, and folds their members into them. */
void judge_groups(struct comparison *comparison);
void rule_parallelism(const struct comparison *comparison);
/** For a pair whose outcome fired. `members` is NULL unless it is a group. */
void pair_add_finding(const struct pair *pair, const struct pair_members *members, const char *why_slower_warns,
                      struct verdict *verdict);
