/* Holds a source file against its siblings: a new one may be ordinary growth, and a slower one just unlucky. */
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
#define MIN_SIBLINGS_FOR_DRIFT 20
/* Files that are slower for a cause must not excuse each other without bound. */
#define MAX_SIBLING_DRIFT 2

struct sibling_ratios VECTOR_OF(double);

struct sibling_times {
	VECTOR(double) sorted;
	double sum;
};

/* The source files that one program translates on both sides, as the new runs timed them. */
struct source_siblings {
	struct sibling_times of[SAMPLE_METRICS];
	double growth; /* what the ordinary new files add, as a share */
};

static bool is_new_source(const struct pair *pair)
{
	return pair_names_source(pair) && !pair->step->old_step;
}

static void collect_siblings(const struct pairs *pairs, struct map *programs)
{
	VECTOR_EACH(pair, pairs) {
		if (!pair_names_source(pair))
			continue;
		struct source_siblings *siblings = map_obtain(programs, match_program(pair->step), sizeof(*siblings));
		for (enum metric metric = METRIC_SELF; pair->step->old_step && metric <= METRIC_CPU; metric++) {
			struct series time = pair_new(pair, metric);
			if (time.count)
				VECTOR_PUSH(&siblings->of[metric].sorted, time.least);
			siblings->of[metric].sum += time.least;
		}
	}
	for (struct source_siblings *siblings = map_first(programs); siblings; siblings = map_next(siblings))
		for (enum metric metric = METRIC_SELF; metric <= METRIC_CPU; metric++)
			VECTOR_SORT(&siblings->of[metric].sorted, statistics_compare_doubles);
}

/* The metric by which a file is ordinary, or METRIC_COUNT. CPU time comes first: a busy runner disturbs it
 * less. */
static enum metric ordinary_by(const struct pair *pair, const struct source_siblings *siblings)
{
	for (enum metric metric = METRIC_CPU; metric >= METRIC_SELF; metric--) {
		const struct sibling_times *times = &siblings->of[metric];
		struct series own = pair_new(pair, metric);
		if (!own.count || times->sorted.count < MIN_SIBLINGS)
			continue;
		double usual = times->sorted.items[(size_t)(ORDINARY_QUANTILE * (double)(times->sorted.count - 1))];
		if (own.least <= fmax(ORDINARY_FACTOR * usual, (double)pair->thresholds[RULE_NEW].amount))
			return metric;
	}
	return METRIC_COUNT;
}

static void add_note(const struct comparison *comparison, const struct pair *pair,
                     const struct sibling_times *times, enum metric metric)
{
	double own = pair_new(pair, metric).least, middle = times->sorted.items[times->sorted.count / 2];
	struct gate_finding finding = {FINDING_GROWTH, "growth", metric, UNKNOWN, statistics_round(own), own};
	verdict_add(comparison->verdict, finding, pair->step->label, pair_under(pair, METRIC_SELF),
	            "is new, %s %s; the median of its %zu siblings is %s", metric_name(metric),
	            duration_format(finding.new).text, times->sorted.count,
	            duration_format(statistics_round(middle)).text);
}

void excuse_ordinary_growth(struct comparison *comparison)
{
	CLEANUP(map_deinit) struct map programs = {0};
	collect_siblings(&comparison->pairs, &programs);
	VECTOR_EACH(pair, &comparison->pairs) {
		struct source_siblings *siblings = map_find(&programs, match_program(pair->step));
		enum metric metric = is_new_source(pair) ? ordinary_by(pair, siblings) : METRIC_COUNT;
		if (metric != METRIC_COUNT)
			siblings->growth += pair_new(pair, metric).least / fmax(siblings->of[metric].sum, 1);
	}
	VECTOR_EACH(pair, &comparison->pairs) {
		const struct source_siblings *siblings = map_find(&programs, match_program(pair->step));
		enum metric metric = is_new_source(pair) ? ordinary_by(pair, siblings) : METRIC_COUNT;
		if (metric == METRIC_COUNT || siblings->growth > MAX_GROWTH ||
		    (pair->outcome.fired && pair->outcome.rule == RULE_COUNT))
			continue;
		pair->is_folded = true;
		if (pair_has_level(pair, FINDING_FAILURE) ||
		    siblings->of[METRIC_SELF].sum >= NOTED_SHARE * comparison->worsening.self_before)
			add_note(comparison, pair, &siblings->of[metric], metric);
	}
	for (struct source_siblings *siblings = map_first(&programs); siblings; siblings = map_next(siblings))
		for (enum metric metric = METRIC_SELF; metric <= METRIC_CPU; metric++)
			VECTOR_FREE(&siblings->of[metric].sorted);
}

/*
 * Among hundreds of files, a burst of load always hits one. Their spread shows how hard, even with one run a
 * side. A compiler that is slower on all of them is still found, as a group.
 */
void estimate_sibling_drift(struct pairs *pairs)
{
	CLEANUP(map_deinit) struct map programs = {0};
	VECTOR_EACH(pair, pairs) {
		if (!pair_names_source(pair) || !pair->step->old_step)
			continue;
		struct sibling_ratios *ratios = map_obtain(&programs, match_program(pair->step), sizeof(*ratios));
		VECTOR_PUSH(ratios,
		            fmax(pair_new(pair, METRIC_SELF).least, 1) / fmax(pair_old(pair, METRIC_SELF).floor, 1));
	}
	for (struct sibling_ratios *ratios = map_first(&programs); ratios; ratios = map_next(ratios))
		VECTOR_SORT(ratios, statistics_compare_doubles);
	VECTOR_EACH(pair, pairs) {
		const struct sibling_ratios *ratios =
		    pair_names_source(pair) ? map_find(&programs, match_program(pair->step)) : NULL;
		if (!ratios || ratios->count < MIN_SIBLINGS_FOR_DRIFT || pair->has_own_thresholds)
			continue;
		size_t rank = (size_t)(ORDINARY_QUANTILE * (double)(ratios->count - 1));
		pair->sibling_drift[0] = (float)fmin(ratios->items[rank], MAX_SIBLING_DRIFT);
		pair->sibling_drift[1] = (float)fmin(1 / ratios->items[ratios->count - 1 - rank], MAX_SIBLING_DRIFT);
	}
	for (struct sibling_ratios *ratios = map_first(&programs); ratios; ratios = map_next(ratios))
		VECTOR_FREE(ratios);
}
