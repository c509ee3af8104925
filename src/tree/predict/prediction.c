/* Answers one question about a run, and works out what every report of `predict` shows. */
#include "tree/prediction.h"

#include "estimator.h"

#define RECORD_IT "record it with `exectime record -- COMMAND`"

static struct error *check_recording(const struct summary *summary, const struct forest *forest,
                                     const struct question *question)
{
	if (!forest->execs.count || (forest->processes.count > 1 && !summary->has_forks))
		return error_format("the log does not show which program started which; " RECORD_IT);
	if (summary->cut_off || summary->log.cancelled_ns)
		return error_format("the run was cancelled or had not ended, so the rest of its work is not known; "
		                    "record a whole run");
	if (summary->log.has_all_calls)
		return error_format("strace stopped at every system call, which distorts each step's time; " RECORD_IT);
	if (question->millicores && !summary->log.from_recorder)
		return error_format("--cores needs the CPU time of each step, which strace does not log; " RECORD_IT);
	return NULL;
}

/* The text of `sh -c` quotes the commands that it runs, so a match on one of those is meant for that command.
 */
static bool apply_speedup(const struct forest *forest, struct speedup *speedup, float *factors)
{
	AUTO_FREE bool *has_match = xcalloc(forest->execs.count, sizeof(*has_match)); /* at or below the exec */
	bool is_found = false;
	for (uint32_t i = (uint32_t)forest->execs.count; i-- > 0;) {
		bool only_quotes = has_match[i] && exec_is_inline_shell(forest, i);
		if (!only_quotes && filter_accepts(&speedup->filter, forest->execs.items[i].exec)) {
			factors[i] = MIN(factors[i], speedup->factor);
			is_found = has_match[i] = true;
		}
		if (forest->attribution.above[i] != FOREST_NONE)
			has_match[forest->attribution.above[i]] |= has_match[i];
	}
	return is_found;
}

/* A step that several options match, itself or through an exec above it, takes the shortest of their times. */
static struct error *find_factors(const struct forest *forest, struct question *question, float *factors)
{
	for (size_t i = 0; i < forest->execs.count; i++)
		factors[i] = 1;
	VECTOR_EACH(speedup, &question->speedups) {
		bool has_match = apply_speedup(forest, speedup, factors);
		TRY(filter_check(&speedup->filter));
		if (!has_match)
			return error_format("--faster '%.*s' matches no exec; `exectime tree` lists their command lines",
			                    SLICE_ARGS(speedup->pattern));
	}
	for (size_t i = 0; i < forest->execs.count; i++)
		if (forest->attribution.above[i] != FOREST_NONE)
			factors[i] = MIN(factors[i], factors[forest->attribution.above[i]]);
	return NULL;
}

static struct scenario with_jobs_and_cores(struct scenario scenario, uint32_t jobs)
{
	scenario.jobs = jobs;
	scenario.millicores = jobs == JOBS_UNLIMITED ? UNKNOWN : jobs * INT64_C(1000);
	return scenario;
}

static uint32_t find_enough_jobs(const struct estimator *estimator, struct scenario asked,
                                 const struct curve_point *curve)
{
	double enough_ns = (double)curve[CURVE_POINTS - 1].elapsed.ns * 100 / (100 - ENOUGH_PERCENT);
	size_t point = 0;
	while ((double)curve[point].elapsed.ns > enough_ns)
		point++;
	uint32_t low = point ? curve[point - 1].jobs + 1 : 1;
	uint32_t high = (uint32_t)MIN(curve[point].jobs, estimator->plan.forest->processes.count + 1024);
	while (low < high) {
		uint32_t middle = low + (high - low) / 2;
		struct scenario scenario = with_jobs_and_cores(asked, middle);
		if ((double)simulation_run(estimator->simulation, &scenario) > enough_ns)
			low = middle + 1;
		else
			high = middle;
	}
	return low;
}

static void add_overview(const struct estimator *estimator, struct scenario asked,
                         struct prediction *prediction)
{
	for (size_t i = 0; i < CURVE_POINTS; i++) {
		struct scenario scenario = with_jobs_and_cores(asked, i + 1 == CURVE_POINTS ? JOBS_UNLIMITED : 1U << i);
		prediction->curve[i] = (struct curve_point){
		    scenario.jobs, estimator_estimate(estimator, &scenario, estimator_simulate(estimator, scenario))};
	}
	struct scenario unlimited = with_jobs_and_cores(asked, JOBS_UNLIMITED);
	chain_find(estimator, &unlimited, prediction);
	prediction->enough_jobs = find_enough_jobs(estimator, asked, prediction->curve);
}

struct error *prediction_init(struct prediction *prediction, const struct forest *forest,
                              const struct summary *summary, struct question *question)
{
	*prediction = (struct prediction){0};
	TRY(check_recording(summary, forest, question));
	AUTO_FREE float *factors = xcalloc(forest->execs.count, sizeof(*factors));
	TRY(find_factors(forest, question, factors));
	CLEANUP(job_graph_deinit) struct job_graph graph;
	job_graph_init(&graph, forest, summary->log.millicores);
	graph.inputs = question->wants_files ? &prediction->files : NULL;
	CLEANUP(estimator_deinit) struct estimator estimator;
	estimator_init(&estimator, &graph, summary, prediction);
	struct scenario asked = {ORDER_LIKELY,
	                         question->millicores ? question->millicores : summary->log.millicores,
	                         question->jobs, estimator.takes_jobs, factors};
	struct outcomes outcomes = estimator_simulate(&estimator, asked);
	if (outcomes.observed_ns == UNKNOWN)
		return error_format("the times in the log contradict each other; " RECORD_IT);
	if (question->jobs && prediction->runner == FOREST_NONE)
		return error_format(
		    "--jobs has nothing to change, since no make, ninja, ctest, xargs or cargo ran jobs; "
		    "ask with --cores or --faster");

	prediction->answer = estimator_estimate(&estimator, &asked, outcomes);
	if (question->wants_overview)
		add_overview(&estimator, asked, prediction);
	if (question->saving_count)
		savings_find(&estimator, asked, outcomes, question->saving_count, prediction);
	return NULL;
}

void prediction_deinit(struct prediction *prediction)
{
	VECTOR_FREE(&prediction->chain);
	VECTOR_FREE(&prediction->savings);
	VECTOR_FREE(&prediction->files);
}
