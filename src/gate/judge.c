/* Runs a comparison: matches the steps, judges each, then judges them again in groups. */
#include <math.h>

#include "judge_parts.h"

#define SECONDS_PER_HOUR 3600
#define STEPS_WITH_SENSITIVITY 5

struct comparison {
	struct pairs pairs;
	size_t old_runs, new_runs;
	struct overall_change worsening, improving;
	const char *why_slower_warns;
	struct threshold thresholds[COMPARISON_RULES]; /* for groups */
	struct verdict *verdict;
};

/* The labels of one program that have no finding of their own. */
struct group {
	struct sample *old, *new;
	size_t size;
	double largest_growth; /* of one member's self time */
	double launch_noise;
	struct slice under; /* what the ancestries of those that grew have in common */
};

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

/* NULL if the finest rule is to fail the gate. */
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

/* Where the count grew most, or where most of the time went. */
static struct slice find_under(const struct comparison *comparison, const struct pair *pair, enum metric metric)
{
	const struct step *step = pair->step.new_step ? pair->step.new_step : pair->step.old_step;
	struct slice under = SLICE("");
	double best = -INFINITY;
	for (const struct step_place *place = map_first(&step->places); place; place = map_next(place)) {
		double score = (double)place->self_ns;
		if (metric == METRIC_COUNT) {
			const struct step_place *was =
			    pair->step.old_step ? map_find(&pair->step.old_step->places, map_key(place)) : NULL;
			score = fabs((double)place->count / (double)comparison->new_runs -
			             (was ? (double)was->count / (double)comparison->old_runs : 0));
		}
		if (score > best) {
			best = score;
			under = map_key(place);
		}
	}
	return under;
}

static enum finding_level level_of(const struct comparison *comparison, struct rule_outcome outcome)
{
	return outcome.rule == RULE_SLOWER && comparison->why_slower_warns ? FINDING_WARNING : FINDING_FAILURE;
}

static void judge_pair(const struct comparison *comparison, struct pair *pair)
{
	pair->outcome = rules_judge(pair, false, &comparison->worsening);
	pair->level = level_of(comparison, pair->outcome);
	if (!pair->outcome.fired) {
		struct rule_outcome back = rules_judge(pair, true, &comparison->improving);
		pair->outcome = (struct rule_outcome){back.fired, back.rule, back.metric, back.after, back.before};
		pair->level = FINDING_IMPROVEMENT;
	}
	if (!pair->outcome.fired) {
		pair->outcome = rules_near_miss(pair, &comparison->worsening);
		pair->level = FINDING_NEAR_MISS;
	}
	if (pair->outcome.fired)
		pair->under = find_under(comparison, pair, pair->outcome.metric);
}

static void report_rename(const struct comparison *comparison, const struct pair *pair)
{
	double before = pair->step.old.of[METRIC_SELF].typical, after = pair->step.new.of[METRIC_SELF].typical;
	struct gate_finding finding = {FINDING_RENAME,          "renamed", METRIC_SELF, statistics_round(before),
	                               statistics_round(after), after};
	verdict_add(comparison->verdict, finding, pair->step.label, find_under(comparison, pair, METRIC_SELF),
	            "was probably %s, self time %s -> %s", map_key(pair->step.old_step).data,
	            duration_format(finding.old).text, duration_format(finding.new).text);
}

static struct slice common_ancestry(struct slice a, struct slice b)
{
	struct slice rest = a, one, other, common = slice_take(a, 0);
	while (slice_split(&rest, '>', &one) && slice_split(&b, '>', &other) &&
	       slice_equals(slice_trim(one), slice_trim(other)))
		common = slice_between(a.data, slice_end(slice_trim(one)));
	return common;
}

static void add_samples(struct sample *sums, const struct cost *cost)
{
	for (size_t run = 0; cost->samples && run < cost->run_count; run++)
		sample_add(&sums[run], &cost->samples[run]);
}

static void group_add(const struct comparison *comparison, struct group *group, const struct pair *pair)
{
	if (group->size++ == 0) {
		group->old = xcalloc(comparison->old_runs, sizeof(*group->old));
		group->new = xcalloc(comparison->new_runs, sizeof(*group->new));
	}
	add_samples(group->old, &pair->step.old);
	add_samples(group->new, &pair->step.new);
	group->launch_noise += pair->launch_noise;
	group->largest_growth = fmax(group->largest_growth, match_growth(&pair->step, METRIC_SELF));
	if (match_growth(&pair->step, METRIC_SELF) > 0) {
		struct slice under = find_under(comparison, pair, METRIC_SELF);
		group->under = group->under.data ? common_ancestry(group->under, under) : under;
	}
}

static void judge_group(const struct comparison *comparison, const struct group *group, struct slice label,
                        bool counts_only)
{
	struct pair pair = {{label, .old = cost_from(group->old, comparison->old_runs, comparison->new_runs),
	                     .new = cost_from(group->new, comparison->new_runs, comparison->old_runs)},
	                    group->launch_noise,
	                    .under = group->under.data ? group->under : SLICE("")};
	memcpy(pair.thresholds, comparison->thresholds, sizeof(pair.thresholds));
	pair.outcome = rules_judge(&pair, false, &comparison->worsening);
	pair.level = level_of(comparison, pair.outcome);
	/* What is mostly one label's doing has been judged under that label. */
	bool is_spread = 2 * group->largest_growth <= match_growth(&pair.step, METRIC_SELF);
	if (pair.outcome.fired && group->size > 1 &&
	    (pair.outcome.rule == RULE_COUNT || (is_spread && !counts_only && pair.outcome.rule != RULE_MEMORY)))
		pair_add_finding(&pair, group->size, comparison->why_slower_warns, comparison->verdict);
}

/*
 * Finds what is spread too thinly for any label to show:
 * 200 more source files, or all of them a little slower.
 */
static void judge_groups(const struct comparison *comparison, bool whole_run)
{
	CLEANUP(map_deinit) struct map groups = {0};
	VECTOR_EACH(pair, &comparison->pairs) {
		if (pair->has_own_thresholds || pair_has_level(pair, FINDING_FAILURE) ||
		    pair_has_level(pair, FINDING_WARNING))
			continue;
		struct slice name = whole_run ? SLICE(VERDICT_WHOLE_RUN) : match_program(&pair->step);
		group_add(comparison, map_obtain(&groups, name, sizeof(struct group)), pair);
	}
	for (struct group *group = map_first(&groups); group; group = map_next(group)) {
		judge_group(comparison, group, map_key(group), whole_run);
		free(group->old);
		free(group->new);
	}
}

static int compare_longest_first(const void *a, const void *b)
{
	const struct pair *one = a, *other = b;
	int order = COMPARE(other->step.old.of[METRIC_SELF].typical, one->step.old.of[METRIC_SELF].typical);
	return order ? order : slice_compare(one->step.label, other->step.label);
}

static void report_sensitivity(const struct comparison *comparison, const struct pair *pair)
{
	struct threshold failing[COMPARISON_RULES];
	memcpy(failing, pair->thresholds, sizeof(failing));
	failing[RULE_SLOWER].is_off |= comparison->why_slower_warns != NULL;
	double factor = rules_detectable_factor(pair, failing, &comparison->worsening);
	double before = pair->step.old.of[METRIC_SELF].typical;
	if (factor == 0)
		return;
	struct gate_finding finding = {FINDING_DETECTABLE,
	                               "detectable",
	                               METRIC_SELF,
	                               statistics_round(before),
	                               statistics_round(before * factor),
	                               before};
	verdict_add(comparison->verdict, finding, pair->step.label, SLICE(""), "%+.0f%% (%s -> %s)",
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
	pairs_fold(&comparison->pairs);
	VECTOR_EACH(pair, &comparison->pairs) {
		if (pair->outcome.fired && !pair->is_folded)
			pair_add_finding(pair, 1, comparison->why_slower_warns, comparison->verdict);
		else if (match_is_renamed(&pair->step))
			report_rename(comparison, pair);
		if (comparison->verdict->counts[FINDING_DETECTABLE] < STEPS_WITH_SENSITIVITY &&
		    !pair_has_level(pair, FINDING_FAILURE))
			report_sensitivity(comparison, pair);
	}
	judge_groups(comparison, false);
	if (!verdict_fails(comparison->verdict))
		judge_groups(comparison, true);
}

/* Any two quick commands look like a rename, so renames count only if they cover a third of the old time. */
static bool have_common_ground(const struct comparison *comparison)
{
	double renamed = 0;
	VECTOR_EACH(pair, &comparison->pairs) {
		if (match_is_renamed(&pair->step))
			renamed += fmin(pair->step.old.of[METRIC_SELF].typical, pair->step.new.of[METRIC_SELF].typical);
		else if (pair->step.old_step && pair->step.new_step)
			return true;
	}
	return 3 * renamed >= comparison->worsening.self_before;
}

static bool is_ignored(void *budget, const struct step *step)
{
	struct budget_subject subject = {map_key(step), step->program_length};
	if (budget_ignores(budget, &subject))
		return true;
	/* Notes which thresholds match, even if this label turns out to be a former name. */
	budget_thresholds(budget, &subject, (struct threshold[COMPARISON_RULES]){0});
	return false;
}

static void make_pairs(const struct run_set *old, const struct run_set *new, struct budget *budget,
                       struct pairs *pairs)
{
	struct matches matches = {0};
	match_steps(old, new, (struct step_filter){is_ignored, budget}, &matches);
	VECTOR_EACH(match, &matches) {
		struct pair *pair = VECTOR_ADD(pairs);
		*pair = (struct pair){*match};
		struct budget_subject subject = {match->label, match->program_length};
		pair->has_own_thresholds = budget_thresholds(budget, &subject, pair->thresholds);
	}
	VECTOR_FREE(&matches);
	estimate_launch_noise(pairs);
}

struct error *judge_runs(const struct run_set *old, const struct run_set *new, struct budget *budget,
                         const struct judge_options *options, struct verdict *verdict)
{
	TRY(run_set_check_comparable(old, new));
	struct comparison comparison = {.old_runs = old->runs.count,
	                                .new_runs = new->runs.count,
	                                .why_slower_warns = why_slower_warns(old, new, options->slower),
	                                .verdict = verdict};
	budget_thresholds(budget, NULL, comparison.thresholds);
	make_pairs(old, new, budget, &comparison.pairs);
	VECTOR_SORT(&comparison.pairs, compare_longest_first);
	comparison.worsening = overall_change_measure(&comparison.pairs, false);
	comparison.improving = overall_change_measure(&comparison.pairs, true);
	report_runner(&comparison, !options->same_runner);
	if (options->same_runner)
		comparison.worsening =
		    (struct overall_change){.runner = 1, .self_before = comparison.worsening.self_before};
	judge_all(&comparison);

	bool is_meaningful = verdict_fails(verdict) || have_common_ground(&comparison);
	VECTOR_FREE(&comparison.pairs);
	return is_meaningful
	           ? NULL
	           : error_format("'%s' and '%s' have no step in common; compare runs of the same command",
	                          old->runs.items[0].name, new->runs.items[0].name);
}
