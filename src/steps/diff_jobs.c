/*
 * Finds the job runners whose limit changed, and what that cost. The steps below such a runner are charged for
 * their own changes at the old run's parallelism. The rest of their change on the path is due to the limit.
 */
#include <math.h>

#include "diff_parts.h"
#include "steps/statistics.h"
#include "tools/jobs.h"
#include "tree/causes.h"

/* A runner that lasts less than 1/N of its run, or of the longest exec of its step, is ignored. */
#define MIN_RUNNER_DIVISOR 10
/* A limit had an effect if the parallelism below the runner changed by this factor. */
#define MIN_EFFECT_FACTOR 1.15
#define CROWDING_SLACK 1.5

/* The sums over the steps below one runner. */
struct runner_totals {
	double old_path, new_path, old_self, new_self, own_change;
};

/* A step such as make also runs for small things, as CMake's probes. Its longest exec is the build. */
static const struct exec *longest_exec(const struct diff_run *run, const struct step *step)
{
	const struct exec *longest = NULL;
	DIFF_EACH_EXEC(i, run, step)
		if (!longest || diff_run_exec(run, i)->duration_ns > longest->duration_ns)
			longest = diff_run_exec(run, i);
	return longest;
}

/* 0 if the exec is no job runner, or its limit is not known. */
static uint32_t jobs_of(const struct diff_run *run, const struct exec *exec)
{
	struct job_limit limit;
	return exec && job_limit_of(exec, diff_run_millicores(run), &limit) ? limit.jobs : 0;
}

static bool is_jobs_option(const void *options, const char *word, const char *option)
{
	struct slice rest = slice_from_string(options), name;
	while (slice_split(&rest, ' ', &name))
		if (slice_is(name, option) || slice_equals(slice_take(slice_from_string(word), name.length), name))
			return true;
	return false;
}

static void add_if_changed(const struct diff *diff, const struct diff_row *row, struct changed_runners *runners)
{
	if (!row->old_step || !row->new_step ||
	    !exec_has_role(diff->new->forest, row->new_step->first_exec, ROLE_RUNS_JOBS))
		return;
	const struct exec *old = longest_exec(diff->old, row->old_step),
	                  *new = longest_exec(diff->new, row->new_step);
	uint32_t before = jobs_of(diff->old, old), after = jobs_of(diff->new, new);
	if (!before || !after || before == after ||
	    MAX(old->duration_ns, new->duration_ns) < diff_longer_run_ns(diff) / MIN_RUNNER_DIVISOR)
		return;
	VECTOR_PUSH(
	    &runners->list,
	    {{DIFF_CAUSE_JOBS, .step = row, .step_count = 1, .old_value = before, .new_value = after,
	      .arguments = argument_diff_select(&row->arguments, is_jobs_option, tool_of(new)->jobs.options)}});
}

/* By exec, for the caller to free: the number of the outermost changed runner at or above it, or 0. */
static uint32_t *number_execs(const struct diff *diff, const struct diff_run *run,
                              const struct changed_runners *runners)
{
	const struct forest *forest = run->forest;
	uint32_t *numbers = xcalloc(forest->execs.count, sizeof(*numbers));
	for (uint32_t i = 0; i < runners->list.count; i++) {
		const struct diff_row *row = runners->list.items[i].cause.step;
		const struct step *step = run == diff->old ? row->old_step : row->new_step;
		int64_t min_ns = longest_exec(run, step)->duration_ns / MIN_RUNNER_DIVISOR;
		DIFF_EACH_EXEC(exec, run, step)
			numbers[exec] = diff_run_exec(run, exec)->duration_ns >= min_ns ? i + 1 : 0;
	}
	for (uint32_t i = 0; i < forest->execs.count; i++) {
		uint32_t above = forest->attribution.above[i];
		if (above != FOREST_NONE && numbers[above])
			numbers[i] = numbers[above];
	}
	return numbers;
}

static void place_steps(const struct diff *diff, struct changed_runners *runners)
{
	AUTO_FREE uint32_t *old_numbers = number_execs(diff, diff->old, runners);
	AUTO_FREE uint32_t *new_numbers = number_execs(diff, diff->new, runners);
	runners->above = xcalloc(diff->steps.count, sizeof(*runners->above));
	for (size_t i = 0; i < diff->steps.count; i++) {
		const struct diff_row *row = &diff->steps.items[i];
		const struct diff_run *run = diff_row_run(diff, row);
		const struct exec *exec = row->is_cut_off ? NULL : longest_exec(run, diff_row_step(row));
		if (exec)
			runners->above[i] =
			    (run == diff->old ? old_numbers : new_numbers)[forest_index_of(run->forest, exec)];
	}
}

/*
 * strace does not show waits for a core. With twice the jobs, a step that is otherwise the same may take twice
 * as long just because it shares a core. A short step may vary by any factor.
 */
static bool may_be_crowding(const struct diff *diff, const struct diff_row *row, const struct diff_cause *jobs)
{
	int64_t old_ns = row->old.of[METRIC_SELF], new_ns = row->new.of[METRIC_SELF];
	if (diff_row_differs_beyond_time(row) ||
	    COMPARE(new_ns, old_ns) != COMPARE(jobs->new_value, jobs->old_value))
		return false;
	double max_factor =
	    (double)MAX(jobs->old_value, jobs->new_value) / (double)MIN(jobs->old_value, jobs->new_value);
	return MAX(old_ns, new_ns) < diff_longer_run_ns(diff) / MIN_RUNNER_DIVISOR ||
	       (double)MAX(old_ns, new_ns) <= CROWDING_SLACK * max_factor * (double)MIN(old_ns, new_ns);
}

static void measure_effect(struct changed_runner *runner, const struct runner_totals *sum)
{
	double old_cost = sum->old_path / fmax(sum->old_self, 1), new_cost = sum->new_path / fmax(sum->new_self, 1);
	double ns = sum->new_path - sum->old_path - sum->own_change * old_cost;
	bool has_effect = runner->cause.new_value < runner->cause.old_value
	                      ? ns > 0 && new_cost >= MIN_EFFECT_FACTOR * old_cost
	                      : ns < 0 && old_cost >= MIN_EFFECT_FACTOR * new_cost;
	if (has_effect && old_cost > 0) {
		runner->old_cost = old_cost;
		runner->cause.ns = statistics_round(ns);
	}
}

struct changed_runners diff_find_changed_runners(struct diff *diff)
{
	struct changed_runners runners = {0};
	VECTOR_EACH(row, &diff->steps)
		add_if_changed(diff, row, &runners);
	if (!runners.list.count)
		return runners;
	place_steps(diff, &runners);
	AUTO_FREE struct runner_totals *totals = xcalloc(runners.list.count + 1, sizeof(*totals));
	for (size_t i = 0; i < diff->steps.count; i++) {
		struct diff_row *row = &diff->steps.items[i];
		if (runners.above[i] && !causes_are_known(diff->new->forest) &&
		    may_be_crowding(diff, row, &runners.list.items[runners.above[i] - 1].cause))
			row->own_change_ns =
			    !diff_row_knows(row, METRIC_CPU) ? 0 : row->new.of[METRIC_CPU] - row->old.of[METRIC_CPU];
		struct runner_totals *sum = &totals[runners.above[i]];
		sum->old_path += (double)row->old.path_ns;
		sum->new_path += (double)row->new.path_ns;
		sum->old_self += (double)MAX(row->old.of[METRIC_SELF], 0);
		sum->new_self += (double)MAX(row->new.of[METRIC_SELF], 0);
		sum->own_change += (double)row->own_change_ns;
	}
	for (size_t i = 0; i < runners.list.count; i++) {
		measure_effect(&runners.list.items[i], &totals[i + 1]);
		/* A runner with no steps lies below another, whose limit it probably inherits. */
		if (totals[i + 1].old_self + totals[i + 1].new_self == 0)
			runners.list.items[i].cause.step_count = 0;
	}
	return runners;
}
