#include "gate/paired.h"

#include <math.h>
#include <stdio.h>

#include "judge_parts.h"

/* The chance that noise puts any step's interval wholly above its true ratio, at any look. */
#define FALSE_ALARM_CHANCE 0.01
/* The last look gets this share of that chance, and the others share the rest. */
#define LAST_LOOK_SHARE 0.5
/* A few pairs can agree by luck. No ratio is trusted to be steadier than this. */
#define MIN_DEVIATION 0.005
/* A step is steady once a rise of this many times its threshold is ruled out. */
#define RULED_OUT_THRESHOLDS 2
/* A rise is ruled out at this risk, which may be high: it only ends the measuring of a step that passes. */
#define STEADY_CHANCE 0.1
/* An interval is shown only if its ends are less than this many times apart. */
#define WIDEST_SHOWN 2

/* The value that Student's t exceeds with this chance. */
static double t_quantile(double chance, size_t pairs)
{
	double low = 1e-3, high = pairs > 1 ? 1e9 : INFINITY;
	while (pairs > 1 && high / low > 1.0001) {
		double middle = sqrt(low * high);
		*(statistics_t_tail(middle, pairs - 1) > chance ? &low : &high) = middle;
	}
	return high;
}

static double chance_of_look(const struct paired_runs *runs)
{
	if (runs->first_look >= runs->last_look)
		return FALSE_ALARM_CHANCE;
	if (runs->new->runs.count >= runs->last_look)
		return FALSE_ALARM_CHANCE * LAST_LOOK_SHARE;
	return FALSE_ALARM_CHANCE * (1 - LAST_LOOK_SHARE) / (double)(runs->last_look - runs->first_look);
}

/* Whether every pair gives a ratio, and the time is large enough to test. */
static bool is_testable(const struct judged_step *step)
{
	struct series old = judged_old(step, METRIC_CPU), new = judged_new(step, METRIC_CPU);
	return step->cpu_match->old.is_always_there && step->cpu_match->new.is_always_there &&old.min > 0 &&
	       new.min > 0 && fmax(old.typical, new.typical) >= PAIRED_LARGE_NS;
}

/* One more source file means one more run of the assembler, which is no slowdown of the assembler. */
static double cost_of_growth(const struct judged_step *step, size_t new_labels)
{
	double before = judged_old(step, METRIC_COUNT).typical, added = judged_growth(step, METRIC_COUNT);
	if (before < MIN_EXECS_PER_FILE || added <= 0)
		return 0;
	return fmin(added, (double)new_labels) * judged_old(step, METRIC_CPU).typical / before;
}

void paired_begin(struct comparison *comparison)
{
	const struct paired_runs *runs = comparison->options->paired;
	paired_result_deinit(runs->result);
	*runs->result = (struct paired_result){.pairs = runs->new->runs.count};
	size_t new_labels = 0,
	       questions = 1; /* the groups count as one, since they rise and fall with their steps */
	VECTOR_EACH(step, &comparison->steps) {
		questions += is_testable(step);
		new_labels += !step->match->old_step;
	}
	VECTOR_EACH(step, &comparison->steps)
		step->expected_cpu_ns =
		    judged_is_constant(step) ? cost_of_growth(step, new_labels) : judged_growth(step, METRIC_CPU);
	comparison->paired_t = t_quantile(chance_of_look(runs) / (double)questions, runs->result->pairs);
	comparison->rough_t = t_quantile(STEADY_CHANCE, runs->result->pairs);
}

/* The standard error of the logarithm of the ratio. Noise multiplies times, hence the logarithms. */
static double standard_error(const struct match *match, double ratio)
{
	double count = match->new.run_count, squares = 0;
	for (size_t i = 0; i < match->new.run_count; i++) {
		double own =
		    (double)match->new.samples[i].of[METRIC_CPU] / (double)match->old.samples[i].of[METRIC_CPU];
		squares += pow(log(own / ratio), 2);
	}
	return fmax(sqrt(squares / fmax(count - 1, 1)), MIN_DEVIATION) / sqrt(count);
}

/* `likely_high` is the highest ratio that is at all likely. */
static void decide(struct paired_change *change, const struct judged_step *step, double likely_high)
{
	const struct threshold *threshold = &step->thresholds[RULE_SLOWER];
	double old = (double)change->old_cpu_ns, expected = old + step->expected_cpu_ns;
	double rise = old * change->ratio - expected,
	       min_rise = fmax(old * threshold->fraction, (double)threshold->amount);
	if (rise > min_rise)
		change->answer = old * change->low > expected ? PAIRED_SLOWER : PAIRED_SUSPECT;
	else if (-rise > min_rise && old * change->high < expected)
		change->answer = PAIRED_FASTER;
	else
		change->answer =
		    old * likely_high - expected < RULED_OUT_THRESHOLDS * min_rise ? PAIRED_STEADY : PAIRED_OPEN;
	change->is_explained = threshold->is_off || (step->group && step->group->is_explained[METRIC_CPU]) ||
	                       (fabs(step->expected_cpu_ns) > min_rise && fabs(rise) <= min_rise);
}

struct rule_outcome paired_test(const struct comparison *comparison, const struct judged_step *step)
{
	static const enum finding_level levels[] = {[PAIRED_SUSPECT] = FINDING_NEAR_MISS,
	                                            [PAIRED_SLOWER] = FINDING_FAILURE,
	                                            [PAIRED_FASTER] = FINDING_IMPROVEMENT};
	if (!is_testable(step))
		return (struct rule_outcome){0};
	struct paired_result *result = comparison->options->paired->result;
	const struct match *match = step->cpu_match;
	double old = judged_old(step, METRIC_CPU).typical, new = judged_new(step, METRIC_CPU).typical;
	double error = standard_error(match, new / old), margin = exp(comparison->paired_t * error);
	struct paired_change change = {step->group ? map_intern(&result->names, match->label) : match->label,
	                               match->old_step,
	                               match->new_step,
	                               step->group ? step->group->label_count : 1,
	                               statistics_round(old),
	                               statistics_round(new),
	                               new / old,
	                               new / old / margin,
	                               new / old *margin};
	decide(&change, step, change.ratio * exp(comparison->rough_t * error));
	bool fired = !change.is_explained && change.answer != PAIRED_OPEN && change.answer != PAIRED_STEADY;
	change.is_explained |= step->accepted_by != NULL;
	if (!step->group || step->group->is_complete)
		VECTOR_PUSH(&result->changes, change);
	return (struct rule_outcome){
	    fired, levels[change.answer], RULE_SLOWER, METRIC_CPU, old, new, change.low, change.high};
}

static bool is_slowdown(const struct paired_change *change)
{
	return change->answer == PAIRED_SLOWER && !change->is_explained;
}

static int compare_changes(const void *a, const void *b)
{
	const struct paired_change *one = a, *other = b;
	if (is_slowdown(one) != is_slowdown(other))
		return is_slowdown(one) ? -1 : 1;
	int order = COMPARE(other->new_cpu_ns, one->new_cpu_ns);
	return order ? order : slice_compare(one->label, other->label);
}

void paired_finish(struct paired_result *result)
{
	VECTOR_SORT(&result->changes, compare_changes);
}

void paired_result_deinit(struct paired_result *result)
{
	VECTOR_FREE(&result->changes);
	map_deinit(&result->names);
}

bool paired_is_unclear(const struct paired_change *change)
{
	return (change->answer == PAIRED_OPEN || change->answer == PAIRED_SUSPECT) && !change->is_explained;
}

const struct paired_change *paired_open_question(const struct paired_result *result)
{
	const struct paired_change *open = NULL;
	VECTOR_EACH(change, &result->changes)
		if (paired_is_unclear(change) && (!open || change->answer > open->answer))
			open = change;
	return open;
}

struct paired_text paired_format_ratio(double ratio)
{
	struct paired_text out;
	double percent = 100 * (ratio - 1);
	snprintf(out.text, sizeof(out.text), "%+.*f%%", fabs(percent) < 100, fabs(percent) < 0.05 ? 0 : percent);
	return out;
}

struct paired_text paired_format_interval(const struct paired_change *change)
{
	struct paired_text out = {""};
	if (change->high < WIDEST_SHOWN * change->low)
		snprintf(out.text, sizeof(out.text), "%.20s to %.20s", paired_format_ratio(change->low).text,
		         paired_format_ratio(change->high).text);
	else if (change->low > 1)
		snprintf(out.text, sizeof(out.text), "%.20s or more", paired_format_ratio(change->low).text);
	else if (change->high < 1)
		snprintf(out.text, sizeof(out.text), "%.20s or less", paired_format_ratio(change->high).text);
	return out;
}
