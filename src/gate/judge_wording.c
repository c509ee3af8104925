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

static void describe_new(const struct judged_step *step, const char *before, const char *after,
                         struct buffer *out)
{
	if (step->outcome.level == FINDING_IMPROVEMENT)
		buffer_addf(out, "is gone, self time was %s", before);
	else if (step->group)
		buffer_addf(out, "has new steps, self time %s", after);
	else
		buffer_addf(out, "is new, self time %s", after);
	if (step->group && step->outcome.before > 0)
		buffer_addf(out, " in place of %s", before);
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
	} else if (outcome->rule == RULE_NEW) {
		describe_new(step, before.text, after.text, out);
	} else {
		bool is_bound = outcome->rule == RULE_WAIT && !judged_old(step, METRIC_TIMER).count;
		buffer_addf(out, "%s %s%s -> %s", metric_name(outcome->metric), is_bound ? "at most " : "", before.text,
		            after.text);
		struct paired_text interval =
		    paired_format_interval(&(struct paired_change){.low = outcome->low, .high = outcome->high});
		if (outcome->high > 0)
			buffer_addf(out, " (%s%s%s)", paired_format_ratio(outcome->after / outcome->before).text,
			            *interval.text ? "; interval " : "", interval.text);
		else if (outcome->before > 0 && !is_bound)
			buffer_addf(out, " (%+.0f%%)", 100 * (outcome->after / outcome->before - 1));
	}
}

static void describe_circumstances(const struct judged_step *step, struct buffer *out)
{
	if (step->group)
		buffer_addf(out, ", over %zu labels", step->group->label_count);
	if (step->arguments_changed)
		buffer_add_string(out, ", with other arguments");
	else if (step->outcome.rule != RULE_COUNT && step->outcome.rule != RULE_NEW && judged_runs_more_often(step))
		buffer_addf(out, ", with %.0f -> %.0f execs", judged_old(step, METRIC_COUNT).max,
		            judged_new(step, METRIC_COUNT).min);
	if (step->group && step->group->largest)
		buffer_addf(out, "; in %s", step->group->largest);
	if (step->is_rebuilt)
		buffer_addf(out, "; the old side has %s too, but did not rebuild %s",
		            step->group ? "these files" : "this file", step->group ? "them" : "it");
	if (match_is_renamed(step->match))
		buffer_addf(out, "; it was %s", map_key(step->match->old_step).data);
	if (step->forker)
		buffer_addf(
		    out, "; %s itself +%s", step->forker->match->label.data,
		    duration_format(statistics_round(step->forker->outcome.after - step->forker->outcome.before)).text);
	describe_companions(step, out);
}

static const char *rule_name(const struct rule_outcome *outcome)
{
	if (outcome->level != FINDING_IMPROVEMENT || outcome->rule == RULE_COUNT || outcome->rule == RULE_MEMORY)
		return comparison_rule_name(outcome->rule);
	return outcome->rule == RULE_NEW ? "gone" : "faster";
}

void report_outcome(const struct comparison *comparison, const struct judged_step *step)
{
	const struct rule_outcome *outcome = &step->outcome;
	bool is_new_or_gone = outcome->rule == RULE_NEW;
	int64_t old = is_new_or_gone && !step->match->old.samples ? UNKNOWN : statistics_round(outcome->before);
	int64_t new = is_new_or_gone && !step->match->new.samples ? UNKNOWN : statistics_round(outcome->after);
	struct gate_finding finding = {
	    outcome->level, rule_name(outcome), outcome->metric, old, new, fabs(judged_growth(step, METRIC_SELF))};
	AUTO_BUFFER struct buffer change = {0};
	describe_outcome(step, &change);
	describe_circumstances(step, &change);
	if (is_offset(comparison, step))
		finding.level = FINDING_OFFSET;
	else if (outcome->level == FINDING_WARNING && !step->accepted_by)
		buffer_addf(&change, "; only a warning, since %s",
		            outcome->rule == RULE_WAIT ? "a loop may have polled more often by chance"
		                                       : comparison->why_slower_warns);
	report_finding(comparison, finding, step->accepted_by, step->match->label,
	               step->group ? step->group->under : judged_under(step, outcome->metric), &change);

	/* In a Makefile the function is one member's target, so a group's line is shown without it. */
	const struct script_line *line = step->group ? step->group->line : NULL;
	if (line)
		verdict_set_line(comparison->verdict, &(struct script_line){line->file, (char[]){""}, line->number});
	else if (!step->group && outcome->level <= FINDING_NEAR_MISS)
		verdict_set_line(comparison->verdict, match_line(step->match, outcome->metric));
}

void report_finding(const struct comparison *comparison, struct gate_finding finding, const char *accepted_by,
                    struct slice label, struct slice under, struct buffer *change)
{
	if (accepted_by && finding.level <= FINDING_WARNING) {
		finding.level = FINDING_ACCEPTED;
		finding.accepted_by = accepted_by;
		buffer_addf(change, "; accepted by %s", accepted_by);
	}
	comparison->verdict->has_regression |= finding.level == FINDING_FAILURE;
	verdict_add(comparison->verdict, finding, label, under, "%s", buffer_string(change));
}
