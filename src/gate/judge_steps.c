/* Collects the steps that the rules judge, and what is known of each besides its cost. */
#include <math.h>

#include "judge_parts.h"
#include "steps/sources.h"

/*
 * A stored baseline knows only labels, so it still has the steps that a pattern on paths or arguments took out
 * of the new runs. If they were kept, they could be mistaken for the former names of new steps.
 */
static bool is_ignored(void *context, const struct step *step)
{
	const struct comparison *comparison = context;
	const struct run_set *new = comparison->new;
	struct budget_subject subject = {map_key(step), step->program_length};
	if (budget_ignores(comparison->budget, &subject))
		return true;
	if (map_find(&new->steps, subject.label))
		return false;
	return map_find(&new->left_out, subject.label) ||
	       (comparison->old->has_stored_runs && budget_may_ignore_by_path(comparison->budget, &subject));
}

static void warn_if_partly_ignored(const struct comparison *comparison, const struct judged_step *step)
{
	double before = judged_old(step, METRIC_COUNT).min, after = judged_new(step, METRIC_COUNT).max;
	if (before <= after || !map_find(&comparison->new->left_out, step->match->label) ||
	    !comparison->old->has_stored_runs || comparison->old->runs.items[0].left_out_ns)
		return;
	struct gate_finding finding = {FINDING_WARNING, "ignore", METRIC_COUNT, statistics_round(before),
	                               statistics_round(after)};
	verdict_add(comparison->verdict, finding, step->match->label, SLICE(""),
	            "is partly ignored here but not in the baseline, which can hide a slowdown; give baseline and "
	            "check the same --exclude");
}

/* The longest time for which the step was left running in any run; UNKNOWN if a run does not record it. */
static int64_t left_running_ns(const struct cost *cost)
{
	int64_t longest = 0;
	for (size_t run = 0; cost->samples && run < cost->run_count; run++) {
		if (cost->samples[run].left_running_ms < 0)
			return UNKNOWN;
		longest = MAX(longest, cost->samples[run].left_running_ms * NS_PER_MS);
	}
	return longest;
}

/* A step that is left running on both sides is a server. If that happens only on the new side, it may hang. */
static void notice_hang(const struct comparison *comparison, struct judged_step *step)
{
	struct match *match = step->match;
	int64_t before = left_running_ns(&match->old), after = left_running_ns(&match->new);
	bool used_to_end = before == 0 || (before == UNKNOWN && cost_series(&match->old, METRIC_SELF).min > 0 &&
	                                   cost_series(&match->new, METRIC_SELF).max == 0);
	if (before > 0 && after == 0 && match->new.samples)
		match->old.counts_servers = true;
	if (!used_to_end || after <= 0 || (!match->old.samples && after < step->thresholds[RULE_NEW].amount))
		return;
	step->hangs = true;
	match->new.counts_servers = match->old.samples != NULL;
	struct gate_finding finding = {
	    FINDING_WARNING,
	    "unfinished",
	    METRIC_SELF,
	    match->old.samples ? statistics_round(cost_series(&match->old, METRIC_SELF).typical) : UNKNOWN,
	    after,
	    (double)after};
	AUTO_FREE char *past =
	    match->old.samples ? xasprintf("used to end by itself after %s, but", duration_format(finding.old).text)
	                       : xstrdup("is new, and");
	verdict_add(comparison->verdict, finding, match->label, judged_under(step, METRIC_SELF),
	            "%s was killed or still running after %s", past, duration_format(after).text);
	verdict_set_line(comparison->verdict, match_line(step->match, METRIC_SELF));
}

/* Digests are compared only if each side's runs agree on them, and they sum the same number of execs. */
static bool have_other_arguments(const struct match *match)
{
	/* Another program or script name counts as a change. A file that only moved to another folder does not. */
	if (match->old_step && match->new_step &&
	    (!slice_equals(step_program(match->old_step), step_program(match->new_step)) ||
	     !slice_equals(slice_basename(step_subject(match->old_step)),
	                   slice_basename(step_subject(match->new_step)))))
		return true;
	if (!match->old_step || !match->new_step ||
	    cost_series(&match->old, METRIC_COUNT).max != cost_series(&match->new, METRIC_COUNT).max)
		return false;
	uint32_t before = step_arguments_digest(match->old_step), after = step_arguments_digest(match->new_step);
	return before && after && before != after;
}

static bool is_rebuilt(const struct comparison *comparison, const struct judged_step *step)
{
	const struct judge_options *options = comparison->options;
	if (step->match->old_step || !judged_names_source(step))
		return false;
	const char *path = step->match->new_step->source_path;
	if (options->old_side_has && path)
		return options->old_side_has(options->context, path);
	return sources_was_reused(comparison->old, step->match->new_step);
}

/* Accepting a new step also accepts the execs that it starts. */
static void accept_descendants(struct judged_steps *steps)
{
	CLEANUP(map_deinit) struct map accepted = {0}; /* from a label to its `accepted_by` */
	VECTOR_EACH(step, steps)
		if (step->accepted_by && !step->match->old_step)
			*(const char **)map_obtain(&accepted, step->match->label, sizeof(char *)) = step->accepted_by;
	VECTOR_EACH(step, steps) {
		if (!map_count(&accepted) || !judged_runs_more_often(step))
			continue;
		struct slice rest = judged_under(step, METRIC_COUNT), label;
		while (!step->accepted_by && ancestry_take_label(&rest, &label)) {
			const char **origin = map_find(&accepted, label);
			step->accepted_by = origin ? *origin : NULL;
		}
	}
}

/* The same step in the paired runs. */
static struct match paired_match(const struct paired_runs *runs, const struct match *match)
{
	const struct step *old = match->old_step ? map_find(&runs->old->steps, map_key(match->old_step)) : NULL;
	const struct step *new = match->new_step ? map_find(&runs->new->steps, match->label) : NULL;
	return match_of(old, new, runs->old->runs.count, runs->new->runs.count);
}

static int compare_longest_first(const void *a, const void *b)
{
	const struct judged_step *one = a, *other = b;
	int order = COMPARE(other->old_self_ns, one->old_self_ns);
	return order ? order : slice_compare(one->match->label, other->match->label);
}

void collect_steps(struct comparison *comparison)
{
	const struct paired_runs *paired = comparison->options->paired;
	comparison->matches = match_steps(comparison->old, comparison->new,
	                                  (struct step_filter){is_ignored, comparison}, MATCH_TO_JUDGE);
	if (paired)
		VECTOR_RESERVE(&comparison->cpu_matches, comparison->matches.count + 1);
	VECTOR_EACH(match, &comparison->matches) {
		struct judged_step *step = VECTOR_ADD(&comparison->steps);
		*step = (struct judged_step){match, match, comparison->thresholds,
		                             .arguments_changed = have_other_arguments(match)};
		if (paired) {
			VECTOR_PUSH(&comparison->cpu_matches, paired_match(paired, match));
			step->cpu_match = &comparison->cpu_matches.items[comparison->cpu_matches.count - 1];
		}
		struct threshold own[COMPARISON_RULES];
		struct budget_subject subject = {match->label, match->program_length};
		step->accepted_by = budget_accepted_by(comparison->budget, &subject);
		step->is_rebuilt = is_rebuilt(comparison, step);
		step->has_own_thresholds = budget_thresholds(comparison->budget, &subject, own);
		if (step->has_own_thresholds)
			step->thresholds =
			    memcpy(map_obtain(&comparison->own_thresholds, match->label, sizeof(own)), own, sizeof(own));
		notice_hang(comparison, step);
		warn_if_partly_ignored(comparison, step);
		step->old_self_ns = judged_old(step, METRIC_SELF).typical;
		comparison->old_self_ns += step->old_self_ns;
		comparison->verdict->lacks_timers |= match->new.samples && !judged_new(step, METRIC_TIMER).count;
	}
	accept_descendants(&comparison->steps);
	VECTOR_SORT(&comparison->steps, compare_longest_first);
}

struct slice judged_under(const struct judged_step *step, enum metric metric)
{
	const struct step *own = step->match->new_step ? step->match->new_step : step->match->old_step;
	struct slice under = SLICE("");
	double best = -INFINITY;
	for (const struct step_place *place = NULL; (place = step_next_place(own, place));) {
		double score = (double)place->self_ns;
		if (metric == METRIC_COUNT) {
			const struct step_place *was =
			    step->match->old_step ? step_find_place(step->match->old_step, place->under) : NULL;
			score = fabs((double)place->count / (double)step->match->new.run_count -
			             (was ? (double)was->count / (double)step->match->old.run_count : 0));
		}
		if (score > best) {
			best = score;
			under = slice_from_string(place->under);
		}
	}
	return under;
}
