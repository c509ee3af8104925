/* Judges several steps as one, to find a change that is spread too thinly and to report it once. */
#include <math.h>

#include "base/name_list.h"
#include "judge_parts.h"

/* This many steps of one program that each have a finding are taken to have one cause. */
#define MIN_FOLDED_FINDINGS 3
/* New steps must cost this much more than the vanished ones that they may replace. */
#define MIN_RISE_OVER_VANISHED 0.5
/* The new steps of all programs together must also add this share to the old time. */
#define MIN_NEW_SHARE 0.05
#define NAMED_MEMBERS 3

#define RULE(name) (1U << RULE_##name)
#define COST_RULES (RULE(WAIT) | RULE(GROSS) | RULE(CHANGED) | RULE(SLOWER) | RULE(MEMORY))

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
	return !judged_is_constant(step);
}

/* They are tried in this order. A step that was folded into a finding adds nothing to a later one. */
static const struct group_kind group_kinds[] = {
    {NULL, false, RULE(COUNT) | COST_RULES}, /* a program */
    {is_suspect, false, COST_RULES},         /* its steps that have a finding or other arguments */
    {comes_or_goes, false, RULE(NEW)},       /* its new and vanished steps */
    {comes_or_goes, true, RULE(NEW)},        /* all new and vanished steps */
    {NULL, true, RULE(COUNT) | RULE(WAIT)},  /* the whole run */
};

static bool has_cpu_times(const struct match *match)
{
	return (!match->old.samples || cost_series(&match->old, METRIC_CPU).count) &&
	       (!match->new.samples || cost_series(&match->new, METRIC_CPU).count);
}

/* The sum of the members' costs on one side. The caller frees its samples. */
static struct cost sum_costs(const struct members *members, enum metric metric, bool is_new)
{
	struct sample *sums = NULL;
	const struct cost *cost = NULL;
	VECTOR_EACH(member, members) {
		cost = is_new ? &judged_match(*member, metric)->new : &judged_match(*member, metric)->old;
		/* One daemon without a CPU time must not keep the paired test from judging all the other steps. */
		bool is_paired = judged_match(*member, metric) != (*member)->match;
		if (is_paired && !has_cpu_times(judged_match(*member, metric)))
			continue;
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
		} else if (metric != METRIC_COUNT && judged_is_constant(step) &&
		           (metric != METRIC_CPU || judged_new(step, metric).typical >= PAIRED_LARGE_NS)) {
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

static int compare_most_grown_first(const void *a, const void *b)
{
	const struct judged_step *const *one = a, *const *other = b;
	int order = COMPARE(judged_growth(*other, METRIC_SELF), judged_growth(*one, METRIC_SELF));
	return order ? order : slice_compare((*one)->match->label, (*other)->match->label);
}

/* Finds the ancestors and the script line that the members share, and names those that stand out. */
static void describe_group(struct step_group *group, struct members *members, struct name_list *names)
{
	VECTOR_SORT(members, compare_most_grown_first);
	for (size_t i = 0; i < members->count && judged_growth(members->items[i], METRIC_SELF) > 0; i++) {
		const struct judged_step *step = members->items[i];
		struct slice under = judged_under(step, METRIC_SELF);
		group->under = i ? common_ancestry(group->under, under) : under;
		if (is_regression(step) || !judged_is_constant(step))
			name_list_add(names, step->match->label, NAMED_MEMBERS);
	}
	group->largest = names->count ? name_list_finish(names) : NULL;

	const struct script_line *line = match_line(members->items[0]->match, METRIC_SELF);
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
		if (judged_has_level(step, FINDING_FAILURE) && !step->is_folded && !step->accepted_by &&
		    !is_offset(comparison, step))
			return true;
	return verdict_fails(comparison->verdict);
}

static void set_thresholds(const struct comparison *comparison, const struct group_kind *kind,
                           struct threshold *thresholds)
{
	/* Only the paired test can distinguish a slower run from a slower machine. */
	unsigned rules = kind->rules | (comparison->options->paired && !kind->includes ? RULE(SLOWER) : 0);
	for (enum comparison_rule rule = 0; rule < COMPARISON_RULES; rule++) {
		thresholds[rule] = comparison->thresholds[rule];
		thresholds[rule].is_off |= !(rules & 1U << rule);
	}
	thresholds[RULE_NEW].fraction = MIN_RISE_OVER_VANISHED;
	if (kind->is_whole_run)
		thresholds[RULE_NEW].amount =
		    MAX(thresholds[RULE_NEW].amount, statistics_round(MIN_NEW_SHARE * comparison->old_self_ns));
}

static void judge_group(const struct comparison *comparison, const struct group_kind *kind, struct slice label,
                        struct members *members)
{
	struct threshold thresholds[COMPARISON_RULES];
	set_thresholds(comparison, kind, thresholds);
	CLEANUP(free_sums) struct match sums = sum_matches(members, METRIC_SELF, label);
	CLEANUP(free_sums) struct match cpu_sums = sum_matches(members, METRIC_CPU, label);
	const char *accepted_by = members->items[0]->accepted_by;
	struct step_group group = {members->count, !kind->includes && !accepted_by, .under = SLICE("")};
	struct judged_step step = {&sums, &cpu_sums, thresholds, &group, .accepted_by = accepted_by};
	if (!accepted_by && kind->is_whole_run)
		step.accepted_by =
		    budget_accepted_by(comparison->budget, &(struct budget_subject){label, label.length});

	double changed_ns = 0, rebuilt_count = 0;
	VECTOR_EACH(member, members) {
		changed_ns += (*member)->arguments_changed ? (*member)->old_self_ns : -(*member)->old_self_ns;
		rebuilt_count += (*member)->is_rebuilt;
		step.expected_cpu_ns += (*member)->expected_cpu_ns;
	}
	step.arguments_changed = changed_ns > 0;
	step.is_rebuilt = rebuilt_count > 0 && 2 * rebuilt_count > judged_growth(&step, METRIC_COUNT);
	/* The whole run is reported only where nothing more specific has been. */
	bool is_superfluous = kind->is_whole_run && !kind->includes &&
	                      (has_failure(comparison) || (judged_growth(&step, METRIC_SELF) < 0 &&
	                                                   comparison->verdict->counts[FINDING_IMPROVEMENT]));
	for (enum metric metric = 0; metric < SAMPLE_METRICS; metric++)
		group.is_explained[metric] =
		    is_superfluous || is_explained(kind, members, metric, judged_growth(&step, metric));

	apply_rules(comparison, &step);
	if (is_regression(&step) || (step.outcome.fired && group.is_complete)) {
		CLEANUP(name_list_deinit) struct name_list names = {0};
		describe_group(&group, members, &names);
		report_outcome(comparison, &step);
		fold_members(members, step.outcome.level);
	}
}

static void judge_kind(struct comparison *comparison, const struct group_kind *kind, bool accepted)
{
	CLEANUP(map_deinit) struct map groups = {0};
	VECTOR_EACH(step, &comparison->steps) {
		if (step->has_own_thresholds || step->is_excused || accepted != (step->accepted_by != NULL) ||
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

void judge_groups(struct comparison *comparison)
{
	/* Accepted steps form groups of their own, so they neither fail with the others nor excuse them. */
	for (const struct group_kind *kind = group_kinds; kind < group_kinds + COUNT_OF(group_kinds); kind++) {
		judge_kind(comparison, kind, false);
		judge_kind(comparison, kind, true);
	}
}
