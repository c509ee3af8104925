/* What the parts of a comparison share. judge.c has them match, judge, fold and word, in that order. */
#pragma once
#include "gate/judge.h"
#include "steps/match.h"

/** What a rule saw. */
struct rule_outcome {
	bool fired;
	enum comparison_rule rule;
	enum metric metric;
	double before, after;
};

/** A step on both sides, and what the gate makes of it. */
struct pair {
	struct match step;
	double launch_noise; /* how much of its new self time may be waiting for a busy scheduler */
	struct threshold thresholds[COMPARISON_RULES];
	bool has_own_thresholds;

	/* Set by judging and folding. */
	enum finding_level level; /* if the outcome fired */
	struct rule_outcome outcome;
	struct slice under;
	bool is_folded;            /* into the finding of a descendant, or of another stage of its pipeline */
	const struct pair *forker; /* an ancestor whose added time is the cost of starting this */
	struct pair *companions, *next_companion; /* a list of the stages that waited for this one */
};

struct pairs VECTOR_OF(struct pair);

/** How all steps changed together, to allow for a slower machine. */
struct overall_change {
	double runner;      /* how many times slower most programs became; 1 if they did not */
	double self_before; /* the sum over all labels */
	/* Self and CPU time, summed over the labels that tell it and have the same count on both sides. */
	double same_before[SAMPLE_METRICS], same_after[SAMPLE_METRICS];
};

static inline bool pair_has_level(const struct pair *pair, enum finding_level level)
{
	return pair->outcome.fired && pair->level == level;
}

/** The first stage to end in the pipeline where this step spent most of its new time; or NULL. */
static inline const struct step *pair_first_stage(const struct pair *pair)
{
	double all = pair->step.new.of[METRIC_SELF].typical *(double)pair->step.new.run_count;
	return pair->step.new_step && 2 * (double)pair->step.new_step->in_step_ns > all
	           ? pair->step.new_step->first_stage_to_end
	           : NULL;
}

void estimate_launch_noise(struct pairs *pairs);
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
/** For a pair whose outcome fired. `size` is the number of labels that it stands for. */
void pair_add_finding(const struct pair *pair, size_t size, const char *why_slower_warns,
                      struct verdict *verdict);
