/*
 * The gate's one allowance for noise: a step's new time is divided by its drift. That is how many times slower
 * the other steps became, or, if it is more, what the recorder saw the step lose by waiting for a core.
 */
#include <math.h>

#include "judge_parts.h"

/* The machine counts as slower if all programs but this share of them rose in every run, and by this factor. */
#define MACHINE_QUANTILE 0.25
#define MIN_MACHINE_FACTOR 1.2
#define MIN_LABELS 4
#define MIN_PROGRAMS 2
/* The limit of the drift on a machine that is not slower, so that two regressions cannot excuse each other. */
#define MAX_LOAD_DRIFT 1.25
/* Less time than this does not show a drift. */
#define MIN_OTHERS_NS (100.0 * NS_PER_MS)
/* A step is steady if its time varies by less than 10% from run to run. */
#define STEADY_LOG_VARIANCE (0.1 * 0.1)

struct program_times {
	double typical[2];
	double rise_in_every_run, fall_in_every_run; /* these are positive if the sides do not overlap */
};

/* One slow stage holds up a whole pipeline, so the stages that waited say nothing about the machine. */
static bool shows_drift(const struct judged_step *step, enum metric metric)
{
	struct series old = judged_old(step, METRIC_COUNT), new = judged_new(step, METRIC_COUNT);
	if (!judged_is_constant(step) || old.min > new.max || new.min > old.max || step->arguments_changed ||
	    judged_first_stage(step))
		return false;
	bool is_measured = MIN(judged_old(step, metric).count, judged_new(step, metric).count) > 0;
	return is_measured && fmin(judged_old(step, METRIC_SELF).min, judged_new(step, METRIC_SELF).min) > 0;
}

static void add_times(double sums[2], const struct judged_step *step, enum metric metric, double sign)
{
	sums[0] += sign * judged_old(step, metric).typical;
	sums[1] += sign * judged_new(step, metric).typical;
}

/* Each program counts once, so that a compiler that is slower on every file is not mistaken for the machine. */
static void measure_machine(const struct judged_steps *steps, double factors[2])
{
	CLEANUP(map_deinit) struct map programs = {0};
	size_t labels = 0;
	VECTOR_EACH(step, steps) {
		if (!shows_drift(step, METRIC_SELF))
			continue;
		struct program_times *times = map_obtain(&programs, match_program(step->match), sizeof(*times));
		struct series old = judged_old(step, METRIC_SELF), new = judged_new(step, METRIC_SELF);
		add_times(times->typical, step, METRIC_SELF, 1);
		times->rise_in_every_run += new.min - old.max;
		times->fall_in_every_run += old.min - new.max;
		labels++;
	}
	if (labels < MIN_LABELS || map_count(&programs) < MIN_PROGRAMS)
		return;
	VECTOR(double) ratios = {0};
	for (const struct program_times *times = map_first(&programs); times; times = map_next(times)) {
		bool is_clear = times->rise_in_every_run > 0 || times->fall_in_every_run > 0;
		VECTOR_PUSH(&ratios, is_clear ? times->typical[1] / times->typical[0] : 1);
	}
	VECTOR_SORT(&ratios, statistics_compare_doubles);
	size_t rank = (size_t)(MACHINE_QUANTILE * (double)(ratios.count - 1));
	factors[0] = ratios.items[rank];
	factors[1] = 1 / ratios.items[ratios.count - 1 - rank];
	VECTOR_FREE(&ratios);
}

void measure_drift(struct comparison *comparison)
{
	struct drift *drift = &comparison->drift;
	measure_machine(&comparison->steps, drift->machine);
	VECTOR_EACH(step, &comparison->steps)
		for (enum metric metric = METRIC_SELF; metric <= METRIC_CPU; metric++)
			if (shows_drift(step, metric))
				add_times(drift->sums[metric], step, metric, 1);

	/* The paired runs show whether everything really is slower, so there is nothing to warn of. */
	if (comparison->options->paired)
		return;
	struct gate_finding finding = {FINDING_WARNING, "runner", METRIC_SELF, UNKNOWN, UNKNOWN, INFINITY};
	if (drift->machine[0] >= MIN_MACHINE_FACTOR)
		verdict_add(comparison->verdict, finding, SLICE(VERDICT_WHOLE_RUN), SLICE(""),
		            "is about %.1f times slower across the board, as on a slower or busier machine%s",
		            drift->machine[0],
		            comparison->options->same_runner
		                ? ""
		                : "; steps that slowed down no more than that are not blamed");
	finding.level = FINDING_IMPROVEMENT;
	if (drift->machine[1] >= MIN_MACHINE_FACTOR)
		verdict_add(comparison->verdict, finding, SLICE(VERDICT_WHOLE_RUN), SLICE(""),
		            "is about %.1f times faster across the board, as on a faster machine, which can hide a "
		            "slowdown",
		            drift->machine[1]);
}

static double drift_of_others(const struct comparison *comparison, const struct judged_step *step,
                              enum metric metric, bool swapped)
{
	if (comparison->options->same_runner)
		return 1;
	const struct drift *drift = &comparison->drift;
	double others[2] = {drift->sums[metric][0], drift->sums[metric][1]}, machine = drift->machine[swapped];
	if (shows_drift(step, metric))
		add_times(others, step, metric, -1);
	bool is_known = fmin(others[0], others[1]) >= MIN_OTHERS_NS;
	double factor = is_known ? others[!swapped] / others[swapped] : 1;
	if (machine >= MIN_MACHINE_FACTOR)
		return is_known ? fmax(fmin(factor, machine), 1) : machine;

	/* Several runs show how steady the step is. CPU time and a steady self time do not follow the load. */
	struct series old = judged_old(step, metric), new = judged_new(step, metric);
	bool is_steady = MIN(old.count, new.count) >= VERDICT_RUNS_FOR_NOISE &&
	                 (metric == METRIC_CPU || fmax(old.log_variance, new.log_variance) <= STEADY_LOG_VARIANCE);
	return is_steady ? 1 : fmax(fmin(factor, MAX_LOAD_DRIFT), 1);
}

double drift_of(const struct comparison *comparison, const struct judged_step *step, enum metric metric,
                bool swapped)
{
	if (metric != METRIC_SELF && metric != METRIC_CPU)
		return 1;
	double others = drift_of_others(comparison, step, metric, swapped);
	if (metric == METRIC_CPU)
		return others;
	/* Runs that do not record the wait for a core are taken to have had none. */
	struct series old = judged_old(step, METRIC_CORE_WAIT), new = judged_new(step, METRIC_CORE_WAIT);
	double stretch[2] = {stretch_of(judged_old(step, metric).typical, old.typical),
	                     stretch_of(judged_new(step, metric).typical, new.typical)};
	return fmax(others, stretch[!swapped] / stretch[swapped]);
}
