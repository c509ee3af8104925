/* The rules for one step, and the allowances that they make for a noisy machine. docs/gate.md cites them by
 * name. */
#include <math.h>

#include "judge_parts.h"

#include "base/median.h"

/* The chance of a false alarm that the finest rule may take in one comparison. Steps share it by their time. */
#define FALSE_ALARM_CHANCE 0.005
/* Shorter times say little: strace tells CPU time in ticks of 10ms. */
#define MIN_SIGNIFICANT_NS (100.0 * NS_PER_MS)

/* A runner is slower when this share of the programs are, each by this factor and in every run. */
#define RUNNER_SHARE 0.75
#define RUNNER_FACTOR 1.2
#define RUNNER_MIN_LABELS 4
#define RUNNER_MIN_PROGRAMS 2
/* A slower runner does not slow all steps alike: it excuses up to this many times its own factor. */
#define RUNNER_LEEWAY 1.5
/*
 * The most that `gross` discounts because the other steps rose too.
 * Two regressions must not excuse each other.
 */
#define MAX_GROSS_DISCOUNT 1.25
/* A step whose time varies by more than 10% is at the mercy of the runner's load. */
#define UNSTEADY_LOG_VARIANCE (0.1 * 0.1)

/*
 * Short steps jitter in every run.
 * A rise is worth a mention from this share of all the time, or if it is steep.
 */
#define NEAR_MISS_SHARE 0.05
#define LARGEST_FACTOR 1e6

/* A cost with its series worked out. */
struct rule_side {
	bool is_there, is_always_there;
	struct series of[SAMPLE_METRICS];
};

struct rule_trial {
	struct rule_side before, after;
	const struct threshold *thresholds;
	const struct overall_change *overall;
	double launch_noise; /* of `after` */
	bool arguments_changed;
	double sibling_drift;
	bool is_repeated;
};

struct program_times {
	double before, after, most_before, least_after;
};

static struct rule_side side_of(const struct cost *cost)
{
	struct rule_side side = {cost->samples != NULL, cost->is_always_there};
	for (enum metric metric = 0; metric < SAMPLE_METRICS; metric++)
		side.of[metric] = cost_series(cost, metric);
	return side;
}

static bool does_the_same_work(const struct rule_side *before, const struct rule_side *after)
{
	return before->is_always_there && after->is_always_there &&
	       before->of[METRIC_COUNT].least <= after->of[METRIC_COUNT].most &&
	       after->of[METRIC_COUNT].least <= before->of[METRIC_COUNT].most;
}

static bool has_cpu(const struct rule_side *before, const struct rule_side *after)
{
	return before->of[METRIC_CPU].count && after->of[METRIC_CPU].count;
}

/* The lower median of the programs' factors, or 1. */
static double usual_factor(const struct map *programs)
{
	size_t count = 0;
	AUTO_FREE int64_t *permille = xcalloc(map_count(programs) + 1, sizeof(*permille));
	for (const struct program_times *times = map_first(programs); times; times = map_next(times))
		permille[count++] = -statistics_round(1000 * (times->after / times->before));
	return count ? (double)median_upper(permille, count) / -1000 : 1;
}

/* Each program has one vote, so that a compiler that got slower on every file is not taken for the runner. */
static double runner_factor(const struct map *programs)
{
	size_t count = map_count(programs), slower = 0;
	for (const struct program_times *times = map_first(programs); times; times = map_next(times))
		slower += times->after / times->before >= RUNNER_FACTOR && times->least_after > times->most_before;
	return count < RUNNER_MIN_PROGRAMS || (double)slower < RUNNER_SHARE * (double)count
	           ? 1
	           : usual_factor(programs);
}

static void add_vote(struct map *programs, const struct pair *pair, const struct series *was,
                     const struct series *is)
{
	struct program_times *times = map_obtain(programs, match_program(pair->step), sizeof(*times));
	times->before += was->typical;
	times->after += is->typical;
	times->most_before += was->most;
	times->least_after += is->least;
}

struct overall_change overall_change_measure(const struct pairs *pairs, bool reversed)
{
	struct overall_change overall = {1};
	CLEANUP(map_deinit) struct map programs = {0};
	CLEANUP(map_deinit) struct map untouched = {0};
	size_t labels = 0;
	VECTOR_EACH(pair, pairs) {
		struct rule_side old = side_of(&pair->step->old), new = side_of(&pair->step->new);
		const struct rule_side *before = reversed ? &new : &old, *after = reversed ? &old : &new;
		const struct series *was = &before->of[METRIC_SELF], *is = &after->of[METRIC_SELF];
		overall.self_before += was->typical;
		if (!does_the_same_work(before, after) || pair->arguments_changed || was->typical == 0 ||
		    is->typical == 0)
			continue;
		for (enum metric metric = METRIC_SELF; metric <= (has_cpu(before, after) ? METRIC_CPU : METRIC_SELF);
		     metric++) {
			overall.same_before[metric] += before->of[metric].typical;
			overall.same_after[metric] += after->of[metric].typical;
		}
		/* One slow stage holds up a whole pipeline, which therefore has one vote. */
		if (pair_first_stage(pair))
			continue;
		add_vote(&programs, pair, was, is);
		if (!pair->is_below_a_change)
			add_vote(&untouched, pair, was, is);
		labels++;
	}
	if (labels >= RUNNER_MIN_LABELS)
		overall.runner = runner_factor(&programs);
	overall.proven_runner = fmin(overall.runner, fmax(usual_factor(&untouched), 1));
	return overall;
}

/* How many times slower all the other steps together became; `otherwise` if they are too short to tell. */
static double drift_of_others(const struct rule_trial *trial, enum metric metric, double otherwise)
{
	double before = trial->overall->same_before[metric], after = trial->overall->same_after[metric];
	if (does_the_same_work(&trial->before, &trial->after) && !trial->arguments_changed) {
		before -= trial->before.of[metric].typical;
		after -= trial->after.of[metric].typical;
	}
	return before < MIN_SIGNIFICANT_NS ? otherwise : fmax(after / before, 1);
}

/* A busy runner stretches wall time far more than CPU time, which the other steps' CPU shows. */
static double runner_factor_for(const struct rule_trial *trial, enum metric metric, double factor)
{
	return metric == METRIC_CPU ? fmin(factor, drift_of_others(trial, metric, factor)) : factor;
}

/*
 * The least rise stretches with the runner too: on a busy one,
 * a short step that forks can take twenty times as long.
 */
static bool runner_explains(const struct rule_trial *trial, struct rule_outcome outcome, double least_rise)
{
	double factor = runner_factor_for(trial, outcome.metric, trial->overall->runner);
	return trial->overall->runner > 1 && (outcome.after <= outcome.before * factor * RUNNER_LEEWAY ||
	                                      outcome.after - outcome.before < least_rise * factor);
}

/* `scale` shrinks the threshold. */
static struct rule_outcome hold(const struct rule_trial *trial, enum comparison_rule rule, enum metric metric,
                                double before, double after, double scale)
{
	const struct threshold *threshold = &trial->thresholds[rule];
	double rise = after - before, least_rise = (double)threshold->amount * scale;
	struct rule_outcome outcome = {false, rule, metric, before, after};
	bool is_timing = rule == RULE_GROSS || rule == RULE_SLOWER;
	outcome.fired = !threshold->is_off && trial->after.of[metric].count &&
	                rise > before * threshold->fraction * scale && rise >= least_rise &&
	                !(is_timing && runner_explains(trial, outcome, least_rise));
	return outcome;
}

static struct rule_outcome hold_ranges(const struct rule_trial *trial, enum comparison_rule rule,
                                       enum metric metric, double scale)
{
	if (trial->before.is_there && !trial->before.of[metric].count)
		return (struct rule_outcome){0};
	return hold(trial, rule, metric, trial->before.of[metric].most, trial->after.of[metric].least, scale);
}

/* Noise only adds time, so each side's best run is its truest. CPU time is steadier: half the rise will do. */
static struct rule_outcome rule_gross(const struct rule_trial *trial, enum metric metric)
{
	const struct series *before = &trial->before.of[metric], *after = &trial->after.of[metric];
	if (!before->count)
		return (struct rule_outcome){0};
	double discount = fmin(drift_of_others(trial, metric, 1), MAX_GROSS_DISCOUNT);
	if (metric == METRIC_SELF)
		discount = fmax(discount, trial->sibling_drift);
	struct rule_outcome outcome =
	    hold(trial, RULE_GROSS, metric, before->floor, after->least / discount, metric == METRIC_CPU ? 0.5 : 1);
	if (metric == METRIC_SELF)
		outcome.fired &= outcome.after - outcome.before >=
		                 (double)trial->thresholds[RULE_GROSS].amount + trial->launch_noise;
	outcome.after = after->least;
	return outcome;
}

/* CPU time for a step that mostly computes, since a busy runner disturbs it less. */
static enum metric steadiest_metric(const struct rule_trial *trial)
{
	const struct series *cpu = &trial->before.of[METRIC_CPU];
	bool computes = cpu->typical >= MIN_SIGNIFICANT_NS && 3 * cpu->least >= trial->before.of[METRIC_SELF].least;
	return has_cpu(&trial->before, &trial->after) && computes ? METRIC_CPU : METRIC_SELF;
}

/*
 * Other arguments are a cause, so a far smaller rise is believed than `gross` asks for.
 * It is excused only as far as untouched steps prove the runner to be slower.
 */
static struct rule_outcome rule_changed(const struct rule_trial *trial)
{
	enum metric metric = steadiest_metric(trial);
	const struct series *before = &trial->before.of[metric];
	/* A retry or a poll runs twice as often by chance, so that is a cause only if it adds half to all the time.
	 */
	double added = trial->after.of[METRIC_SELF].least - trial->before.of[METRIC_SELF].most;
	bool has_cause =
	    trial->arguments_changed || (trial->is_repeated && 2 * added >= trial->overall->self_before);
	if (!has_cause || !before->count || trial->thresholds[RULE_GROSS].is_off)
		return (struct rule_outcome){0};
	double expected = before->floor * runner_factor_for(trial, metric, trial->overall->proven_runner);
	struct rule_outcome outcome = hold(trial, RULE_CHANGED, metric, expected, trial->after.of[metric].least, 1);
	if (metric == METRIC_SELF)
		outcome.fired &=
		    outcome.after - expected >= (double)trial->thresholds[RULE_CHANGED].amount + trial->launch_noise;
	outcome.before = before->floor;
	return outcome;
}

/* Every run after is slower than every run before, and typically by enough to matter. */
static struct rule_outcome hold_typical(const struct rule_trial *trial)
{
	enum metric metric = steadiest_metric(trial);
	const struct series *before = &trial->before.of[metric], *after = &trial->after.of[metric];
	struct rule_outcome outcome = hold(trial, RULE_SLOWER, metric, before->typical, after->typical, 1);
	outcome.fired &= before->count && after->least > before->most;
	return outcome;
}

/* The steps share one chance of a false alarm by their time, so a thousand steps flake no more than ten. */
static double false_alarm_chance(const struct rule_trial *trial)
{
	return FALSE_ALARM_CHANCE * (trial->before.of[METRIC_SELF].typical / fmax(trial->overall->self_before, 1));
}

static struct rule_outcome rule_slower(const struct rule_trial *trial)
{
	struct rule_outcome outcome = hold_typical(trial);
	const struct series *before = &trial->before.of[outcome.metric];
	struct series after = trial->after.of[outcome.metric];
	/* Load that came between the two sides' runs would fool a t-test, so the others' rise is taken out. */
	if (outcome.metric == METRIC_SELF && fmax(before->log_variance, after.log_variance) > UNSTEADY_LOG_VARIANCE)
		after = series_scaled(after, 1 / drift_of_others(trial, METRIC_SELF, 1));
	outcome.fired = outcome.fired && MIN(before->count, after.count) >= VERDICT_RUNS_FOR_NOISE &&
	                series_chance(before, &after) < false_alarm_chance(trial);
	return outcome;
}

static struct rule_outcome judge_time(const struct rule_trial *trial)
{
	struct rule_outcome outcome = rule_gross(trial, METRIC_CPU);
	if (!outcome.fired)
		outcome = rule_gross(trial, METRIC_SELF);
	if (!outcome.fired)
		outcome = rule_changed(trial);
	return outcome.fired ? outcome : rule_slower(trial);
}

static struct rule_outcome rule_count(const struct rule_trial *trial, double scale)
{
	return hold_ranges(trial, RULE_COUNT, METRIC_COUNT, scale);
}

static struct rule_outcome rule_new(const struct rule_trial *trial, double scale)
{
	return hold_ranges(trial, RULE_NEW, METRIC_SELF, scale);
}

static struct rule_outcome rule_memory(const struct rule_trial *trial, double scale)
{
	return hold_ranges(trial, RULE_MEMORY, METRIC_MEMORY, scale);
}

static struct rule_trial trial_of(const struct pair *pair, bool reversed, const struct overall_change *overall)
{
	const struct cost *old = &pair->step->old, *new = &pair->step->new;
	return (struct rule_trial){side_of(reversed ? new : old),
	                           side_of(reversed ? old : new),
	                           pair->thresholds,
	                           overall,
	                           reversed ? 0 : pair->launch_noise,
	                           pair->arguments_changed,
	                           pair->sibling_drift[reversed],
	                           pair->is_repeated && !reversed};
}

struct rule_outcome rules_judge(const struct pair *pair, bool reversed, const struct overall_change *overall)
{
	struct rule_trial trial = trial_of(pair, reversed, overall);
	struct rule_outcome outcome = rule_count(&trial, 1);
	if (outcome.fired || !trial.after.is_always_there)
		return outcome;
	if (!trial.before.is_there)
		return rule_new(&trial, 1);
	outcome = judge_time(&trial);
	/* A warning from the finest rule must not hide a failure. */
	struct rule_outcome memory = rule_memory(&trial, 1);
	return memory.fired && (!outcome.fired || outcome.rule == RULE_SLOWER) ? memory : outcome;
}

struct rule_outcome rules_near_miss(const struct pair *pair, const struct overall_change *overall)
{
	struct rule_trial trial = trial_of(pair, false, overall);
	struct rule_outcome outcome = rule_count(&trial, 0.5);
	if (outcome.fired || !pair->step->new.samples)
		return outcome;
	if (!pair->step->old.samples)
		return rule_new(&trial, 0.5);
	outcome = hold_typical(&trial);
	outcome.fired &= outcome.after - outcome.before >= NEAR_MISS_SHARE * overall->self_before ||
	                 hold(&trial, RULE_GROSS, outcome.metric, outcome.before, outcome.after, 0.25).fired;
	return outcome.fired ? outcome : rule_memory(&trial, 0.5);
}

/*
 * Whether a rule would fire if the new runs, as noisy as they are,
 * had taken `factor` times the old ones' time.
 */
static bool would_fire(const struct rule_trial *actual, double factor)
{
	struct rule_side after = actual->after;
	struct overall_change overall = *actual->overall;
	for (enum metric metric = METRIC_SELF; metric <= METRIC_CPU; metric++) {
		double wanted = factor * actual->before.of[metric].typical;
		after.of[metric] = series_scaled(after.of[metric], wanted / fmax(after.of[metric].typical, 1));
		if (does_the_same_work(&actual->before, &after) && !actual->arguments_changed)
			overall.same_after[metric] += after.of[metric].typical - actual->after.of[metric].typical;
	}
	struct rule_trial trial = *actual;
	trial.after = after;
	trial.overall = &overall;
	return judge_time(&trial).fired;
}

double rules_detectable_factor(const struct pair *pair, const struct threshold *thresholds,
                               const struct overall_change *overall)
{
	struct rule_trial trial = trial_of(pair, false, overall);
	trial.thresholds = thresholds;
	double low = 1, high = LARGEST_FACTOR;
	if (!pair->step->new.is_always_there || !would_fire(&trial, high))
		return 0;
	while (high / low > 1.001) {
		double middle = sqrt(low * high);
		*(would_fire(&trial, middle) ? &high : &low) = middle;
	}
	return high;
}
