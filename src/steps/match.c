#include "steps/match.h"

#include "renames.h"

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

static void match_labels(const struct run_set *old, const struct run_set *new, struct step_filter filter,
                         struct matches *matches)
{
	for (const struct step *step = map_first(&new->steps); step; step = map_next(step))
		add_match(map_find(&old->steps, map_key(step)), step, old->runs.count, new->runs.count, filter,
		          matches);
	for (const struct step *step = map_first(&old->steps); step; step = map_next(step))
		if (!map_find(&new->steps, map_key(step)))
			add_match(step, NULL, old->runs.count, new->runs.count, filter, matches);
}

void match_steps(const struct run_set *old, const struct run_set *new, struct step_filter filter,
                 struct matches *matches)
{
	match_labels(old, new, filter, matches);
	renames_join(matches, MATCH_TO_JUDGE);
}

void match_steps_to_explain(const struct run_set *old, const struct run_set *new, struct matches *matches)
{
	match_labels(old, new, (struct step_filter){0}, matches);
	renames_join(matches, MATCH_TO_EXPLAIN);
}

const struct script_line *match_line(const struct match *match, enum metric metric)
{
	return script_lines_most_grown(
	    (struct script_lines_over_runs){match->old_step ? &match->old_step->lines : NULL, match->old.run_count},
	    (struct script_lines_over_runs){match->new_step ? &match->new_step->lines : NULL, match->new.run_count},
	    metric == METRIC_COUNT);
}
