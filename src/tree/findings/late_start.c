/* Finds a long job that waited for a slot, and then ran alone at the end. */
#include "../guess/wait_rules.h"
#include "jobs_of.h"

/* The job must start late, and then run alone, for this part of the run. */
#define LONG_DIVISOR 20

/* By process, for the caller to free: whether it or any of its descendants ran a program in this role. */
static bool *find_ancestors_of(const struct forest *forest, enum tool_role role)
{
	bool *found = xcalloc(forest->processes.count, sizeof(*found));
	for (uint32_t i = 0; i < forest->execs.count; i++) {
		if (!exec_has_role(forest, i, role))
			continue;
		for (uint32_t at = forest->execs.items[i].process; at != FOREST_NONE && !found[at];
		     at = forest->processes.items[at].parent)
			found[at] = true;
	}
	return found;
}

/* When a job ran, relative to the other jobs of its runner. */
struct job_timing {
	int64_t late_ns, alone_ns; /* from the first job's start to its own, and from the others' end to its own */
	bool joined_others;        /* another was running when it started, so it did not need the results of all */
	bool followed_several;     /* it started when several had only just ended */
};

static struct job_timing time_job(const struct forest *forest, uint32_t runner, uint32_t job)
{
	struct span life = forest_life_of(forest, job);
	int64_t first_start_ns = life.start_ns, others_end_ns = life.start_ns, last_end_before_ns = 0;
	struct job_timing timing = {0};
	EACH_JOB(other, forest, runner)
	{
		struct span span = forest_life_of(forest, other);
		if (other == job || span.start_ns >= life.end_ns)
			continue;
		first_start_ns = MIN(first_start_ns, span.start_ns);
		others_end_ns = MAX(others_end_ns, span.end_ns);
		if (span.end_ns <= life.start_ns)
			last_end_before_ns = MAX(last_end_before_ns, span.end_ns);
	}
	size_t just_ended = 0;
	EACH_JOB(other, forest, runner)
	{
		struct span span = forest_life_of(forest, other);
		timing.joined_others |= span.start_ns < last_end_before_ns && span.end_ns > life.start_ns;
		just_ended +=
		    span.start_ns < last_end_before_ns - PROMPTLY_NS && span.end_ns >= last_end_before_ns - PROMPTLY_NS;
	}
	timing.followed_several = just_ended > 1;
	timing.late_ns = life.start_ns - first_start_ns;
	timing.alone_ns = life.end_ns - others_end_ns;
	return timing;
}

/* A job's own label is often only that of a shell. */
static uint32_t find_costliest_below(const struct finding_search *search, const uint32_t *above, uint32_t job)
{
	AUTO_FREE bool *is_below = xcalloc(search->forest->execs.count, sizeof(*is_below));
	uint32_t costliest = job;
	is_below[job] = true;
	for (uint32_t i = job + 1; i < search->forest->execs.count; i++) {
		is_below[i] = above[i] != FOREST_NONE && is_below[above[i]];
		if (is_below[i] && search->path->charged_ns[i] > search->path->charged_ns[costliest])
			costliest = i;
	}
	return costliest;
}

/* The order in a generated Makefile is not the user's to change. */
static bool can_be_reordered(const struct finding_search *search, uint32_t job)
{
	uint32_t runner = search->forest->execs.items[job].parent;
	return runner != FOREST_NONE && forest_tool(search->forest, runner)->jobs.reorder &&
	       !search->is_explained[job] &&
	       (search->is_users[job] || !exec_has_role(search->forest, runner, ROLE_READS_MAKEFILE));
}

void find_late_start(struct finding_search *search)
{
	const struct forest *forest = search->forest;
	struct blame_finding finding = {FINDING_LATE_START, .count = 1};
	int64_t long_ns = forest_elapsed_ns(forest) / LONG_DIVISOR;
	const uint32_t *above = forest->attribution.above;
	AUTO_FREE int64_t *path_ns = critical_path_sum_below(search->path, forest);
	AUTO_FREE bool *links = find_ancestors_of(forest, ROLE_LINKER);
	/* An inner runner fills the free slots with jobs of its own. */
	AUTO_FREE bool *runs_jobs = find_ancestors_of(forest, ROLE_RUNS_JOBS);
	/* At most LONG_DIVISOR jobs of one runner get as far as time_job(). */
	for (uint32_t job = 0; job < forest->execs.count && !has_one_core(search); job++) {
		const struct forest_exec *node = &forest->execs.items[job];
		if (path_ns[job] <= long_ns || !forest_starts_process(forest, job) || runs_jobs[node->process] ||
		    !can_be_reordered(search, job))
			continue;
		struct job_timing timing = time_job(forest, node->parent, job);
		bool had_no_slot = timing.joined_others || (timing.followed_several && !links[node->process]);
		if (!had_no_slot || MIN(timing.late_ns, timing.alone_ns) < long_ns)
			continue;
		int64_t gain_ns = gains_from_earlier_start(&search->gains, job);
		if (gain_ns <= finding.max_gain_ns)
			continue;
		finding.tool = forest_tool(forest, node->parent);
		finding.ns = timing.alone_ns;
		finding.max_gain_ns = gain_ns;
		finding.examples[0] = (struct finding_example){timing.alone_ns, job, 1, job};
		finding.example_count = 1;
	}
	if (finding.example_count) {
		findings_mark(search, &finding, finding.examples[0].exec);
		finding.examples[0].exec = find_costliest_below(search, above, finding.examples[0].exec);
	}
	findings_add(search, finding);
}
