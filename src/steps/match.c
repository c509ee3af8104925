#include "steps/match.h"

#include "renames.h"

#define RUNS_ON_THE_STACK 32

struct cost cost_from(const struct sample *samples, size_t run_count, size_t other_run_count)
{
	size_t present = 0;
	for (size_t run = 0; samples && run < run_count; run++)
		present += samples[run].of[METRIC_COUNT] > 0;
	return (struct cost){present ? samples : NULL, (uint32_t)run_count,
	                     (uint16_t)MIN(other_run_count, UINT16_MAX), present && present == run_count};
}

struct series cost_series(const struct cost *cost, enum metric metric)
{
	int64_t few[RUNS_ON_THE_STACK];
	AUTO_FREE int64_t *many = cost->run_count > COUNT_OF(few) ? xcalloc(cost->run_count, sizeof(*many)) : NULL;
	int64_t *values = many ? many : few;
	size_t count = 0;
	for (size_t run = 0; cost->samples && run < cost->run_count; run++) {
		const struct sample *sample = &cost->samples[run];
		int64_t value = sample->of[metric];
		if (metric == METRIC_SELF && cost->counts_servers)
			value = duration_add_known(value, MAX(sample->left_running_ms, 0) * NS_PER_MS);
		if (value == UNKNOWN)
			return (struct series){0};
		if (metric == METRIC_COUNT || sample->of[METRIC_COUNT])
			values[count++] = value;
	}
	return series_from(values, count, cost->other_run_count);
}

struct match match_of(const struct step *old_step, const struct step *new_step, size_t old_runs,
                      size_t new_runs)
{
	const struct step *named = new_step ? new_step : old_step;
	return (struct match){named ? map_key(named) : SLICE(""),
	                      named ? named->program_length : 0,
	                      old_step,
	                      new_step,
	                      cost_from(old_step ? old_step->samples.items : NULL, old_runs, new_runs),
	                      cost_from(new_step ? new_step->samples.items : NULL, new_runs, old_runs)};
}

struct matches match_steps(const struct run_set *old, const struct run_set *new, struct step_filter filter,
                           enum match_purpose purpose)
{
	struct matches matches = {0};
	for (const struct step *step = map_first(&new->steps); step; step = map_next(step))
		if (!filter.leaves_out(filter.context, step))
			VECTOR_PUSH(&matches,
			            match_of(map_find(&old->steps, map_key(step)), step, old->runs.count, new->runs.count));
	for (const struct step *step = map_first(&old->steps); step; step = map_next(step))
		if (!map_find(&new->steps, map_key(step)) && !filter.leaves_out(filter.context, step))
			VECTOR_PUSH(&matches, match_of(step, NULL, old->runs.count, new->runs.count));
	renames_join(&matches, purpose);
	return matches;
}

static struct script_lines_over_runs lines_of(const struct step *step, const struct cost *cost)
{
	struct script_lines_over_runs side = {step ? &step->lines : NULL, cost->run_count};
	for (size_t run = 0; cost->samples && run < cost->run_count; run++) {
		side.count = duration_add(side.count, cost->samples[run].of[METRIC_COUNT]);
		side.weight = duration_add(side.weight, MAX(cost->samples[run].of[METRIC_SELF], 0));
	}
	return side;
}

const struct script_line *match_line(const struct match *match, enum metric metric)
{
	return script_lines_most_grown(lines_of(match->old_step, &match->old),
	                               lines_of(match->new_step, &match->new), metric == METRIC_COUNT);
}
