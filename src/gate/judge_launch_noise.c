/* Estimates how much of a step's self time may be waiting for a busy scheduler around its forks. */
#include <math.h>

#include "judge_parts.h"

/* The most that one launch is taken to lose to a busy scheduler. */
#define MAX_LAUNCH_NOISE_NS (40.0 * NS_PER_MS)

static double time_of_one(const struct cost *cost)
{
	return cost_series(cost, METRIC_SELF).typical / fmax(cost_series(cost, METRIC_COUNT).most, 1);
}

/*
 * The time of a program that is short on either side is mostly that of its launch.
 * A longer one's tells nothing.
 */
static bool is_short(const struct pair *pair)
{
	return pair->step->new.samples &&
	       (time_of_one(&pair->step->new) < MAX_LAUNCH_NOISE_NS ||
	        (pair->step->old.samples && time_of_one(&pair->step->old) < MAX_LAUNCH_NOISE_NS));
}

struct launch_times VECTOR_OF(double);

/* The median of the sorted times. Leaves out `own`, or a slower step would raise its own noise allowance. */
static double typical_launch_ns(const struct launch_times *times, const struct pair *own)
{
	size_t left_out = own ? 1 : 0;
	if (times->count <= left_out)
		return 0;
	size_t middle = (times->count - left_out) / 2;
	middle += own && time_of_one(&own->step->new) <= times->items[middle];
	return fmin(times->items[middle], MAX_LAUNCH_NOISE_NS);
}

/* What a label started, over all the new runs. */
struct offspring {
	double short_ns, long_count;
};

static void add_offspring(const struct pair *pair, struct map *by_parent)
{
	for (const struct step_place *place = NULL; (place = step_next_place(pair->step->new_step, place));) {
		struct offspring *sum = map_obtain(by_parent, step_place_parent(place), sizeof(*sum));
		if (is_short(pair))
			sum->short_ns += fmin((double)place->self_ns, (double)place->count * MAX_LAUNCH_NOISE_NS);
		else
			sum->long_count += (double)place->count;
	}
}

static bool shows_launch_cost(const struct pair *pair, const struct map *by_parent)
{
	return is_short(pair) && !map_find(by_parent, pair->step->label);
}

/*
 * A fork waits for the scheduler about as long as a short child does,
 * so the children's self times measure it.
 */
void estimate_launch_noise(struct pairs *pairs)
{
	CLEANUP(map_deinit) struct map by_parent = {0};
	struct launch_times times = {0};
	VECTOR_EACH(pair, pairs)
		if (pair->step->new_step)
			add_offspring(pair, &by_parent);
	VECTOR_EACH(pair, pairs)
		if (shows_launch_cost(pair, &by_parent))
			VECTOR_PUSH(&times, time_of_one(&pair->step->new));
	VECTOR_SORT(&times, statistics_compare_doubles);

	VECTOR_EACH(pair, pairs) {
		double launch_ns = typical_launch_ns(&times, shows_launch_cost(pair, &by_parent) ? pair : NULL);
		const struct offspring *sum = map_find(&by_parent, pair->step->label);
		pair->launch_noise = fmax(pair_new(pair, METRIC_COUNT).least - 1, 0) * launch_ns;
		if (sum)
			pair->launch_noise +=
			    (sum->short_ns + sum->long_count * launch_ns) / (double)pair->step->new.run_count;
	}
	VECTOR_FREE(&times);
}
