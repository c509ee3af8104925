/* Compares a new source file with the other files of its compiler: it may be ordinary growth. */
#include <math.h>

#include "judge_parts.h"

#define MIN_SIBLINGS 5
/* A file is ordinary up to this many times what nine in ten of its siblings stay within. */
#define ORDINARY_FACTOR 2
#define ORDINARY_QUANTILE 0.9
/* One change may add ordinary files that cost this share of what their siblings do. */
#define MAX_GROWTH 0.5
/* Files that are too quick to fail still get a note if their program takes this share of all the time. */
#define NOTED_SHARE 0.25

struct sibling_times {
	VECTOR(double) sorted;
	double sum;
};

/* The source files that one program translates on both sides, as the new runs timed them. */
struct source_siblings {
	struct sibling_times of[SAMPLE_METRICS];
	double growth; /* what the ordinary new files add, as a share */
};

static void collect_siblings(const struct judged_steps *steps, struct map *programs)
{
	VECTOR_EACH(step, steps) {
		if (!judged_names_source(step))
			continue;
		struct source_siblings *siblings = map_obtain(programs, match_program(step->match), sizeof(*siblings));
		for (enum metric metric = METRIC_SELF; step->match->old_step && metric <= METRIC_CPU; metric++) {
			struct series time = judged_new(step, metric);
			if (time.count)
				VECTOR_PUSH(&siblings->of[metric].sorted, time.min);
			siblings->of[metric].sum += time.min;
		}
	}
	for (struct source_siblings *siblings = map_first(programs); siblings; siblings = map_next(siblings))
		for (enum metric metric = METRIC_SELF; metric <= METRIC_CPU; metric++)
			VECTOR_SORT(&siblings->of[metric].sorted, statistics_compare_doubles);
}

/* The metric by which a new file is ordinary, or METRIC_COUNT. Load disturbs CPU time less, so it is first. */
static enum metric ordinary_by(const struct judged_step *step, const struct source_siblings *siblings)
{
	if (!judged_names_source(step) || step->match->old_step || step->is_rebuilt)
		return METRIC_COUNT;
	for (enum metric metric = METRIC_CPU; metric >= METRIC_SELF; metric--) {
		const struct sibling_times *times = &siblings->of[metric];
		struct series own = judged_new(step, metric);
		if (!own.count || times->sorted.count < MIN_SIBLINGS)
			continue;
		double usual = times->sorted.items[(size_t)(ORDINARY_QUANTILE * (double)(times->sorted.count - 1))];
		if (own.min <= fmax(ORDINARY_FACTOR * usual, (double)step->thresholds[RULE_NEW].amount))
			return metric;
	}
	return METRIC_COUNT;
}

static void add_note(const struct comparison *comparison, const struct judged_step *step,
                     const struct sibling_times *times, enum metric metric)
{
	double own = judged_new(step, metric).min, middle = times->sorted.items[times->sorted.count / 2];
	struct gate_finding finding = {FINDING_GROWTH, "growth", metric, UNKNOWN, statistics_round(own), own};
	verdict_add(comparison->verdict, finding, step->match->label, judged_under(step, METRIC_SELF),
	            "is new, %s %s; the median of its %zu siblings is %s", metric_name(metric),
	            duration_format(finding.new).text, times->sorted.count,
	            duration_format(statistics_round(middle)).text);
}

void excuse_ordinary_growth(struct comparison *comparison)
{
	CLEANUP(map_deinit) struct map programs = {0};
	collect_siblings(&comparison->steps, &programs);
	VECTOR_EACH(step, &comparison->steps) {
		struct source_siblings *siblings = map_find(&programs, match_program(step->match));
		enum metric metric = ordinary_by(step, siblings);
		if (metric != METRIC_COUNT)
			siblings->growth += judged_new(step, metric).min / fmax(siblings->of[metric].sum, 1);
	}
	VECTOR_EACH(step, &comparison->steps) {
		const struct source_siblings *siblings = map_find(&programs, match_program(step->match));
		enum metric metric = ordinary_by(step, siblings);
		if (metric == METRIC_COUNT || siblings->growth > MAX_GROWTH ||
		    (step->outcome.fired && step->outcome.rule == RULE_COUNT))
			continue;
		step->is_folded = step->is_excused = true;
		if (judged_has_level(step, FINDING_FAILURE) ||
		    siblings->of[METRIC_SELF].sum >= NOTED_SHARE * comparison->old_self_ns)
			add_note(comparison, step, &siblings->of[metric], metric);
	}
	for (struct source_siblings *siblings = map_first(&programs); siblings; siblings = map_next(siblings))
		for (enum metric metric = METRIC_SELF; metric <= METRIC_CPU; metric++)
			VECTOR_FREE(&siblings->of[metric].sorted);
}
