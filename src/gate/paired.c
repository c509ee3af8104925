#include "gate/paired.h"

#include <math.h>
#include <stdio.h>

#include "steps/match.h"

/* The chance that noise puts any step's interval wholly above its true ratio, at any look. */
#define FALSE_ALARM_CHANCE 0.01
/* The last look gets this share of that chance, and the others share the rest. */
#define LAST_LOOK_SHARE 0.5
/* A few pairs can agree by luck. No ratio is trusted to be steadier than this. */
#define MIN_DEVIATION 0.005
/* A step is steady once a rise of this many times its threshold is ruled out. */
#define RULED_OUT_THRESHOLDS 2
/* A step that runs at least this often is taken to serve each source file, as an assembler does. */
#define MIN_EXECS_PER_FILE 3
/* The ends of an interval say nothing when they are this many times apart. */
#define WIDEST_SHOWN 100

/* CPU times of a step or a group, one for each pair; 0 where a run lacks the step or does not tell. */
struct paired_times {
	double *old, *new;
	size_t label_count;
	double explained_ns; /* how much of the rise comes from new steps, or has a finding of its own */
	double largest_ns;   /* in a group, the greatest rise or fall of a large step */
};

struct paired_work {
	struct budget *budget;
	size_t pairs;
	double chance;     /* for one end of one interval */
	double *quantiles; /* of Student's t at that chance, by degrees of freedom; 0 until needed */
	size_t added_labels;
	struct map groups; /* from a program, or VERDICT_WHOLE_RUN, to its struct paired_times */
	struct paired_result *result;
};

static struct paired_times times_create(size_t pairs)
{
	return (struct paired_times){xcalloc(pairs, sizeof(double)), xcalloc(pairs, sizeof(double))};
}

static void times_deinit(struct paired_times *times)
{
	free(times->old);
	free(times->new);
}

/* The value that Student's t exceeds with this chance. */
static double t_quantile(double chance, size_t degrees_of_freedom)
{
	double low = 1e-3, high = 1e9;
	while (high / low > 1.0001) {
		double middle = sqrt(low * high);
		*(statistics_t_tail(middle, degrees_of_freedom) > chance ? &low : &high) = middle;
	}
	return high;
}

/* Noise multiplies times, so the means and the interval are those of logarithms. False without any pair. */
static bool estimate(const struct paired_work *work, const struct paired_times *times,
                     struct paired_change *change)
{
	size_t count = 0;
	double old_sum = 0, sum = 0, squares = 0;
	for (size_t i = 0; i < work->pairs; i++) {
		if (times->old[i] <= 0 || times->new[i] <= 0)
			continue;
		double step = log(times->new[i] / times->old[i]);
		count++;
		old_sum += log(times->old[i]);
		sum += step;
		squares += step * step;
	}
	if (!count)
		return false;
	double n = (double)count, mean = sum / n, margin = INFINITY;
	if (count > 1) {
		double deviation = sqrt(fmax((squares - n * mean * mean) / (n - 1), MIN_DEVIATION * MIN_DEVIATION));
		double *quantile = &work->quantiles[count - 1];
		if (*quantile == 0)
			*quantile = t_quantile(work->chance, count - 1);
		margin = *quantile * deviation / sqrt(n);
	}
	change->label_count = times->label_count;
	change->old_cpu_ns = statistics_round(exp(old_sum / n));
	change->new_cpu_ns = statistics_round(exp(old_sum / n + mean));
	change->ratio = exp(mean);
	change->low = exp(mean - margin);
	change->high = exp(mean + margin);
	return true;
}

static void decide(struct paired_change *change, const struct paired_times *times, struct threshold threshold)
{
	double old = (double)change->old_cpu_ns, rise = old * (change->ratio - 1);
	double least = fmax(old * threshold.fraction, (double)threshold.amount);
	if (rise > least)
		change->answer = change->low > 1 ? PAIRED_SLOWER : PAIRED_SUSPECT;
	else if (-rise > least && change->high < 1)
		change->answer = PAIRED_FASTER;
	else
		change->answer = old * (change->high - 1) < RULED_OUT_THRESHOLDS * least ? PAIRED_STEADY : PAIRED_OPEN;
	double rest = rise > 0 ? rise - times->explained_ns : times->explained_ns - rise;
	change->is_explained = threshold.is_off || (fabs(rise) > least && rest <= least) ||
	                       (times->largest_ns * rise > 0 && 2 * fabs(times->largest_ns) > fabs(rise));
}

/* One more source file means one more run of the assembler, which is no slowdown of the assembler. */
static double cost_of_growth(const struct paired_work *work, const struct match *match)
{
	double before = cost_series(&match->old, METRIC_COUNT).typical, added = match_growth(match, METRIC_COUNT);
	if (before < MIN_EXECS_PER_FILE || added <= 0)
		return 0;
	return fmin(added, (double)work->added_labels) * cost_series(&match->old, METRIC_CPU).typical / before;
}

static bool is_on_both_sides(const struct match *match)
{
	return cost_series(&match->old, METRIC_CPU).count && cost_series(&match->new, METRIC_CPU).count;
}

static bool is_large(const struct match *match)
{
	return is_on_both_sides(match) && fmax(cost_series(&match->old, METRIC_CPU).typical,
	                                       cost_series(&match->new, METRIC_CPU).typical) >= PAIRED_LARGE_NS;
}

static void add_to_group(struct paired_work *work, struct slice name, const struct paired_times *times)
{
	struct paired_times *group = map_obtain(&work->groups, name, sizeof(*group));
	if (!group->old)
		*group = times_create(work->pairs);
	for (size_t i = 0; i < work->pairs; i++) {
		group->old[i] += times->old[i];
		group->new[i] += times->new[i];
	}
	group->label_count++;
	group->explained_ns += times->explained_ns;
	if (fabs(times->largest_ns) > fabs(group->largest_ns))
		group->largest_ns = times->largest_ns;
}

static void measure_step(struct paired_work *work, const struct match *match)
{
	CLEANUP(times_deinit) struct paired_times times = times_create(work->pairs);
	for (size_t i = 0; i < work->pairs; i++) {
		times.old[i] = (double)match->old.samples[i].of[METRIC_CPU];
		times.new[i] = (double)match->new.samples[i].of[METRIC_CPU];
	}
	times.label_count = 1;
	times.explained_ns = cost_of_growth(work, match);

	struct threshold thresholds[COMPARISON_RULES];
	bool has_own_thresholds = budget_thresholds(
	    work->budget, &(struct budget_subject){match->label, match->program_length}, thresholds);
	struct paired_change change = {match->label, step_main_place(match->new_step), match->old_step,
	                               match->new_step};
	if (is_large(match) && estimate(work, &times, &change)) {
		decide(&change, &times, thresholds[RULE_SLOWER]);
		change.line = match_line(match, METRIC_CPU);
		VECTOR_PUSH(&work->result->changes, change);
		times.largest_ns = (double)(change.new_cpu_ns - change.old_cpu_ns);
		if (change.answer == PAIRED_SLOWER || change.answer == PAIRED_FASTER)
			times.explained_ns = times.largest_ns;
	}
	if (!has_own_thresholds) {
		add_to_group(work, match_program(match), &times);
		add_to_group(work, SLICE(VERDICT_WHOLE_RUN), &times);
	}
}

/* Finds what is spread too thinly for any step to show, such as a compiler that is slower on every file. */
static void measure_groups(struct paired_work *work)
{
	struct threshold thresholds[COMPARISON_RULES];
	budget_thresholds(work->budget, NULL, thresholds);
	for (struct paired_times *group = map_first(&work->groups); group; group = map_next(group)) {
		struct paired_change change = {map_intern(&work->result->names, map_key(group)), SLICE("")};
		if (group->label_count > 1 && estimate(work, group, &change) &&
		    (MAX(change.old_cpu_ns, change.new_cpu_ns) >= PAIRED_LARGE_NS)) {
			decide(&change, group, thresholds[RULE_SLOWER]);
			VECTOR_PUSH(&work->result->changes, change);
		}
		times_deinit(group);
	}
	map_deinit(&work->groups);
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

static bool is_ignored(void *budget, const struct step *step)
{
	return budget_ignores(budget, &(struct budget_subject){map_key(step), step->program_length});
}

static double chance_of_look(size_t look, size_t first_look, size_t last_look)
{
	if (first_look >= last_look)
		return FALSE_ALARM_CHANCE;
	return FALSE_ALARM_CHANCE *
	       (look >= last_look ? LAST_LOOK_SHARE : (1 - LAST_LOOK_SHARE) / (double)(last_look - first_look));
}

void paired_measure(const struct run_set *old, const struct run_set *new, struct budget *budget,
                    size_t first_look, size_t last_look, struct paired_result *result)
{
	paired_result_deinit(result);
	*result = (struct paired_result){.pairs = new->runs.count};
	struct matches matches = {0};
	match_steps(old, new, (struct step_filter){is_ignored, budget}, &matches);

	AUTO_FREE double *quantiles = xcalloc(result->pairs, sizeof(*quantiles));
	struct paired_work work = {budget, result->pairs, .quantiles = quantiles, .result = result};
	size_t questions = 1; /* the groups count as one, since they rise and fall with their steps */
	VECTOR_EACH(match, &matches) {
		questions += is_large(match);
		work.added_labels += !match->old_step;
	}
	work.chance = chance_of_look(result->pairs, first_look, last_look) / (double)questions;

	VECTOR_EACH(match, &matches)
		if (is_on_both_sides(match))
			measure_step(&work, match);
	measure_groups(&work);
	VECTOR_SORT(&result->changes, compare_changes);
	VECTOR_FREE(&matches);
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
	VECTOR_EACH(change, &result->changes) {
		if (is_slowdown(change))
			return NULL;
		if (paired_is_unclear(change) && (!open || change->answer > open->answer))
			open = change;
	}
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
	struct paired_text out = {"very wide"};
	if (change->high < WIDEST_SHOWN * change->low)
		snprintf(out.text, sizeof(out.text), "%.20s to %.20s", paired_format_ratio(change->low).text,
		         paired_format_ratio(change->high).text);
	return out;
}

static void add_finding(const struct paired_change *change, enum finding_level level, const char *remark,
                        struct verdict *verdict)
{
	AUTO_BUFFER struct buffer text = {0};
	buffer_addf(&text, "CPU %s -> %s (%s; interval %s)", duration_format(change->old_cpu_ns).text,
	            duration_format(change->new_cpu_ns).text, paired_format_ratio(change->ratio).text,
	            paired_format_interval(change).text);
	if (!change->new_step)
		buffer_addf(&text, ", over %zu labels", change->label_count);
	else if (!slice_equals(map_key(change->old_step), change->label))
		buffer_addf(&text, "; it was %s", map_key(change->old_step).data);
	struct gate_finding finding = {level,
	                               level == FINDING_IMPROVEMENT ? "faster" : comparison_rule_name(RULE_SLOWER),
	                               METRIC_CPU,
	                               change->old_cpu_ns,
	                               change->new_cpu_ns,
	                               fabs((double)(change->new_cpu_ns - change->old_cpu_ns))};
	verdict_add(verdict, finding, change->label, change->under, "%s%s", buffer_string(&text), remark);
	if (level != FINDING_IMPROVEMENT)
		verdict_set_line(verdict, change->line);
}

static void add_findings_of(const struct paired_change *change, enum finding_level level,
                            struct verdict *verdict)
{
	if (change->answer == PAIRED_SLOWER)
		add_finding(change, level,
		            level == FINDING_WARNING ? "; only a warning, since --slower warn was given" : "", verdict);
	else if (change->answer == PAIRED_SUSPECT && !verdict_fails(verdict))
		add_finding(change, FINDING_NEAR_MISS, "; more --pairs would tell", verdict);
	else if (change->answer == PAIRED_FASTER)
		add_finding(change, FINDING_IMPROVEMENT, "", verdict);
}

void paired_add_findings(const struct paired_result *result, enum finding_level level, struct verdict *verdict)
{
	CLEANUP(map_deinit) struct map failed = {0};
	VECTOR_EACH(finding, &verdict->findings)
		if (finding->level == FINDING_FAILURE)
			map_intern(&failed, slice_from_string(finding->label));

	const struct paired_change *whole_run = NULL;
	bool has_slowdown = verdict_fails(verdict);
	VECTOR_EACH(change, &result->changes) {
		if (change->is_explained || map_find(&failed, change->label))
			continue;
		if (slice_is(change->label, VERDICT_WHOLE_RUN)) {
			whole_run = change;
		} else {
			add_findings_of(change, level, verdict);
			has_slowdown |= is_slowdown(change);
		}
	}
	if (whole_run && !has_slowdown)
		add_findings_of(whole_run, level, verdict);
}
