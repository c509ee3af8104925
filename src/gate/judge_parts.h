/* What the parts of a comparison share. judge.c has them match, judge, fold and word, in that order. */
#pragma once
#include "gate/judge.h"
#include "steps/statistics.h"

/** What one label, or a group of them, cost on one side. */
struct cost {
	const struct sample *samples; /* one a run; NULL if it is in none */
	size_t run_count;
	bool is_always_there;
	double launch_noise; /* how much of its self time may be waiting for a busy scheduler around its forks */
	struct series of[SAMPLE_METRICS]; /* the count over every run, the others over those that have it */
};

/** What a rule saw. */
struct rule_outcome {
	bool fired;
	enum comparison_rule rule;
	enum metric metric;
	double before, after;
};

struct pair {
	struct slice label;
	size_t program_length;
	const struct step *old_step, *new_step; /* either may be NULL; their labels differ after a rename */
	struct cost old, new;
	struct threshold thresholds[COMPARISON_RULES];
	bool has_own_thresholds;

	/* Set by judging and folding. */
	enum finding_level level; /* if the outcome fired */
	struct rule_outcome outcome;
	struct slice under;
	bool is_folded;         /* into the finding of a descendant, or of a step that it kept pace with */
	const struct pair *fed; /* an ancestor whose added time is the cost of starting this */
	struct pair *companions, *next_companion; /* a list of those that kept pace with this */
};

struct pairs VECTOR_OF(struct pair);

/** What the rules know about everything else, for one direction of change. */
struct backdrop {
	double runner;      /* how many times slower most programs became; 1 if they did not */
	double self_before; /* the sum over all labels */
	/* Self and CPU time, summed over the labels that tell it and have the same count on both sides. */
	double same_before[SAMPLE_METRICS], same_after[SAMPLE_METRICS];
};

struct cost cost_from(const struct sample *samples, size_t run_count, size_t other_run_count);
/** A pair for each label that the budget does not ignore, or for a label and its former name. */
void pairs_match(const struct run_set *old, const struct run_set *new, struct budget *budget,
                 struct pairs *pairs);

static inline struct slice pair_program(const struct pair *pair)
{
	return slice_take(pair->label, pair->program_length);
}

static inline double pair_growth(const struct pair *pair, enum metric metric)
{
	return pair->new.of[metric].typical - pair->old.of[metric].typical;
}

static inline bool pair_has_level(const struct pair *pair, enum finding_level level)
{
	return pair->outcome.fired && pair->level == level;
}

static inline bool pair_is_renamed(const struct pair *pair)
{
	return pair->old_step && !slice_equals(map_key(pair->old_step), pair->label);
}

/** The step that this one spent most of its new time in step with, as in a pipeline; or NULL. */
static inline const struct step *pair_pacer(const struct pair *pair)
{
	double all = pair->new.of[METRIC_SELF].typical *(double)pair->new.run_count;
	return pair->new_step && 2 * (double)pair->new_step->paced_ns > all ? pair->new_step->pacer : NULL;
}

/** From old to new, or from new to old if `reversed`. */
struct backdrop backdrop_measure(const struct pairs *pairs, bool reversed);
/** The first rule that finds `after` worse than `before`. With the sides swapped, it finds improvements. */
struct rule_outcome rules_judge(const struct cost *before, const struct cost *after,
                                const struct threshold *thresholds, const struct backdrop *backdrop);
/** A rise that no rule can vouch for, but that a person may want to see. */
struct rule_outcome rules_near_miss(const struct pair *pair, const struct backdrop *backdrop);
/** How many times slower the step would have to be for a rule to fire; 0 if none ever would. */
double rules_detectable_factor(const struct pair *pair, const struct threshold *thresholds,
                               const struct backdrop *backdrop);

/** Marks the findings that only follow from another: those of ancestors, and of a pipeline's other stages. */
void pairs_fold(struct pairs *pairs);
/** For a pair whose outcome fired. `size` is the number of labels that it stands for. */
void pair_add_finding(const struct pair *pair, size_t size, const char *why_slower_warns,
                      struct verdict *verdict);
