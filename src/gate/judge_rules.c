/* The rules for one step or group. docs/gate.md describes them. */
#include <math.h>

#include "judge_parts.h"

/* The chance of a false alarm that the unpaired test may take in one comparison. */
#define FALSE_ALARM_CHANCE 0.005
/* Shorter CPU times say little, since strace reports them in ticks of 10ms. */
#define MIN_SIGNIFICANT_NS (100.0 * NS_PER_MS)
/* Short steps jitter in every run. A near miss must add this share of all the time, or be a steep rise. */
#define NEAR_MISS_SHARE 0.05
#define MAX_DETECTABLE_FACTOR 1e6

/* A step as the rules see it. To look for an improvement, the sides are swapped. */
struct trial {
	const struct comparison *comparison;
	const struct judged_step *step;
	double drift[SAMPLE_METRICS];
	struct series before[SAMPLE_METRICS], after[SAMPLE_METRICS];
};

static struct trial trial_of(const struct comparison *comparison, const struct judged_step *step, bool swapped)
{
	struct trial trial = {comparison, step};
	for (enum metric metric = 0; metric < SAMPLE_METRICS; metric++) {
		trial.drift[metric] = drift_of(comparison, step, metric, swapped);
		(swapped ? trial.after : trial.before)[metric] = judged_old(step, metric);
		(swapped ? trial.before : trial.after)[metric] = judged_new(step, metric);
	}
	return trial;
}

static struct rule_outcome first_fired(struct rule_outcome one, struct rule_outcome other)
{
	return one.fired ? one : other;
}

/* `scale` shrinks the threshold. */
static struct rule_outcome exceeds_threshold(const struct trial *trial, enum comparison_rule rule,
                                             enum metric metric, double before, double after, double scale)
{
	const struct threshold *threshold = &trial->step->thresholds[rule];
	const struct step_group *group = trial->step->group;
	double rise = after / trial->drift[metric] - before;
	bool is_known =
	    trial->after[metric].count && (trial->before[metric].count || !trial->before[METRIC_COUNT].count);
	bool fired = is_known && !threshold->is_off && !(group && group->is_explained[metric]) &&
	             rise > before * threshold->fraction * scale && rise >= (double)threshold->amount * scale;
	return (struct rule_outcome){fired, FINDING_FAILURE, rule, metric, before, after};
}

/* Compares the lowest run after with the highest run before. */
static struct rule_outcome every_run_exceeds(const struct trial *trial, enum comparison_rule rule,
                                             enum metric metric, double scale)
{
	return exceeds_threshold(trial, rule, metric, trial->before[metric].max, trial->after[metric].min, scale);
}

/* Noise only adds time, so each side's best run is the most accurate. */
static struct rule_outcome best_run_exceeds(const struct trial *trial, enum comparison_rule rule,
                                            enum metric metric, double scale)
{
	return exceeds_threshold(trial, rule, metric, trial->before[metric].floor, trial->after[metric].min, scale);
}

static bool has_cpu_time(const struct trial *trial)
{
	return trial->before[METRIC_CPU].count && trial->after[METRIC_CPU].count;
}

/* CPU time for a step that mostly computes, since load disturbs it less than self time. */
static enum metric steadiest_metric(const struct trial *trial)
{
	const struct series *cpu = &trial->before[METRIC_CPU];
	bool computes = cpu->typical >= MIN_SIGNIFICANT_NS && 3 * cpu->min >= trial->before[METRIC_SELF].min;
	return has_cpu_time(trial) && computes ? METRIC_CPU : METRIC_SELF;
}

static bool knows_the_noise(const struct comparison *comparison)
{
	return MIN(comparison->old->runs.count, comparison->new->runs.count) >= VERDICT_RUNS_FOR_NOISE;
}

/* A timer does not depend on the machine's load, so one run shows that it is longer. */
static struct rule_outcome rule_wait(const struct trial *trial)
{
	struct trial bounded = *trial;
	/* Without timers in the old runs, a step cannot have slept for longer than its self time. */
	if (!bounded.before[METRIC_TIMER].count)
		bounded.before[METRIC_TIMER] = bounded.before[METRIC_SELF];
	struct rule_outcome outcome = every_run_exceeds(&bounded, RULE_WAIT, METRIC_TIMER, 1);
	/* The number of times that a loop polls does depend on the load. */
	bool may_poll = trial->after[METRIC_COUNT].min > trial->before[METRIC_COUNT].max;
	outcome.level = may_poll && !knows_the_noise(trial->comparison) ? FINDING_WARNING : FINDING_FAILURE;
	return outcome;
}

/* CPU time is steadier, so half the rise is enough. A compiler waits for nothing but a core. */
static struct rule_outcome rule_gross(const struct trial *trial)
{
	struct rule_outcome cpu = best_run_exceeds(trial, RULE_GROSS, METRIC_CPU, 0.5);
	if (cpu.fired || (judged_names_source(trial->step) && has_cpu_time(trial)))
		return cpu;
	return best_run_exceeds(trial, RULE_GROSS, METRIC_SELF, 1);
}

/* Where a cause is visible, a far smaller rise is believed than `gross` asks for. */
static struct rule_outcome rule_changed(const struct trial *trial)
{
	/* A retry or a poll can run twice as often by chance, so repeats must also add half to all the time. */
	double added_ns = trial->after[METRIC_SELF].min - trial->before[METRIC_SELF].max;
	bool is_repeated = trial->after[METRIC_COUNT].min >= 2 * trial->before[METRIC_COUNT].max &&
	                   2 * added_ns >= trial->comparison->old_self_ns;
	if (!(trial->step->arguments_changed || is_repeated) || trial->step->thresholds[RULE_GROSS].is_off)
		return (struct rule_outcome){0};
	return best_run_exceeds(trial, RULE_CHANGED, steadiest_metric(trial), 1);
}

/* The rules that one run a side can decide. `scale` shrinks the thresholds of those that have near misses. */
static struct rule_outcome coarse_rules(const struct trial *trial, double scale)
{
	struct rule_outcome count = every_run_exceeds(trial, RULE_COUNT, METRIC_COUNT, scale);
	if (count.fired || trial->after[METRIC_COUNT].min == 0)
		return count;
	if (trial->before[METRIC_COUNT].max == 0 ||
	    (trial->step->group && !trial->step->thresholds[RULE_NEW].is_off))
		return every_run_exceeds(trial, RULE_NEW, METRIC_SELF, scale);
	struct rule_outcome wait = rule_wait(trial);
	if (wait.fired && wait.level == FINDING_FAILURE)
		return wait;
	struct rule_outcome memory = every_run_exceeds(trial, RULE_MEMORY, METRIC_MEMORY, scale);
	return first_fired(first_fired(rule_gross(trial), rule_changed(trial)), first_fired(memory, wait));
}

/* Every run after is slower than every run before, and Student's t rules out noise. */
static struct rule_outcome rule_slower(const struct trial *trial)
{
	enum metric metric = steadiest_metric(trial);
	const struct series *before = &trial->before[metric], *after = &trial->after[metric];
	struct rule_outcome outcome =
	    exceeds_threshold(trial, RULE_SLOWER, metric, before->typical, after->typical, 1);
	if (!outcome.fired || after->min <= before->max || trial->after[METRIC_COUNT].min == 0 ||
	    MIN(before->count, after->count) < VERDICT_RUNS_FOR_NOISE)
		return (struct rule_outcome){0};

	/* Steps share the chance of a false alarm by their time, so a thousand steps flake no more than ten. */
	double all_ns = fmax(trial->comparison->old_self_ns, 1);
	struct series discounted = series_scaled(*after, 1 / trial->drift[metric]);
	if (series_chance(before, &discounted) < FALSE_ALARM_CHANCE * trial->before[METRIC_SELF].typical / all_ns)
		return outcome;
	outcome.level = FINDING_NEAR_MISS;
	outcome.fired = after->typical - before->typical >= NEAR_MISS_SHARE * all_ns ||
	                exceeds_threshold(trial, RULE_GROSS, metric, before->typical, after->typical, 0.25).fired;
	return outcome;
}

static struct rule_outcome as_improvement(struct rule_outcome swapped)
{
	return (struct rule_outcome){swapped.fired && swapped.level == FINDING_FAILURE,
	                             FINDING_IMPROVEMENT,
	                             swapped.rule,
	                             swapped.metric,
	                             swapped.after,
	                             swapped.before};
}

void apply_rules(const struct comparison *comparison, struct judged_step *step)
{
	struct trial worse = trial_of(comparison, step, false), better = trial_of(comparison, step, true);
	struct rule_outcome tested = comparison->options->paired
	                                 ? paired_test(comparison, step)
	                                 : first_fired(rule_slower(&worse), as_improvement(rule_slower(&better)));
	step->outcome = coarse_rules(&worse, 1);
	tested.level =
	    tested.level == FINDING_FAILURE && comparison->why_slower_warns ? FINDING_WARNING : tested.level;
	/* A slowdown says more than the memory that comes with it, but a warning must not hide a failure. */
	bool yields = !step->outcome.fired || step->outcome.level > tested.level ||
	              (step->outcome.rule == RULE_MEMORY && tested.level == FINDING_FAILURE);
	if (tested.fired && tested.level <= FINDING_WARNING && yields)
		step->outcome = tested;
	if (step->outcome.fired || step->hangs)
		return;
	step->outcome = first_fired(as_improvement(coarse_rules(&better, 1)), tested);
	if (!step->outcome.fired && knows_the_noise(comparison)) {
		step->outcome = coarse_rules(&worse, 0.5);
		step->outcome.level = FINDING_NEAR_MISS;
	}
}

/* Whether the step would fail if the new runs, as noisy as they are, took `factor` times the old time. */
static bool would_fail(struct trial trial, double factor)
{
	for (enum metric metric = METRIC_SELF; metric <= METRIC_CPU; metric++)
		trial.after[metric] = series_scaled(trial.after[metric], factor * trial.before[metric].typical /
		                                                             fmax(trial.after[metric].typical, 1));
	struct rule_outcome slower = rule_slower(&trial);
	return rule_gross(&trial).fired || rule_changed(&trial).fired ||
	       (slower.fired && slower.level == FINDING_FAILURE && !trial.comparison->why_slower_warns);
}

double detectable_factor(const struct comparison *comparison, const struct judged_step *step)
{
	if (!knows_the_noise(comparison) || !step->match->new.is_always_there)
		return 0;
	struct trial trial = trial_of(comparison, step, false);
	double low = 1, high = MAX_DETECTABLE_FACTOR;
	if (!would_fail(trial, high))
		return 0;
	while (high / low > 1.001) {
		double middle = sqrt(low * high);
		*(would_fail(trial, middle) ? &high : &low) = middle;
	}
	return high;
}
