/* Puts the outcome of a step or group into words. */
#include <math.h>

#include "base/name_list.h"
#include "judge_parts.h"

#define COMPANIONS_NAMED 5

static void describe_companions(const struct judged_step *step, struct buffer *out)
{
	CLEANUP(name_list_deinit) struct name_list names = {0};
	for (const struct judged_step *other = step->companions; other; other = other->next_companion)
		name_list_add(&names, other->match->label, COMPANIONS_NAMED);
	if (names.count)
		buffer_addf(out, "; in step with it: %s", name_list_finish(&names));
}

static void describe_outcome(const struct judged_step *step, struct buffer *out)
{
	const struct rule_outcome *outcome = &step->outcome;
	struct duration_text before = metric_format(outcome->metric, statistics_round(outcome->before));
	struct duration_text after = metric_format(outcome->metric, statistics_round(outcome->after));
	if (outcome->rule == RULE_COUNT) {
		double growth = judged_growth(step, METRIC_SELF);
		buffer_addf(out, "%s -> %s execs (%s%s)", before.text, after.text, growth < 0 ? "" : "+",
		            duration_format(statistics_round(growth)).text);
	} else if (outcome->rule == RULE_NEW && step->group) {
		buffer_addf(out, "has new steps, self time %s", after.text);
	} else if (outcome->rule == RULE_NEW) {
		buffer_addf(out, step->match->new.samples ? "is new, self time %s" : "is gone, self time was %s",
		            step->match->new.samples ? after.text : before.text);
	} else {
		buffer_addf(out, "%s %s -> %s", metric_name(outcome->metric), before.text, after.text);
		struct paired_change interval = {.low = outcome->low, .high = outcome->high};
		if (outcome->high > 0)
			buffer_addf(out, " (%s; interval %s)", paired_format_ratio(outcome->after / outcome->before).text,
			            paired_format_interval(&interval).text);
		else if (outcome->before > 0)
			buffer_addf(out, " (%+.0f%%)", 100 * (outcome->after / outcome->before - 1));
	}
}

void report_outcome(const struct comparison *comparison, const struct judged_step *step)
{
	const struct rule_outcome *outcome = &step->outcome;
	AUTO_BUFFER struct buffer change = {0};
	describe_outcome(step, &change);
	if (step->group)
		buffer_addf(&change, ", over %zu labels", step->group->label_count);
	if (step->arguments_changed)
		buffer_add_string(&change, ", with other arguments");
	else if (outcome->rule == RULE_CHANGED)
		buffer_addf(&change, ", with %.0f -> %.0f execs", judged_old(step, METRIC_COUNT).most,
		            judged_new(step, METRIC_COUNT).least);
	if (match_is_renamed(step->match))
		buffer_addf(&change, "; it was %s", map_key(step->match->old_step).data);
	if (step->forker)
		buffer_addf(
		    &change, "; %s itself +%s", step->forker->match->label.data,
		    duration_format(statistics_round(step->forker->outcome.after - step->forker->outcome.before)).text);
	describe_companions(step, &change);
	if (outcome->level == FINDING_WARNING)
		buffer_addf(&change, "; only a warning, since %s", comparison->why_slower_warns);

	bool is_gone = outcome->rule == RULE_NEW && !step->match->new.samples,
	     is_new = outcome->rule == RULE_NEW && !is_gone;
	struct gate_finding finding = {outcome->level,
	                               is_gone ? "gone" : comparison_rule_name(outcome->rule),
	                               outcome->metric,
	                               is_new ? UNKNOWN : statistics_round(outcome->before),
	                               is_gone ? UNKNOWN : statistics_round(outcome->after),
	                               fabs(judged_growth(step, METRIC_SELF))};
	if (outcome->level == FINDING_IMPROVEMENT &&
	    (outcome->rule == RULE_GROSS || outcome->rule == RULE_CHANGED || outcome->rule == RULE_SLOWER))
		finding.rule = "faster";
	verdict_add(comparison->verdict, finding, step->match->label,
	            step->group ? step->group->under : judged_under(step, outcome->metric), "%s",
	            buffer_string(&change));
	/* In a Makefile the function is one member's target, so a group's line is shown without it. */
	const struct script_line *line = step->group ? step->group->line : NULL;
	if (line)
		verdict_set_line(comparison->verdict, &(struct script_line){line->file, (char[]){""}, line->number});
	else if (!step->group && outcome->level <= FINDING_NEAR_MISS)
		verdict_set_line(comparison->verdict, match_line(step->match, outcome->metric));
}
