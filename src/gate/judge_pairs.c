/* Makes the pairs that the rules judge: which steps take part, and what is known of each beyond its cost. */
#include <math.h>

#include "judge_parts.h"

struct pairing {
	const struct comparison *comparison;
	struct budget *budget;
};

/*
 * A stored baseline knows only labels, so it still has the steps that a pattern on paths or arguments took out
 * of the new runs. Left in, they would pass for the former names of new steps.
 */
static bool is_ignored(void *context, const struct step *step)
{
	const struct pairing *pairing = context;
	const struct run_set *new = pairing->comparison->new;
	struct budget_subject subject = {map_key(step), step->program_length};
	if (budget_ignores(pairing->budget, &subject))
		return true;
	if (map_find(&new->steps, subject.label))
		return false;
	return map_find(&new->left_out, subject.label) ||
	       (pairing->comparison->old->has_stored_runs && budget_may_ignore_by_path(pairing->budget, &subject));
}

static void warn_if_partly_ignored(const struct comparison *comparison, const struct pair *pair)
{
	double before = pair_old(pair, METRIC_COUNT).least, after = pair_new(pair, METRIC_COUNT).most;
	if (before <= after || !map_find(&comparison->new->left_out, pair->step->label) ||
	    !comparison->old->has_stored_runs || comparison->old->runs.items[0].left_out_ns)
		return;
	struct gate_finding finding = {FINDING_WARNING, "ignore", METRIC_COUNT, statistics_round(before),
	                               statistics_round(after)};
	verdict_add(comparison->verdict, finding, pair->step->label, SLICE(""),
	            "is ignored in part, but whole in the baseline, which can hide a slowdown; give baseline and "
	            "check the same --exclude");
}

/* The most that any run's servers took; UNKNOWN if a run does not tell. */
static int64_t left_running_ns(const struct cost *cost)
{
	int64_t most = 0;
	for (size_t run = 0; cost->samples && run < cost->run_count; run++) {
		if (cost->samples[run].left_running_ms < 0)
			return UNKNOWN;
		most = MAX(most, cost->samples[run].left_running_ms * NS_PER_MS);
	}
	return most;
}

/* Only what is left running on both sides is a server, whose time does not count. On the new side alone it may
 * hang. */
static void notice_hang(const struct comparison *comparison, struct pair *pair)
{
	struct match *step = pair->step;
	int64_t before = left_running_ns(&step->old), after = left_running_ns(&step->new);
	bool used_to_end = before == 0 || (before == UNKNOWN && cost_series(&step->old, METRIC_SELF).least > 0 &&
	                                   cost_series(&step->new, METRIC_SELF).most == 0);
	if (before > 0 && after == 0 && step->new.samples)
		step->old.counts_servers = true;
	if (!used_to_end || after <= 0 || (!step->old.samples && after < pair->thresholds[RULE_NEW].amount))
		return;
	pair->hangs = true;
	step->new.counts_servers = step->old.samples != NULL;
	struct gate_finding finding = {
	    FINDING_WARNING,
	    "unfinished",
	    METRIC_SELF,
	    step->old.samples ? statistics_round(cost_series(&step->old, METRIC_SELF).typical) : UNKNOWN,
	    after,
	    (double)after};
	AUTO_FREE char *past =
	    step->old.samples ? xasprintf("used to end by itself after %s, but", duration_format(finding.old).text)
	                      : xstrdup("is new, and");
	verdict_add(comparison->verdict, finding, step->label, pair_under(pair, METRIC_SELF),
	            "%s was killed or still running after %s", past, duration_format(after).text);
	verdict_set_line(comparison->verdict, match_line(pair->step, METRIC_SELF));
}

static struct slice program_of(const struct step *step)
{
	return slice_take(map_key(step), step->program_length);
}

static struct slice subject_without_folders(const struct step *step)
{
	return slice_basename(slice_drop(map_key(step), step->program_length + 1));
}

/* A digest that varies between one side's runs, or sums another number of execs, tells nothing. */
static bool have_other_arguments(const struct match *step)
{
	/* As when clang takes the place of cc, or a script is renamed. A file that only moved is the same. */
	if (step->old_step && step->new_step &&
	    (!slice_equals(program_of(step->old_step), program_of(step->new_step)) ||
	     !slice_equals(subject_without_folders(step->old_step), subject_without_folders(step->new_step))))
		return true;
	if (!step->old_step || !step->new_step ||
	    cost_series(&step->old, METRIC_COUNT).most != cost_series(&step->new, METRIC_COUNT).most)
		return false;
	uint32_t before = step_arguments_digest(step->old_step), after = step_arguments_digest(step->new_step);
	return before && after && before != after;
}

/* What a changed command starts may have got other input, as an assembler does when the compiler's flags
 * change. */
static void mark_steps_below_changes(struct pairs *pairs)
{
	CLEANUP(map_deinit) struct map changed = {0};
	VECTOR_EACH(pair, pairs)
		if (pair->arguments_changed)
			map_intern(&changed, pair->step->label);
	VECTOR_EACH(pair, pairs) {
		struct slice rest = map_count(&changed) ? pair_under(pair, METRIC_SELF) : SLICE(""), label;
		while (ancestry_take_label(&rest, &label))
			pair->is_below_a_change = pair->is_below_a_change || map_find(&changed, label);
	}
}

void pairs_make(struct comparison *comparison, struct budget *budget)
{
	match_steps(comparison->old, comparison->new,
	            (struct step_filter){is_ignored, &(struct pairing){comparison, budget}}, &comparison->matches);
	VECTOR_EACH(match, &comparison->matches) {
		struct pair *pair = VECTOR_ADD(&comparison->pairs);
		*pair = (struct pair){match, comparison->thresholds, .arguments_changed = have_other_arguments(match)};
		struct threshold own[COMPARISON_RULES];
		pair->has_own_thresholds =
		    budget_thresholds(budget, &(struct budget_subject){match->label, match->program_length}, own);
		if (pair->has_own_thresholds)
			pair->thresholds =
			    memcpy(map_obtain(&comparison->own_thresholds, match->label, sizeof(own)), own, sizeof(own));
		pair->is_repeated =
		    match->old.samples && pair_new(pair, METRIC_COUNT).least >= 2 * pair_old(pair, METRIC_COUNT).most;
		notice_hang(comparison, pair);
		pair->old_self_ns = pair_old(pair, METRIC_SELF).typical;
		warn_if_partly_ignored(comparison, pair);
	}
	mark_steps_below_changes(&comparison->pairs);
	estimate_launch_noise(&comparison->pairs);
}

struct slice pair_under(const struct pair *pair, enum metric metric)
{
	const struct step *step = pair->step->new_step ? pair->step->new_step : pair->step->old_step;
	struct slice under = SLICE("");
	double best = -INFINITY;
	for (const struct step_place *place = NULL; (place = step_next_place(step, place));) {
		double score = (double)place->self_ns;
		if (metric == METRIC_COUNT) {
			const struct step_place *was =
			    pair->step->old_step ? step_find_place(pair->step->old_step, place->under) : NULL;
			score = fabs((double)place->count / (double)pair->step->new.run_count -
			             (was ? (double)was->count / (double)pair->step->old.run_count : 0));
		}
		if (score > best) {
			best = score;
			under = slice_from_string(place->under);
		}
	}
	return under;
}
