/* Judges several steps as one, to find a change that is spread too thinly and to report it once. */
#include <math.h>

#include "judge_parts.h"

/* This many steps of one program that each have a finding are taken to have one cause. */
#define MIN_FOLDED_FINDINGS 3

#define RULE(name) (1U << RULE_##name)
#define TIME_RULES (RULE(GROSS) | RULE(CHANGED) | RULE(SLOWER))

struct members VECTOR_OF(struct judged_step *);

struct group_kind {
	bool (*includes)(const struct judged_step *step); /* NULL includes every step */
	bool is_whole_run;                                /* else there is a group for each program */
	unsigned rules;                                   /* a bit for each rule that applies */
};

static bool is_regression(const struct judged_step *step)
{
	return step->outcome.fired && step->outcome.level <= FINDING_WARNING;
}

static bool is_suspect(const struct judged_step *step)
{
	return judged_is_constant(step) && (step->arguments_changed || is_regression(step));
}

/* This includes labels that differ in every run, such as that of a sleep of random length. */
static bool comes_or_goes(const struct judged_step *step)
{
	return !step->match->new.is_always_there || (!step->match->old_step && is_regression(step));
}

/* They are tried in this order. A step that was folded into one finding is part of no later one. */
static const struct group_kind group_kinds[] = {
    {NULL, false, RULE(COUNT) | TIME_RULES},
    {is_suspect, false, TIME_RULES},
    {comes_or_goes, false, RULE(NEW) | RULE(GROSS)},
    {comes_or_goes, true, RULE(NEW)},
    {NULL, true, RULE(COUNT)},
};

/* The sum of the members' costs on one side. The caller frees its samples. */
static struct cost sum_costs(const struct members *members, enum metric metric, bool is_new)
{
	struct sample *sums = NULL;
	const struct cost *cost = NULL;
	VECTOR_EACH(member, members) {
		cost = is_new ? &judged_match(*member, metric)->new : &judged_match(*member, metric)->old;
		sums = sums || !cost->samples ? sums : xcalloc(cost->run_count, sizeof(*sums));
		for (size_t run = 0; cost->samples && run < cost->run_count; run++)
			sample_add(&sums[run], &cost->samples[run]);
	}
	return cost ? cost_from(sums, cost->run_count, cost->other_run_count) : (struct cost){0};
}

static struct match sum_matches(const struct members *members, enum metric metric, struct slice label)
{
	return (struct match){label, label.length, .old = sum_costs(members, metric, false),
	                      .new = sum_costs(members, metric, true)};
}

static void free_sums(struct match *sums)
{
	free((void *)sums->old.samples);
	free((void *)sums->new.samples);
}

/* Whether most of the group's change is in steps that are judged elsewhere: alone, or in another group. */
static bool is_explained(const struct group_kind *kind, const struct members *members, enum metric metric,
                         double growth)
{
	size_t finding_count = 0;
	double with_findings = 0, elsewhere = 0, largest = 0, sign = growth < 0 ? -1 : 1;
	VECTOR_EACH(member, members) {
		const struct judged_step *step = *member;
		double own = sign * judged_growth(step, metric);
		if (own <= 0)
			continue;
		if (step->is_folded || (metric != METRIC_COUNT && !kind->includes && !judged_is_constant(step))) {
			elsewhere += own;
		} else if (step->outcome.fired && step->outcome.level != FINDING_NEAR_MISS) {
			with_findings += own;
			finding_count++;
		} else if (metric != METRIC_COUNT && (sign < 0 || step->match->new.is_always_there)) {
			largest = fmax(largest, own);
		}
	}
	if (finding_count >= MIN_FOLDED_FINDINGS && !kind->is_whole_run)
		return false;
	return 2 * fmax(with_findings + elsewhere, largest) > fabs(growth);
}

static struct slice common_ancestry(struct slice a, struct slice b)
{
	struct slice rest = a, one, other, common = slice_take(a, 0);
	while (ancestry_take_label(&rest, &one) && ancestry_take_label(&b, &other) && slice_equals(one, other))
		common = slice_between(a.data, slice_end(one));
	return common;
}

/* Finds the ancestors and the script line that the members share. */
static void locate_group(struct step_group *group, const struct members *members)
{
	const struct judged_step *largest = NULL;
	VECTOR_EACH(member, members) {
		double growth = judged_growth(*member, METRIC_SELF);
		if (growth <= 0)
			continue;
		struct slice under = judged_under(*member, METRIC_SELF);
		group->under = largest ? common_ancestry(group->under, under) : under;
		largest = !largest || growth > judged_growth(largest, METRIC_SELF) ? *member : largest;
	}
	const struct script_line *line = largest ? match_line(largest->match, METRIC_SELF) : NULL;
	size_t sharing = 0;
	for (size_t i = 0; line && i < members->count; i++) {
		const struct step *step = members->items[i]->match->new_step;
		sharing += step && map_find(&step->lines.by_name, map_key(line));
	}
	group->line = 2 * sharing > members->count ? line : NULL;
}

static void fold_members(const struct members *members, enum finding_level level)
{
	VECTOR_EACH(member, members) {
		const struct rule_outcome *own = &(*member)->outcome;
		bool is_lesser = !own->fired || (own->level >= level && own->level != FINDING_IMPROVEMENT);
		(*member)->is_folded |= level <= FINDING_WARNING ? is_lesser : judged_has_level(*member, level);
	}
}

static bool has_failure(const struct comparison *comparison)
{
	VECTOR_EACH(step, &comparison->steps)
		if (judged_has_level(step, FINDING_FAILURE) && !step->is_folded)
			return true;
	return verdict_fails(comparison->verdict);
}

static void judge_group(const struct comparison *comparison, const struct group_kind *kind, struct slice label,
                        const struct members *members)
{
	/* Only the paired test can tell a slower run from a slower machine. */
	unsigned rules = kind->rules | (comparison->options->paired && !kind->includes ? RULE(SLOWER) : 0);
	struct threshold thresholds[COMPARISON_RULES];
	for (enum comparison_rule rule = 0; rule < COMPARISON_RULES; rule++) {
		thresholds[rule] = comparison->thresholds[rule];
		thresholds[rule].is_off |= !(rules & 1U << rule);
	}
	CLEANUP(free_sums) struct match sums = sum_matches(members, METRIC_SELF, label);
	CLEANUP(free_sums) struct match cpu_sums = sum_matches(members, METRIC_CPU, label);
	struct step_group group = {members->count, !kind->includes, .under = SLICE("")};
	struct judged_step step = {&sums, &cpu_sums, thresholds, &group};

	double changed_ns = 0;
	VECTOR_EACH(member, members) {
		changed_ns += (*member)->arguments_changed ? (*member)->old_self_ns : -(*member)->old_self_ns;
		step.expected_cpu_ns += (*member)->expected_cpu_ns;
	}
	step.arguments_changed = changed_ns > 0;
	bool is_superfluous = kind->is_whole_run && group.is_complete && has_failure(comparison);
	for (enum metric metric = 0; metric < SAMPLE_METRICS; metric++)
		group.is_explained[metric] =
		    is_superfluous || is_explained(kind, members, metric, judged_growth(&step, metric));

	apply_rules(comparison, &step);
	if (is_regression(&step) || (step.outcome.fired && group.is_complete)) {
		locate_group(&group, members);
		report_outcome(comparison, &step);
		fold_members(members, step.outcome.level);
	}
}

void judge_groups(struct comparison *comparison)
{
	for (const struct group_kind *kind = group_kinds; kind < group_kinds + COUNT_OF(group_kinds); kind++) {
		CLEANUP(map_deinit) struct map groups = {0};
		VECTOR_EACH(step, &comparison->steps) {
			if (step->has_own_thresholds || step->is_excused ||
			    (kind->includes && (step->is_folded || !kind->includes(step))))
				continue;
			struct slice label = kind->is_whole_run ? SLICE(VERDICT_WHOLE_RUN) : match_program(step->match);
			struct members *members = map_obtain(&groups, label, sizeof(*members));
			VECTOR_PUSH(members, step);
		}
		for (struct members *members = map_first(&groups); members; members = map_next(members)) {
			if (members->count > 1)
				judge_group(comparison, kind, map_key(members), members);
			VECTOR_FREE(members);
		}
	}
}
