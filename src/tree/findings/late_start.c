/* Finds a long job that waited for a slot, and then ran alone at the end. */
#include "../wait_index.h"
#include "finders.h"

/* The job must start late, and then run alone, for this part of the run. */
#define LONG_DIVISOR 20

/* When a job ran, relative to the other jobs of its runner. */
struct job_timing {
	int64_t late_ns, alone_ns; /* from the first job's start to its own, and from the others' end to its own */
	bool joined_others;        /* another was running when it started, so it did not need the results of all */
	bool followed_several;     /* it started when several had only just ended */
};

static struct job_timing time_job(const struct job_graph *graph, const struct runner_job *job)
{
	const struct job_runner *runner = &graph->runners.items[job->runner];
	const struct runner_job *first = graph->jobs.items + runner->first_job, *end = first + runner->job_count;
	struct span life = job->span;
	int64_t others_end_ns = life.start_ns, last_end_before_ns = 0;
	struct job_timing timing = {0};
	for (const struct runner_job *other = first; other < end; other++) {
		struct span span = other->span;
		if (other == job || span.start_ns >= life.end_ns)
			continue;
		others_end_ns = MAX(others_end_ns, span.end_ns);
		if (span.end_ns <= life.start_ns)
			last_end_before_ns = MAX(last_end_before_ns, span.end_ns);
	}
	size_t just_ended = 0;
	for (const struct runner_job *other = first; other < end; other++) {
		struct span span = other->span;
		timing.joined_others |= span.start_ns < last_end_before_ns && span.end_ns > life.start_ns;
		just_ended +=
		    span.start_ns < last_end_before_ns - PROMPTLY_NS && span.end_ns >= last_end_before_ns - PROMPTLY_NS;
	}
	timing.followed_several = just_ended > 1;
	timing.late_ns = life.start_ns - runner->span.start_ns;
	timing.alone_ns = life.end_ns - others_end_ns;
	return timing;
}

/* A job's own label is often only that of a shell. */
static uint32_t find_costliest_exec(const struct finding_search *search, uint32_t job, bool *links)
{
	uint32_t costliest = search->jobs.jobs.items[job].exec;
	for (uint32_t i = costliest; i < search->forest->execs.count; i++) {
		if (search->jobs.job_of[search->forest->execs.items[i].process] != job)
			continue;
		*links |= exec_has_role(search->forest, i, ROLE_LINKER);
		if (search->path->charged_ns[i] > search->path->charged_ns[costliest])
			costliest = i;
	}
	return costliest;
}

/* The order in a generated Makefile is not the user's to change. */
static bool can_be_reordered(const struct finding_search *search, uint32_t job)
{
	uint32_t runner = search->forest->execs.items[job].parent;
	return forest_tool(search->forest, runner)->jobs.reorder && !search->is_explained[job] &&
	       (search->is_users[job] || !exec_has_role(search->forest, runner, ROLE_READS_MAKEFILE));
}

/* By job, for the caller to free. It is 0 for a job with a runner inside, which fills the free slots itself. */
static int64_t *sum_path_by_job(const struct finding_search *search)
{
	const struct job_graph *graph = &search->jobs;
	int64_t *path_ns = xcalloc(graph->jobs.count, sizeof(*path_ns));
	for (size_t i = 0; graph->jobs.count && i < search->path->segments.count; i++) {
		uint32_t exec = search->path->segments.items[i].exec;
		uint32_t job =
		    exec == FOREST_NONE ? FOREST_NONE : graph->job_of[search->forest->execs.items[exec].process];
		if (job != FOREST_NONE)
			path_ns[job] += span_length(critical_path_span(search->path, i));
	}
	VECTOR_EACH(runner, &graph->runners)
		if (runner->job != FOREST_NONE)
			path_ns[runner->job] = 0;
	return path_ns;
}

void find_late_start(struct finding_search *search)
{
	const struct forest *forest = search->forest;
	struct blame_finding finding = {FINDING_LATE_START, .count = 1, .example_count = 1};
	int64_t long_ns = forest_elapsed_ns(forest) / LONG_DIVISOR;
	AUTO_FREE int64_t *path_ns = sum_path_by_job(search);
	/* At most LONG_DIVISOR jobs get as far as time_job(). */
	for (uint32_t i = 0; i < search->jobs.jobs.count; i++) {
		const struct runner_job *job = &search->jobs.jobs.items[i];
		if (path_ns[i] <= long_ns || job->exec == FOREST_NONE || !can_be_reordered(search, job->exec))
			continue;
		bool links = false;
		uint32_t costliest = find_costliest_exec(search, i, &links);
		struct job_timing timing = time_job(&search->jobs, job);
		bool had_no_slot = timing.joined_others || (timing.followed_several && !links);
		if (!had_no_slot || MIN(timing.late_ns, timing.alone_ns) < long_ns)
			continue;
		int64_t gain_ns = gains_from_earlier_start(&search->gains, i);
		if (gain_ns <= finding.max_gain_ns)
			continue;
		finding.tool = forest_tool(forest, forest->execs.items[job->exec].parent);
		finding.ns = timing.alone_ns;
		finding.max_gain_ns = gain_ns;
		finding.examples[0] = (struct finding_example){timing.alone_ns, costliest, 1, job->exec};
	}
	if (finding.max_gain_ns)
		findings_mark(search, &finding, finding.examples[0].job);
	findings_add(search, finding);
}
