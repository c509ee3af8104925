/* Runs a comparison: matches the steps, judges each, then judges them again in groups. */
#include <math.h>

#include "judge_parts.h"
#include "steps/comparable.h"

#define SECONDS_PER_HOUR 3600
#define STEPS_WITH_SENSITIVITY 5

static bool span_of(const struct run_set *set, int64_t *first, int64_t *last)
{
	*first = INT64_MAX;
	*last = 0;
	VECTOR_EACH(run, &set->runs) {
		if (run->started_at == UNKNOWN)
			return false;
		*first = MIN(*first, run->started_at);
		*last = MAX(*last, duration_add(run->started_at, run->total_ns / NS_PER_SECOND));
	}
	return true;
}

static const char *why_slower_warns(const struct run_set *old, const struct run_set *new,
                                    enum slower_policy policy)
{
	int64_t old_first, old_last, new_first, new_last;
	if (policy != SLOWER_AUTO)
		return policy == SLOWER_FAILS ? NULL : "--slower warn was given";
	if (!span_of(old, &old_first, &old_last) || !span_of(new, &new_first, &new_last))
		return "without -ttt the logs do not show when they were recorded";
	bool is_apart = new_first - old_last > SECONDS_PER_HOUR || old_first - new_last > SECONDS_PER_HOUR;
	return is_apart ? "the sides were not recorded in the same hour" : NULL;
}

static void report_rename(const struct comparison *comparison, const struct judged_step *step)
{
	double before = step->old_self_ns, after = judged_new(step, METRIC_SELF).typical;
	struct gate_finding finding = {FINDING_RENAME,          "renamed", METRIC_SELF, statistics_round(before),
	                               statistics_round(after), after};
	verdict_add(comparison->verdict, finding, step->match->label, judged_under(step, METRIC_SELF),
	            "was probably %s, self time %s -> %s", map_key(step->match->old_step).data,
	            duration_format(finding.old).text, duration_format(finding.new).text);
}

static void report_sensitivity(const struct comparison *comparison, const struct judged_step *step)
{
	double factor = detectable_factor(comparison, step);
	double before = step->old_self_ns;
	if (factor == 0)
		return;
	struct gate_finding finding = {FINDING_DETECTABLE,
	                               "detectable",
	                               METRIC_SELF,
	                               statistics_round(before),
	                               statistics_round(before * factor),
	                               before};
	verdict_add(comparison->verdict, finding, step->match->label, SLICE(""), "%+.0f%% (%s -> %s)",
	            100 * (factor - 1), duration_format(finding.old).text, duration_format(finding.new).text);
}

static void judge_all(struct comparison *comparison)
{
	VECTOR_EACH(step, &comparison->steps)
		apply_rules(comparison, step);
	excuse_ordinary_growth(comparison);
	fold_consequences(&comparison->steps);
	judge_whole_run(comparison);
	judge_groups(comparison);
	VECTOR_EACH(step, &comparison->steps) {
		if (step->outcome.fired && !step->is_folded)
			report_outcome(comparison, step);
		else if (match_is_renamed(step->match))
			report_rename(comparison, step);
		if (comparison->verdict->counts[FINDING_DETECTABLE] < STEPS_WITH_SENSITIVITY &&
		    !comparison->options->paired && !step->is_folded && !judged_has_level(step, FINDING_FAILURE))
			report_sensitivity(comparison, step);
	}
}

/* Any two quick commands look like a rename, so renames count only if they cover a third of the old time. */
static bool have_steps_in_common(const struct comparison *comparison)
{
	double renamed = 0;
	VECTOR_EACH(step, &comparison->steps) {
		if (match_is_renamed(step->match))
			renamed += fmin(step->old_self_ns, judged_new(step, METRIC_SELF).typical);
		else if (step->match->old_step && step->match->new_step)
			return true;
	}
	return 3 * renamed >= comparison->old_self_ns;
}

struct error *judge_runs(const struct run_set *old, const struct run_set *new, struct budget *budget,
                         const struct judge_options *options, struct verdict *verdict)
{
	TRY(comparable_check(old, new));
	struct comparison comparison = {
	    old, new, options, verdict, budget, .why_slower_warns = why_slower_warns(old, new, options->slower)};
	budget_thresholds(budget, NULL, comparison.thresholds);
	collect_steps(&comparison);
	measure_drift(&comparison);
	if (options->paired)
		paired_begin(&comparison);
	judge_all(&comparison);
	if (options->paired)
		paired_finish(options->paired->result);

	bool is_meaningful = verdict_fails(verdict) || have_steps_in_common(&comparison);
	VECTOR_FREE(&comparison.steps);
	VECTOR_FREE(&comparison.matches);
	VECTOR_FREE(&comparison.cpu_matches);
	map_deinit(&comparison.own_thresholds);
	return is_meaningful
	           ? NULL
	           : error_format("'%s' and '%s' have no step in common; compare runs of the same command",
	                          old->runs.items[0].name, new->runs.items[0].name);
}
