#include "steps/match.h"

#include <math.h>

#include "base/duration.h"

/* A step keeps its identity under a new name while its time stays within this factor, or this near. */
#define RENAME_FACTOR 3
#define RENAME_SLACK_NS (50.0 * NS_PER_MS)
/* How many vanished labels of about the same time are considered for each new one. */
#define RENAME_CANDIDATES 128

/* A step that only one side has. */
struct unmatched {
	uint64_t self_ns;
	struct match *match;
};

struct unmatched_list VECTOR_OF(struct unmatched);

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

static void add_match(const struct step *old_step, const struct step *new_step, size_t old_runs,
                      size_t new_runs, struct step_filter filter, struct matches *matches)
{
	const struct step *named = new_step ? new_step : old_step;
	if (filter.leaves_out && filter.leaves_out(filter.context, named))
		return;
	VECTOR_PUSH(matches, {map_key(named), named->program_length, old_step, new_step,
	                      cost_from(old_step ? old_step->samples.items : NULL, old_runs, new_runs),
	                      cost_from(new_step ? new_step->samples.items : NULL, new_runs, old_runs)});
}

/* Of a match that has only one side. */
static double lone_time(const struct match *match)
{
	return match->old.of[METRIC_SELF].typical + match->new.of[METRIC_SELF].typical;
}

static int compare_shortest_first(const void *a, const void *b)
{
	const struct unmatched *one = a, *other = b;
	int order = COMPARE(one->self_ns, other->self_ns);
	return order ? order : slice_compare(one->match->label, other->match->label);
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

static struct slice file_of(const struct match *match)
{
	return slice_basename(slice_drop(match->label, match->program_length + 1));
}

/* How much speaks for `fresh` being `gone` under a new name; 0 if too little does. */
static int kinship(const struct match *gone, const struct match *fresh)
{
	const struct series *old_cpu = &gone->old.of[METRIC_CPU], *new_cpu = &fresh->new.of[METRIC_CPU];
	bool has_cpu = old_cpu->count && new_cpu->count;
	bool works_alike = has_cpu && is_near(old_cpu->typical, new_cpu->typical);
	if (!is_near(lone_time(gone), lone_time(fresh)) && !(works_alike && old_cpu->typical > 2 * RENAME_SLACK_NS))
		return 0;
	bool same_file = file_of(fresh).length && slice_equals(file_of(gone), file_of(fresh));
	return 4 * same_file + 2 * slice_equals(match_program(gone), match_program(fresh)) +
	       share_a_place(gone->old_step, fresh->new_step);
}

/* Removes the step that `fresh` most likely was from the sorted list, and returns it; or NULL. */
static struct match *take_former(struct unmatched_list *gone, const struct unmatched *fresh)
{
	size_t middle = fresh->self_ns ? VECTOR_COUNT_UP_TO(gone, self_ns, fresh->self_ns - 1) : 0, best = 0;
	int best_kinship = 0;
	for (size_t i = 0; i < RENAME_CANDIDATES; i++) {
		size_t at = i % 2 ? middle - i / 2 - 1 : middle + i / 2;
		int found = at < gone->count ? kinship(gone->items[at].match, fresh->match) : 0;
		if (found > best_kinship) {
			best_kinship = found;
			best = at;
		}
	}
	if (!best_kinship)
		return NULL;
	struct match *former = gone->items[best].match;
	memmove(&gone->items[best], &gone->items[best + 1], (--gone->count - best) * sizeof(*gone->items));
	return former;
}

static void take_over(struct match *fresh, struct match *former)
{
	fresh->old_step = former->old_step;
	fresh->old = former->old;
	former->old_step = NULL;
}

static struct slice program_and_file(const struct match *match, struct buffer *out)
{
	out->length = 0;
	buffer_addf(out, "%.*s %.*s", SLICE_ARGS(match_program(match)), SLICE_ARGS(file_of(match)));
	return buffer_slice(out);
}

/*
 * When a folder moves, many steps of about one length change their labels at once:
 * each finds its own file first.
 */
static void join_moved_files(struct matches *matches)
{
	CLEANUP(map_deinit) struct map gone = {0};
	AUTO_BUFFER struct buffer key = {0};
	VECTOR_EACH(match, matches)
		if (!match->new_step)
			*(struct match **)map_obtain(&gone, program_and_file(match, &key), sizeof(match)) = match;
	VECTOR_EACH(match, matches) {
		struct match **former =
		    match->new_step && !match->old_step ? map_find(&gone, program_and_file(match, &key)) : NULL;
		if (former && (*former)->old_step && kinship(*former, match))
			take_over(match, *former);
	}
}

static void join_renames(struct matches *matches)
{
	struct unmatched_list gone = {0}, fresh = {0};
	VECTOR_EACH(match, matches) {
		struct unmatched lone = {(uint64_t)statistics_round(lone_time(match)), match};
		if (match->old_step && !match->new_step)
			VECTOR_PUSH(&gone, lone);
		else if (match->new_step && !match->old_step)
			VECTOR_PUSH(&fresh, lone);
	}
	VECTOR_SORT(&gone, compare_shortest_first);
	VECTOR_SORT(&fresh, compare_shortest_first);
	while (fresh.count) {
		const struct unmatched *longest = &fresh.items[--fresh.count];
		struct match *former = take_former(&gone, longest);
		if (former)
			take_over(longest->match, former);
	}
	VECTOR_FREE(&gone);
	VECTOR_FREE(&fresh);

	size_t kept = 0;
	VECTOR_EACH(match, matches)
		if (match->old_step || match->new_step)
			matches->items[kept++] = *match;
	matches->count = kept;
}

void match_steps(const struct run_set *old, const struct run_set *new, struct step_filter filter,
                 struct matches *matches)
{
	for (const struct step *step = map_first(&new->steps); step; step = map_next(step))
		add_match(map_find(&old->steps, map_key(step)), step, old->runs.count, new->runs.count, filter,
		          matches);
	for (const struct step *step = map_first(&old->steps); step; step = map_next(step))
		if (!map_find(&new->steps, map_key(step)))
			add_match(step, NULL, old->runs.count, new->runs.count, filter, matches);
	join_moved_files(matches);
	join_renames(matches);
}
