#include <math.h>

#include "judge_parts.h"

/* A step keeps its identity under a new name while its time stays within this factor, or this near. */
#define RENAME_FACTOR 3
#define RENAME_SLACK_NS (50.0 * NS_PER_MS)
/* How many vanished labels of about the same time are considered for each new one. */
#define RENAME_CANDIDATES 128

/* The most that one launch is taken to lose to a busy scheduler. */
#define MOST_LAUNCH_NOISE_NS (40.0 * NS_PER_MS)

struct pair_list VECTOR_OF(struct pair *);

struct cost cost_from(const struct sample *samples, size_t run_count, size_t other_run_count)
{
	struct cost cost = {.run_count = run_count};
	AUTO_FREE int64_t *values = xcalloc(run_count, sizeof(*values));
	for (enum metric metric = 0; samples && metric < SAMPLE_METRICS; metric++) {
		size_t count = 0;
		bool is_known = true;
		for (size_t run = 0; run < run_count; run++) {
			if (metric == METRIC_COUNT || samples[run].of[METRIC_COUNT])
				values[count++] = samples[run].of[metric];
			is_known &= samples[run].of[metric] != UNKNOWN;
		}
		cost.of[metric] = series_from(values, is_known ? count : 0, other_run_count);
	}
	cost.samples = cost.of[METRIC_COUNT].most > 0 ? samples : NULL;
	cost.is_always_there = cost.of[METRIC_COUNT].least > 0;
	return cost;
}

static void add_pair(const struct step *old_step, const struct step *new_step, size_t old_runs, size_t new_runs,
                     struct budget *budget, struct pairs *pairs)
{
	const struct step *named = new_step ? new_step : old_step;
	struct budget_subject subject = {map_key(named), named->program_length};
	if (budget_ignores(budget, &subject))
		return;
	struct pair *pair = VECTOR_ADD(pairs);
	*pair = (struct pair){subject.label,
	                      subject.program_length,
	                      old_step,
	                      new_step,
	                      cost_from(old_step ? old_step->samples.items : NULL, old_runs, new_runs),
	                      cost_from(new_step ? new_step->samples.items : NULL, new_runs, old_runs)};
	pair->has_own_thresholds = budget_thresholds(budget, &subject, pair->thresholds);
}

/* Of a pair that has only one side. */
static double lone_time(const struct pair *pair)
{
	return pair->old.of[METRIC_SELF].typical + pair->new.of[METRIC_SELF].typical;
}

static int compare_lone_times(const void *a, const void *b)
{
	const struct pair *const *one = a, *const *other = b;
	int order = COMPARE(lone_time(*one), lone_time(*other));
	return order ? order : slice_compare((*one)->label, (*other)->label);
}

static bool is_near(double a, double b)
{
	return fabs(a - b) <= RENAME_SLACK_NS || fmax(a, b) <= RENAME_FACTOR * fmin(a, b);
}

static bool share_a_place(const struct step *old, const struct step *new)
{
	for (const struct step_place *place = map_first(&old->places); place; place = map_next(place))
		if (map_find(&new->places, map_key(place)))
			return true;
	return false;
}

static struct slice file_of(const struct pair *pair)
{
	return slice_basename(slice_drop(pair->label, pair->program_length + 1));
}

/* How much speaks for `fresh` being `gone` under a new name; 0 if too little does. */
static int kinship(const struct pair *gone, const struct pair *fresh)
{
	const struct series *old_cpu = &gone->old.of[METRIC_CPU], *new_cpu = &fresh->new.of[METRIC_CPU];
	bool has_cpu = old_cpu->count && new_cpu->count;
	bool works_alike = has_cpu && is_near(old_cpu->typical, new_cpu->typical);
	if (!is_near(lone_time(gone), lone_time(fresh)) && !(works_alike && old_cpu->typical > 2 * RENAME_SLACK_NS))
		return 0;
	bool same_file = file_of(fresh).length && slice_equals(file_of(gone), file_of(fresh));
	return 4 * same_file + 2 * slice_equals(pair_program(gone), pair_program(fresh)) +
	       share_a_place(gone->old_step, fresh->new_step);
}

/* The index of the first in a sorted list that takes at least `time`. */
static size_t find_time(const struct pair_list *list, double time)
{
	size_t low = 0, high = list->count;
	while (low < high) {
		size_t middle = low + (high - low) / 2;
		if (lone_time(list->items[middle]) < time)
			low = middle + 1;
		else
			high = middle;
	}
	return low;
}

/* Removes the likeliest former self of `fresh` from the list and returns it; or NULL. */
static struct pair *take_former(struct pair_list *gone, const struct pair *fresh)
{
	size_t middle = find_time(gone, lone_time(fresh)), best = 0;
	int best_kinship = 0;
	for (size_t i = 0; i < RENAME_CANDIDATES; i++) {
		size_t at = i % 2 ? middle - i / 2 - 1 : middle + i / 2;
		int found = at < gone->count ? kinship(gone->items[at], fresh) : 0;
		if (found > best_kinship) {
			best_kinship = found;
			best = at;
		}
	}
	if (!best_kinship)
		return NULL;
	struct pair *former = gone->items[best];
	memmove(&gone->items[best], &gone->items[best + 1], (--gone->count - best) * sizeof(*gone->items));
	return former;
}

static void take_over(struct pair *fresh, struct pair *former)
{
	fresh->old_step = former->old_step;
	fresh->old = former->old;
	former->old_step = NULL;
}

static struct slice program_and_file(const struct pair *pair, struct buffer *out)
{
	out->length = 0;
	buffer_addf(out, "%.*s %.*s", SLICE_ARGS(pair_program(pair)), SLICE_ARGS(file_of(pair)));
	return buffer_slice(out);
}

/*
 * When a folder moves, many steps of about one length change their labels at once:
 * each finds its own file first.
 */
static void join_moved_files(struct pairs *pairs)
{
	CLEANUP(map_deinit) struct map gone = {0};
	AUTO_BUFFER struct buffer key = {0};
	VECTOR_EACH(pair, pairs)
		if (!pair->new_step)
			*(struct pair **)map_obtain(&gone, program_and_file(pair, &key), sizeof(pair)) = pair;
	VECTOR_EACH(pair, pairs) {
		struct pair **former =
		    pair->new_step && !pair->old_step ? map_find(&gone, program_and_file(pair, &key)) : NULL;
		if (former && (*former)->old_step && kinship(*former, pair))
			take_over(pair, *former);
	}
}

static void join_renames(struct pairs *pairs)
{
	struct pair_list gone = {0}, fresh = {0};
	VECTOR_EACH(pair, pairs) {
		if (pair->old_step && !pair->new_step)
			VECTOR_PUSH(&gone, pair);
		else if (pair->new_step && !pair->old_step)
			VECTOR_PUSH(&fresh, pair);
	}
	VECTOR_SORT(&gone, compare_lone_times);
	VECTOR_SORT(&fresh, compare_lone_times);
	while (fresh.count) {
		struct pair *pair = fresh.items[--fresh.count], *former = take_former(&gone, pair);
		if (former)
			take_over(pair, former);
	}
	VECTOR_FREE(&gone);
	VECTOR_FREE(&fresh);

	size_t kept = 0;
	VECTOR_EACH(pair, pairs)
		if (pair->old_step || pair->new_step)
			pairs->items[kept++] = *pair;
	pairs->count = kept;
}

static double time_of_one(const struct cost *cost)
{
	return cost->of[METRIC_SELF].typical / fmax(cost->of[METRIC_COUNT].most, 1);
}

/*
 * The time of a program that is short on either side is mostly that of its launch.
 * A longer one's tells nothing.
 */
static bool is_short(const struct pair *pair)
{
	return pair->new.samples && (time_of_one(&pair->new) < MOST_LAUNCH_NOISE_NS ||
	                             (pair->old.samples && time_of_one(&pair->old) < MOST_LAUNCH_NOISE_NS));
}

struct launch_times VECTOR_OF(double);

static int compare_times(const void *a, const void *b)
{
	return COMPARE(*(const double *)a, *(const double *)b);
}

/*
 * The median of the sorted times.
 * A step cannot excuse itself, so that of `own`, if it is there, is left out.
 */
static double typical_launch_ns(const struct launch_times *times, const struct pair *own)
{
	size_t left_out = own ? 1 : 0;
	if (times->count <= left_out)
		return 0;
	size_t middle = (times->count - left_out) / 2;
	middle += own && time_of_one(&own->new) <= times->items[middle];
	return fmin(times->items[middle], MOST_LAUNCH_NOISE_NS);
}

static struct slice parent_in(const struct step_place *place)
{
	struct slice under = map_key(place);
	const char *last = slice_find_last(under, RUN_SET_ANCESTRY_SEPARATOR);
	return last ? slice_between(last + strlen(RUN_SET_ANCESTRY_SEPARATOR), slice_end(under)) : under;
}

/* What a label started, over all the new runs. */
struct offspring {
	double short_ns, long_count;
};

static void add_offspring(const struct pair *pair, struct map *by_parent)
{
	for (const struct step_place *place = map_first(&pair->new_step->places); place; place = map_next(place)) {
		struct offspring *sum = map_obtain(by_parent, parent_in(place), sizeof(*sum));
		if (is_short(pair))
			sum->short_ns += fmin((double)place->self_ns, (double)place->count * MOST_LAUNCH_NOISE_NS);
		else
			sum->long_count += (double)place->count;
	}
}

static bool shows_launch_cost(const struct pair *pair, const struct map *by_parent)
{
	return is_short(pair) && !map_find(by_parent, pair->label);
}

/*
 * A fork waits for the scheduler about as long as a short child does,
 * so the children's self times measure it.
 */
static void estimate_launch_noise(struct pairs *pairs)
{
	CLEANUP(map_deinit) struct map by_parent = {0};
	struct launch_times times = {0};
	VECTOR_EACH(pair, pairs)
		if (pair->new_step)
			add_offspring(pair, &by_parent);
	VECTOR_EACH(pair, pairs)
		if (shows_launch_cost(pair, &by_parent))
			VECTOR_PUSH(&times, time_of_one(&pair->new));
	VECTOR_SORT(&times, compare_times);

	VECTOR_EACH(pair, pairs) {
		double launch_ns = typical_launch_ns(&times, shows_launch_cost(pair, &by_parent) ? pair : NULL);
		const struct offspring *sum = map_find(&by_parent, pair->label);
		pair->new.launch_noise = fmax(pair->new.of[METRIC_COUNT].least - 1, 0) * launch_ns;
		if (sum)
			pair->new.launch_noise +=
			    (sum->short_ns + sum->long_count * launch_ns) / (double)pair->new.run_count;
	}
	VECTOR_FREE(&times);
}

void pairs_match(const struct run_set *old, const struct run_set *new, struct budget *budget,
                 struct pairs *pairs)
{
	for (const struct step *step = map_first(&new->steps); step; step = map_next(step))
		add_pair(map_find(&old->steps, map_key(step)), step, old->runs.count, new->runs.count, budget, pairs);
	for (const struct step *step = map_first(&old->steps); step; step = map_next(step))
		if (!map_find(&new->steps, map_key(step)))
			add_pair(step, NULL, old->runs.count, new->runs.count, budget, pairs);
	join_moved_files(pairs);
	join_renames(pairs);
	estimate_launch_noise(pairs);
}
