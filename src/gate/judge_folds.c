/* One cause gives one finding: a finding that only follows from another is folded into that one. */
#include "judge_parts.h"
#include "steps/sources.h"

/* What starting one more program can cost its parent, when both are traced on a busy machine. */
#define LAUNCH_COST_NS (20.0 * NS_PER_MS)
/* A stage that gained more than this many times what its pipeline's culprit did is slower in its own right. */
#define MAX_COMPANION_GROWTH 1.25

static void fold_ancestor(struct judged_step *ancestor, struct judged_step *step)
{
	double added = step->outcome.after - step->outcome.before;
	double own = ancestor->outcome.after - ancestor->outcome.before;
	if (ancestor == step || ancestor->outcome.rule == RULE_MEMORY)
		return;
	if (ancestor->outcome.rule == RULE_COUNT) {
		ancestor->is_folded = ancestor->is_folded || own <= added;
	} else if (own <= added * LAUNCH_COST_NS && !ancestor->is_folded) {
		ancestor->is_folded = true;
		step->forker = ancestor;
	}
}

/* More execs of a program mean more execs of its wrappers, and more time in the parent that forks them. */
static void fold_ancestors(struct judged_steps *steps)
{
	CLEANUP(map_deinit) struct map risen = {0};
	VECTOR_EACH(step, steps)
		if (step->outcome.fired && step->outcome.level != FINDING_IMPROVEMENT && !step->is_folded)
			*(struct judged_step **)map_obtain(&risen, step->match->label, sizeof(step)) = step;
	VECTOR_EACH(step, steps) {
		if (!judged_has_level(step, FINDING_FAILURE) || step->outcome.rule != RULE_COUNT || step->is_folded)
			continue;
		struct slice rest = judged_under(step, METRIC_COUNT), label;
		while (ancestry_take_label(&rest, &label)) {
			struct judged_step **ancestor = map_find(&risen, label);
			if (ancestor)
				fold_ancestor(*ancestor, step);
		}
	}
}

/* Where the costliest new step for this step's source file is kept; NULL unless it compiles a new one. */
static struct judged_step **compiler_of_file(struct map *compilers, const struct judged_step *step)
{
	if (!judged_names_source(step) || step->match->old_step)
		return NULL;
	return map_obtain(compilers, sources_object_name(step->match->new_step), sizeof(step));
}

/* Each source file that is now compiled also brings an exec of the compiler's driver and of the assembler. */
static void fold_into_new_sources(struct judged_steps *steps)
{
	CLEANUP(map_deinit) struct map compilers = {0};
	VECTOR_EACH(step, steps) {
		struct judged_step **compiler = compiler_of_file(&compilers, step);
		if (compiler &&
		    (!*compiler || judged_growth(step, METRIC_SELF) > judged_growth(*compiler, METRIC_SELF)))
			*compiler = step;
	}
	double file_count = 0;
	VECTOR_EACH(step, steps) {
		struct judged_step **compiler = compiler_of_file(&compilers, step);
		if (compiler && slice_equals(match_program(step->match), match_program((*compiler)->match)))
			file_count++;
		else if (compiler)
			step->is_folded = true;
	}
	VECTOR_EACH(step, steps)
		if (step->outcome.fired && step->outcome.rule == RULE_COUNT && judged_runs_more_often(step) &&
		    step->outcome.before >= MIN_EXECS_PER_FILE &&
		    step->outcome.after - step->outcome.before <= file_count)
			step->is_folded = true;
}

static bool fails_on_time(const struct judged_step *step)
{
	return judged_has_level(step, FINDING_FAILURE) && !step->is_folded &&
	       (step->outcome.metric != METRIC_COUNT && step->outcome.metric != METRIC_MEMORY);
}

static struct judged_step **culprit_of_pipeline(struct map *culprits, const struct judged_step *step)
{
	const struct step *first_stage = judged_first_stage(step);
	return map_obtain(culprits, first_stage ? map_key(first_stage) : step->match->label, sizeof(step));
}

/* The stage that computes or sleeps longer is the most likely cause. Next come a new stage, and the one waited
 * for. */
static int culprit_score(const struct judged_step *step)
{
	double worked = judged_new(step, METRIC_CPU).count ? judged_growth(step, METRIC_CPU) : 0;
	bool is_cause = 3 * worked > judged_growth(step, METRIC_SELF) || step->outcome.rule == RULE_WAIT;
	return 4 * is_cause + 2 * (step->outcome.rule == RULE_NEW) + !judged_first_stage(step);
}

/* The other stages of a pipeline only wait for the slow one. */
static void fold_pipelines(struct judged_steps *steps)
{
	CLEANUP(map_deinit) struct map culprits = {0};
	VECTOR_EACH(step, steps) {
		struct judged_step **culprit = fails_on_time(step) ? culprit_of_pipeline(&culprits, step) : NULL;
		if (culprit && (!*culprit || culprit_score(step) > culprit_score(*culprit)))
			*culprit = step;
	}
	VECTOR_EACH(step, steps) {
		struct judged_step *culprit = fails_on_time(step) ? *culprit_of_pipeline(&culprits, step) : step;
		if (culprit == step || step->outcome.metric != METRIC_SELF || step->outcome.rule == RULE_NEW ||
		    judged_growth(step, METRIC_SELF) > MAX_COMPANION_GROWTH * judged_growth(culprit, METRIC_SELF))
			continue;
		step->is_folded = true;
		step->next_companion = culprit->companions;
		culprit->companions = step;
	}
}

void fold_consequences(struct judged_steps *steps)
{
	fold_into_new_sources(steps);
	fold_ancestors(steps);
	fold_pipelines(steps);
}
