/* Puts the outcome of a pair into words. */
#include <math.h>

#include "base/name_list.h"
#include "judge_parts.h"

#define COMPANIONS_NAMED 5

static void describe_companions(const struct pair *pair, struct buffer *out)
{
	CLEANUP(name_list_deinit) struct name_list names = {0};
	for (const struct pair *other = pair->companions; other; other = other->next_companion)
		name_list_add(&names, other->step->label, COMPANIONS_NAMED);
	if (names.count)
		buffer_addf(out, "; in step with it: %s", name_list_finish(&names));
}

static void describe_outcome(const struct pair *pair, bool is_group, struct buffer *out)
{
	const struct rule_outcome *outcome = &pair->outcome;
	struct duration_text before = metric_format(outcome->metric, statistics_round(outcome->before));
	struct duration_text after = metric_format(outcome->metric, statistics_round(outcome->after));
	if (outcome->rule == RULE_COUNT) {
		double growth = match_growth(pair->step, METRIC_SELF);
		buffer_addf(out, "%s -> %s execs (%s%s)", before.text, after.text, growth < 0 ? "" : "+",
		            duration_format(statistics_round(growth)).text);
	} else if (outcome->rule == RULE_NEW && is_group) {
		buffer_addf(out, "has new steps, self time %s", after.text);
	} else if (outcome->rule == RULE_NEW) {
		buffer_addf(out, pair->step->new.samples ? "is new, self time %s" : "is gone, self time was %s",
		            pair->step->new.samples ? after.text : before.text);
	} else {
		buffer_addf(out, "%s %s -> %s", metric_name(outcome->metric), before.text, after.text);
		if (outcome->before > 0)
			buffer_addf(out, " (%+.0f%%)", 100 * (outcome->after / outcome->before - 1));
	}
}

void pair_add_finding(const struct pair *pair, const struct pair_members *members, const char *why_slower_warns,
                      struct verdict *verdict)
{
	const struct rule_outcome *outcome = &pair->outcome;
	AUTO_BUFFER struct buffer change = {0};
	describe_outcome(pair, members, &change);
	if (members)
		buffer_addf(&change, ", over %zu labels", members->count);
	if (pair->arguments_changed)
		buffer_add_string(&change, ", with other arguments");
	else if (outcome->rule == RULE_CHANGED && pair->is_repeated)
		buffer_addf(&change, ", with %.0f -> %.0f execs", pair_old(pair, METRIC_COUNT).most,
		            pair_new(pair, METRIC_COUNT).least);
	if (match_is_renamed(pair->step))
		buffer_addf(&change, "; it was %s", map_key(pair->step->old_step).data);
	if (pair->forker)
		buffer_addf(
		    &change, "; %s itself +%s", pair->forker->step->label.data,
		    duration_format(statistics_round(pair->forker->outcome.after - pair->forker->outcome.before)).text);
	describe_companions(pair, &change);
	if (pair->level == FINDING_WARNING)
		buffer_addf(&change, "; only a warning, since %s", why_slower_warns);

	bool is_gone = outcome->rule == RULE_NEW && !pair->step->new.samples,
	     is_new = outcome->rule == RULE_NEW && !is_gone;
	struct gate_finding finding = {pair->level,
	                               is_gone ? "gone" : comparison_rule_name(outcome->rule),
	                               outcome->metric,
	                               is_new ? UNKNOWN : statistics_round(outcome->before),
	                               is_gone ? UNKNOWN : statistics_round(outcome->after),
	                               fabs(match_growth(pair->step, METRIC_SELF))};
	if (pair->level == FINDING_IMPROVEMENT &&
	    (outcome->rule == RULE_GROSS || outcome->rule == RULE_CHANGED || outcome->rule == RULE_SLOWER))
		finding.rule = "faster";
	verdict_add(verdict, finding, pair->step->label,
	            members ? members->under : pair_under(pair, outcome->metric), "%s", buffer_string(&change));
	/* A Makefile's function is a target, which is not the whole group's. */
	const struct script_line *line = members ? members->line : NULL;
	if (line)
		verdict_set_line(verdict, &(struct script_line){line->file, (char[]){""}, line->number});
	else if (pair->level <= FINDING_NEAR_MISS)
		verdict_set_line(verdict, match_line(pair->step, outcome->metric));
}
