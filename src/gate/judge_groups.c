/* Judges several labels as one step: to find what is spread too thinly for any to show, and to say it once. */
#include <math.h>

#include "judge_parts.h"

struct label_group {
	struct sample *old, *new;
	VECTOR(struct pair *) members;
	const struct pair *largest; /* the member whose self time grew most */
	double largest_judged;      /* the growth of the largest of those that the rules could judge alone */
	double launch_noise;
	struct slice under; /* what the ancestries of those that grew have in common */
};

enum group_key {
	KEY_PROGRAM,
	KEY_ANCESTRY,
	KEY_NONE,
};

struct group_kind {
	bool (*takes)(const struct pair *pair);
	enum group_key key;
	unsigned least_size;
	unsigned rules; /* a bit for each that may fire */
};

#define RULE(name) (1U << RULE_##name)
#define TIME_RULES (RULE(GROSS) | RULE(CHANGED) | RULE(SLOWER))

static bool has_finding(const struct pair *pair)
{
	return pair->outcome.fired && pair->level <= FINDING_WARNING;
}

static bool has_other_arguments(const struct pair *pair)
{
	return pair->arguments_changed && !(has_finding(pair) && pair->outcome.rule == RULE_MEMORY);
}

static bool is_repeated(const struct pair *pair)
{
	return pair->is_repeated && !has_finding(pair);
}

static bool is_slower_source(const struct pair *pair)
{
	return pair_names_source(pair) && has_finding(pair) && (TIME_RULES & 1U << pair->outcome.rule);
}

static bool is_failing_new_source(const struct pair *pair)
{
	return pair_names_source(pair) && has_finding(pair) && pair->outcome.rule == RULE_NEW;
}

static bool has_no_finding(const struct pair *pair)
{
	return !has_finding(pair);
}

/* As does a label with a part that differs in every run, such as the length of a random sleep. */
static bool comes_and_goes(const struct pair *pair)
{
	return !pair->step->new.is_always_there && !has_finding(pair);
}

/* In this order. A label that has joined one finding joins no later group. */
static const struct group_kind group_kinds[] = {
    {has_other_arguments, KEY_PROGRAM, 2, TIME_RULES},
    {is_repeated, KEY_PROGRAM, 2, RULE(GROSS) | RULE(CHANGED)},
    {is_slower_source, KEY_PROGRAM, 5, TIME_RULES},
    {is_failing_new_source, KEY_PROGRAM, 5, RULE(NEW)},
    {comes_and_goes, KEY_PROGRAM, 2, RULE(NEW) | RULE(GROSS)},
    {comes_and_goes, KEY_ANCESTRY, 2, RULE(NEW)},
    {has_no_finding, KEY_PROGRAM, 2, RULE(COUNT) | RULE(NEW) | TIME_RULES},
    {has_no_finding, KEY_NONE, 2, RULE(COUNT)},
};

static struct slice common_ancestry(struct slice a, struct slice b)
{
	struct slice rest = a, one, other, common = slice_take(a, 0);
	while (ancestry_take_label(&rest, &one) && ancestry_take_label(&b, &other) && slice_equals(one, other))
		common = slice_between(a.data, slice_end(one));
	return common;
}

static void add_samples(struct sample *sums, const struct cost *cost)
{
	for (size_t run = 0; cost->samples && run < cost->run_count; run++)
		sample_add(&sums[run], &cost->samples[run]);
}

static void group_add(struct label_group *group, struct pair *pair)
{
	if (!group->members.count) {
		group->old = xcalloc(pair->step->old.run_count, sizeof(*group->old));
		group->new = xcalloc(pair->step->new.run_count, sizeof(*group->new));
	}
	VECTOR_PUSH(&group->members, pair);
	add_samples(group->old, &pair->step->old);
	add_samples(group->new, &pair->step->new);
	group->launch_noise += pair->launch_noise;
	double growth = match_growth(pair->step, METRIC_SELF);
	if (!group->largest || growth > match_growth(group->largest->step, METRIC_SELF))
		group->largest = pair;
	if (pair->step->new.is_always_there)
		group->largest_judged = fmax(group->largest_judged, growth);
	if (growth > 0) {
		struct slice under = pair_under(pair, METRIC_SELF);
		group->under = group->under.data ? common_ancestry(group->under, under) : under;
	}
}

static const struct script_line *common_line(const struct label_group *group)
{
	const struct script_line *line = match_line(group->largest->step, METRIC_SELF);
	size_t sharing = 0;
	for (size_t i = 0; line && i < group->members.count; i++) {
		const struct step *step = group->members.items[i]->step->new_step;
		sharing += step && map_find(&step->lines.by_name, map_key(line));
	}
	return 2 * sharing > group->members.count ? line : NULL;
}

static void judge_group(const struct comparison *comparison, const struct group_kind *kind,
                        const struct label_group *group)
{
	size_t old_runs = comparison->old->runs.count, new_runs = comparison->new->runs.count;
	struct match whole = {kind->key == KEY_ANCESTRY ? group->largest->step->label : map_key(group),
	                      .old = cost_from(group->old, old_runs, new_runs),
	                      .new = cost_from(group->new, new_runs, old_runs)};
	struct threshold thresholds[COMPARISON_RULES];
	for (enum comparison_rule rule = 0; rule < COMPARISON_RULES; rule++) {
		thresholds[rule] = comparison->thresholds[rule];
		thresholds[rule].is_off |= !(kind->rules & 1U << rule);
	}
	struct pair pair = {&whole, thresholds, .launch_noise = group->launch_noise,
	                    .arguments_changed = kind->takes == has_other_arguments,
	                    .is_repeated = kind->takes == is_repeated};
	pair.outcome = rules_judge(&pair, false, &comparison->worsening);
	pair.level = comparison_level_of(comparison, pair.outcome);
	/* What is mostly one label's doing has been judged under that label. */
	bool is_spread = 2 * group->largest_judged <= match_growth(pair.step, METRIC_SELF);
	if (!pair.outcome.fired || (pair.outcome.rule != RULE_COUNT && !is_spread))
		return;
	struct pair_members members = {group->members.count, group->under.data ? group->under : SLICE(""),
	                               common_line(group)};
	pair_add_finding(&pair, &members, comparison->why_slower_warns, comparison->verdict);
	VECTOR_EACH(member, &group->members)
		(*member)->is_folded = !(*member)->outcome.fired ||
		                       ((*member)->level >= pair.level && (*member)->level != FINDING_IMPROVEMENT);
}

static bool any_pair_fails(const struct pairs *pairs)
{
	VECTOR_EACH(pair, pairs)
		if (pair_has_level(pair, FINDING_FAILURE) && !pair->is_folded)
			return true;
	return false;
}

static void judge_kind(struct comparison *comparison, const struct group_kind *kind)
{
	CLEANUP(map_deinit) struct map groups = {0};
	VECTOR_EACH(pair, &comparison->pairs) {
		if (pair->has_own_thresholds || pair->is_folded || !kind->takes(pair))
			continue;
		struct slice key = kind->key == KEY_PROGRAM    ? match_program(pair->step)
		                   : kind->key == KEY_ANCESTRY ? pair_under(pair, METRIC_SELF)
		                                               : SLICE(VERDICT_WHOLE_RUN);
		group_add(map_obtain(&groups, key, sizeof(struct label_group)), pair);
	}
	for (struct label_group *group = map_first(&groups); group; group = map_next(group)) {
		if (group->members.count >= kind->least_size)
			judge_group(comparison, kind, group);
		free(group->old);
		free(group->new);
		VECTOR_FREE(&group->members);
	}
}

void judge_groups(struct comparison *comparison)
{
	for (const struct group_kind *kind = group_kinds; kind < group_kinds + COUNT_OF(group_kinds); kind++)
		if (kind->key != KEY_NONE ||
		    !(verdict_fails(comparison->verdict) || any_pair_fails(&comparison->pairs)))
			judge_kind(comparison, kind);
}
