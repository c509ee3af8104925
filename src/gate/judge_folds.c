/* One cause is one finding: what only follows from another is folded into it. */
#include "judge_parts.h"

/* What starting one more program can cost its parent, when both are traced on a busy machine. */
#define LAUNCH_COST_NS (20.0 * NS_PER_MS)
/* A stage that gained more than this many times what its pipeline's culprit did is slower in its own right. */
#define MAX_COMPANION_GROWTH 1.25

static void fold_ancestor(struct pair *ancestor, struct pair *pair)
{
	double added = pair->outcome.after - pair->outcome.before;
	double own = ancestor->outcome.after - ancestor->outcome.before;
	if (ancestor == pair || ancestor->outcome.rule == RULE_MEMORY)
		return;
	if (ancestor->outcome.rule == RULE_COUNT) {
		ancestor->is_folded = ancestor->is_folded || own <= added;
	} else if (own <= added * LAUNCH_COST_NS && !ancestor->is_folded) {
		ancestor->is_folded = true;
		pair->forker = ancestor;
	}
}

/*
 * More execs of one program mean more of its wrappers,
 * and more time in whatever forks them: that is one finding.
 */
static void fold_ancestors(struct pairs *pairs)
{
	CLEANUP(map_deinit) struct map risen = {0};
	VECTOR_EACH(pair, pairs)
		if (pair->outcome.fired && pair->level != FINDING_IMPROVEMENT && !pair->is_folded)
			*(struct pair **)map_obtain(&risen, pair->step->label, sizeof(pair)) = pair;
	VECTOR_EACH(pair, pairs) {
		if (!pair_has_level(pair, FINDING_FAILURE) || pair->outcome.rule != RULE_COUNT || pair->is_folded)
			continue;
		struct slice rest = pair_under(pair, METRIC_COUNT), label;
		while (ancestry_take_label(&rest, &label)) {
			struct pair **ancestor = map_find(&risen, label);
			if (ancestor)
				fold_ancestor(*ancestor, pair);
		}
	}
}

static bool fails_on_time(const struct pair *pair)
{
	return pair_has_level(pair, FINDING_FAILURE) && !pair->is_folded &&
	       (pair->outcome.metric == METRIC_SELF || pair->outcome.metric == METRIC_CPU);
}

static struct pair **culprit_of_pipeline(struct map *culprits, const struct pair *pair)
{
	const struct step *first_stage = pair_first_stage(pair);
	return map_obtain(culprits, first_stage ? map_key(first_stage) : pair->step->label, sizeof(pair));
}

/*
 * CPU time tells the stage that worked from those that waited.
 * Failing that, a new stage or the first to end.
 */
static int suspicion(const struct pair *pair)
{
	double worked = pair_new(pair, METRIC_CPU).count ? match_growth(pair->step, METRIC_CPU) : 0;
	return 4 * (3 * worked > match_growth(pair->step, METRIC_SELF)) + 2 * (pair->outcome.rule == RULE_NEW) +
	       !pair_first_stage(pair);
}

/* The other stages of a pipeline wait for the slow one: that is one finding. */
static void fold_pipelines(struct pairs *pairs)
{
	CLEANUP(map_deinit) struct map culprits = {0};
	VECTOR_EACH(pair, pairs) {
		struct pair **culprit = fails_on_time(pair) ? culprit_of_pipeline(&culprits, pair) : NULL;
		if (culprit && (!*culprit || suspicion(pair) > suspicion(*culprit)))
			*culprit = pair;
	}
	VECTOR_EACH(pair, pairs) {
		struct pair *culprit = fails_on_time(pair) ? *culprit_of_pipeline(&culprits, pair) : pair;
		if (culprit == pair || pair->outcome.metric == METRIC_CPU || pair->outcome.rule == RULE_NEW ||
		    match_growth(pair->step, METRIC_SELF) >
		        MAX_COMPANION_GROWTH * match_growth(culprit->step, METRIC_SELF))
			continue;
		pair->is_folded = true;
		pair->next_companion = culprit->companions;
		culprit->companions = pair;
	}
}

void pairs_fold(struct pairs *pairs)
{
	fold_ancestors(pairs);
	fold_pipelines(pairs);
}
