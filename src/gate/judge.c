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
		return "without -ttt the logs do not tell when they were recorded";
	bool is_apart = new_first - old_last > SECONDS_PER_HOUR || old_first - new_last > SECONDS_PER_HOUR;
	return is_apart ? "the sides were not recorded in the same hour" : NULL;
}

/* With fewer runs nothing is known of the noise, so a near miss or a smallest detectable change means nothing.
 */
static bool knows_the_noise(const struct comparison *comparison)
{
	return MIN(comparison->old->runs.count, comparison->new->runs.count) >= VERDICT_RUNS_FOR_NOISE;
}

static void judge_pair(const struct comparison *comparison, struct pair *pair)
{
	pair->outcome = rules_judge(pair, false, &comparison->worsening);
	pair->level = comparison_level_of(comparison, pair->outcome);
	if (!pair->outcome.fired && !pair->hangs) {
		struct rule_outcome back = rules_judge(pair, true, &comparison->improving);
		pair->outcome = (struct rule_outcome){back.fired, back.rule, back.metric, back.after, back.before};
		pair->level = FINDING_IMPROVEMENT;
	}
	if (!pair->outcome.fired && !pair->hangs && knows_the_noise(comparison)) {
		pair->outcome = rules_near_miss(pair, &comparison->worsening);
		pair->level = FINDING_NEAR_MISS;
	}
}

static void report_rename(const struct comparison *comparison, const struct pair *pair)
{
	double before = pair->old_self_ns, after = pair_new(pair, METRIC_SELF).typical;
	struct gate_finding finding = {FINDING_RENAME,          "renamed", METRIC_SELF, statistics_round(before),
	                               statistics_round(after), after};
	verdict_add(comparison->verdict, finding, pair->step->label, pair_under(pair, METRIC_SELF),
	            "was probably %s, self time %s -> %s", map_key(pair->step->old_step).data,
	            duration_format(finding.old).text, duration_format(finding.new).text);
}

static int compare_longest_first(const void *a, const void *b)
{
	const struct pair *one = a, *other = b;
	int order = COMPARE(other->old_self_ns, one->old_self_ns);
	return order ? order : slice_compare(one->step->label, other->step->label);
}

static void report_sensitivity(const struct comparison *comparison, const struct pair *pair)
{
	struct threshold failing[COMPARISON_RULES];
	memcpy(failing, pair->thresholds, sizeof(failing));
	failing[RULE_SLOWER].is_off |= comparison->why_slower_warns != NULL;
	double factor = rules_detectable_factor(pair, failing, &comparison->worsening);
	double before = pair->old_self_ns;
	if (factor == 0)
		return;
	struct gate_finding finding = {FINDING_DETECTABLE,
	                               "detectable",
	                               METRIC_SELF,
	                               statistics_round(before),
	                               statistics_round(before * factor),
	                               before};
	verdict_add(comparison->verdict, finding, pair->step->label, SLICE(""), "%+.0f%% (%s -> %s)",
	            100 * (factor - 1), duration_format(finding.old).text, duration_format(finding.new).text);
}

static void report_runner(const struct comparison *comparison, bool excuses)
{
	struct gate_finding finding = {FINDING_WARNING, "runner", METRIC_SELF, UNKNOWN, UNKNOWN, INFINITY};
	if (comparison->worsening.runner > 1)
		verdict_add(comparison->verdict, finding, SLICE(VERDICT_WHOLE_RUN), SLICE(""),
		            "is about %.1f times slower across the board, as on a slower or busier runner%s",
		            comparison->worsening.runner, excuses ? "; steps that only kept pace are not blamed" : "");
	finding.level = FINDING_IMPROVEMENT;
	if (comparison->improving.runner > 1)
		verdict_add(
		    comparison->verdict, finding, SLICE(VERDICT_WHOLE_RUN), SLICE(""),
		    "is about %.1f times faster across the board, as on a faster runner, which can hide a slowdown",
		    comparison->improving.runner);
}

static void judge_all(struct comparison *comparison)
{
	VECTOR_EACH(pair, &comparison->pairs)
		judge_pair(comparison, pair);
	excuse_ordinary_growth(comparison);
	pairs_fold(&comparison->pairs);
	rule_parallelism(comparison);
	judge_groups(comparison);
	VECTOR_EACH(pair, &comparison->pairs) {
		if (pair->outcome.fired && !pair->is_folded)
			pair_add_finding(pair, NULL, comparison->why_slower_warns, comparison->verdict);
		else if (match_is_renamed(pair->step))
			report_rename(comparison, pair);
		if (comparison->verdict->counts[FINDING_DETECTABLE] < STEPS_WITH_SENSITIVITY &&
		    knows_the_noise(comparison) && !pair->is_folded && !pair_has_level(pair, FINDING_FAILURE))
			report_sensitivity(comparison, pair);
	}
}

/* Any two quick commands look like a rename, so renames count only if they cover a third of the old time. */
static bool have_common_ground(const struct comparison *comparison)
{
	double renamed = 0;
	VECTOR_EACH(pair, &comparison->pairs) {
		if (match_is_renamed(pair->step))
			renamed += fmin(pair->old_self_ns, pair_new(pair, METRIC_SELF).typical);
		else if (pair->step->old_step && pair->step->new_step)
			return true;
	}
	return 3 * renamed >= comparison->worsening.self_before;
}

struct error *judge_runs(const struct run_set *old, const struct run_set *new, struct budget *budget,
                         const struct judge_options *options, struct verdict *verdict)
{
	TRY(comparable_check(old, new));
	struct comparison comparison = {old, new, .why_slower_warns = why_slower_warns(old, new, options->slower),
	                                .verdict = verdict};
	budget_thresholds(budget, NULL, comparison.thresholds);
	pairs_make(&comparison, budget);
	if (!options->same_runner)
		estimate_sibling_drift(&comparison.pairs);
	VECTOR_SORT(&comparison.pairs, compare_longest_first);
	comparison.worsening = overall_change_measure(&comparison.pairs, false);
	comparison.improving = overall_change_measure(&comparison.pairs, true);
	report_runner(&comparison, !options->same_runner);
	if (options->same_runner)
		comparison.worsening = (struct overall_change){
		    .runner = 1, .proven_runner = 1, .self_before = comparison.worsening.self_before};
	judge_all(&comparison);

	bool is_meaningful = verdict_fails(verdict) || have_common_ground(&comparison);
	VECTOR_FREE(&comparison.pairs);
	VECTOR_FREE(&comparison.matches);
	map_deinit(&comparison.own_thresholds);
	return is_meaningful
	           ? NULL
	           : error_format("'%s' and '%s' have no step in common; compare runs of the same command",
	                          old->runs.items[0].name, new->runs.items[0].name);
}
