/* Finds job runners that ran one job at a time, and why they did. */
#include <math.h>

#include "tally.h"

/* More jobs must be able to save this part of their time. */
#define MIN_GAIN_DIVISOR 10
/* A chain is worth breaking if it has this many jobs of one program, each with this part of the run. */
#define MIN_CHAIN_JOBS 3
#define CHAIN_JOB_DIVISOR 10

/* The jobs of one runner, or of all those that share its slots. */
struct job_set {
	uint32_t runner;
	enum finding_kind kind;
	struct indexes execs; /* one for each job */
	int64_t total_ns;
};

struct job_sets VECTOR_OF(struct job_set);

/* How the runners of one pool used its slots. */
struct pool_use {
	struct job_set jobs; /* those that lead to no other runner of the pool */
	bool has_slots;      /* a runner in it, or a make directly below it, may run several jobs */
	bool overlaps, has_pooled_jobs;
};

static void add_job(struct job_set *set, const struct runner_job *job)
{
	VECTOR_PUSH(&set->execs, job->exec);
	set->total_ns = duration_add(set->total_ns, span_length(job->span));
}

static const struct tool *tool_of_set(const struct finding_search *search, const struct job_set *set)
{
	return forest_tool(search->forest, search->jobs.runners.items[set->runner].exec);
}

/* Takes over the set, and keeps it if it could be a finding. */
static void offer(const struct finding_search *search, struct job_set set, struct job_sets *candidates)
{
	uint32_t exec = search->jobs.runners.items[set.runner].exec;
	if (set.kind != FINDING_KIND_COUNT && set.execs.count > 1 && search->path->passes[exec] &&
	    !search->is_explained[exec])
		VECTOR_PUSH(candidates, set);
	else
		VECTOR_FREE(&set.execs);
}

/* Whether the build file keeps the job apart from others, in a way that the user can change. */
static bool is_pooled(const struct finding_search *search, uint32_t runner, uint32_t job)
{
	const struct forest *forest = search->forest;
	/* CMake writes a .NOTPARALLEL of its own, above the make that does the work. */
	if (!search->is_users[job] && exec_has_role(forest, runner, ROLE_READS_MAKEFILE))
		return false;
	const struct script_stack *script = exec_context(forest->execs.items[job].exec)->script;
	for (uint32_t i = 0; script && i < script->count; i++)
		if (script->frames[i].flags & SCRIPT_POOLED)
			return forest_tool(forest, runner)->jobs.unpool;
	return false;
}

static void add_jobs_of(const struct finding_search *search, uint32_t index, const bool *leads_to_member,
                        struct pool_use *use, struct job_sets *candidates)
{
	const struct job_runner *runner = &search->jobs.runners.items[index];
	struct job_set pooled = {index, FINDING_POOL};
	if (!use->has_slots && !exec_has_role(search->forest, runner->exec, ROLE_READS_MAKEFILE))
		pooled.kind = FINDING_KIND_COUNT;
	int64_t until_ns = 0, pooled_until_ns = 0;
	for (uint32_t i = runner->first_job; i < runner->first_job + runner->job_count; i++) {
		const struct runner_job *job = &search->jobs.jobs.items[i];
		if (job->exec == FOREST_NONE)
			continue;
		use->overlaps |= job->span.start_ns < until_ns;
		until_ns = job->span.end_ns;
		if (is_pooled(search, runner->exec, job->exec)) {
			pooled.kind = job->span.start_ns < pooled_until_ns ? FINDING_KIND_COUNT : pooled.kind;
			pooled_until_ns = job->span.end_ns;
			add_job(&pooled, job);
		}
		if (!leads_to_member[i])
			add_job(&use->jobs, job);
	}
	use->has_pooled_jobs |= pooled.execs.count > 1;
	offer(search, pooled, candidates);
}

/* Whether the set has several long jobs of one program. Short jobs do not count. */
static bool has_long_chain(const struct finding_search *search, const struct job_set *set)
{
	const struct forest *forest = search->forest;
	size_t count = 0;
	struct slice previous = SLICE("");
	VECTOR_EACH(exec, &set->execs) {
		const struct forest_exec *node = &forest->execs.items[*exec];
		if (span_length(search->jobs.jobs.items[search->jobs.job_of[node->process]].span) <
		    forest_elapsed_ns(forest) / CHAIN_JOB_DIVISOR)
			continue;
		count += !count || slice_equals(forest_program(forest, node->label), previous);
		previous = forest_program(forest, node->label);
	}
	return count >= MIN_CHAIN_JOBS;
}

/* FINDING_KIND_COUNT if there is no advice for the pool. */
static enum finding_kind choose_kind(const struct finding_search *search, const struct pool_use *use)
{
	const struct job_runner *runner = &search->jobs.runners.items[use->jobs.runner];
	const struct tool *tool = tool_of_set(search, &use->jobs);
	struct job_limit limit = runner->limit;
	if (use->overlaps || use->has_pooled_jobs)
		return FINDING_KIND_COUNT;
	if (limit.source == JOB_SOURCE_LOST_JOBSERVER)
		return FINDING_LOST_JOBSERVER;
	/* A tool that starts a runner may still let its user set the number of jobs. */
	if (!use->has_slots &&
	    (search->is_users[runner->exec] || (limit.source != JOB_SOURCE_ARGUMENT && tool->jobs.variable)))
		return FINDING_NO_JOBS;
	bool is_recorded =
	    exec_context(search->forest->execs.items[runner->exec].exec)->jobs.source != JOB_SOURCE_UNKNOWN;
	return limit.jobs > 1 && limit.source != JOB_SOURCE_JOBSERVER && tool_has_role(tool, ROLE_HAS_TARGETS) &&
	               is_recorded && has_long_chain(search, &use->jobs)
	           ? FINDING_JOB_CHAIN
	           : FINDING_KIND_COUNT;
}

static struct job_sets find_candidates(const struct finding_search *search)
{
	const struct job_graph *graph = &search->jobs;
	AUTO_FREE struct pool_use *uses = xcalloc(graph->pools.count, sizeof(*uses));
	AUTO_FREE bool *leads_to_member = xcalloc(graph->jobs.count, sizeof(*leads_to_member));
	VECTOR_EACH(runner, &graph->runners) {
		uses[runner->pool].has_slots |= runner->limit.jobs != 1;
		if (runner->job == FOREST_NONE)
			continue;
		const struct job_runner *outer = &graph->runners.items[graph->jobs.items[runner->job].runner];
		leads_to_member[runner->job] |= runner->pool == outer->pool;
		uses[outer->pool].has_slots |= runner->limit.jobs != 1 &&
		                               exec_has_role(search->forest, runner->exec, ROLE_READS_MAKEFILE) &&
		                               exec_has_role(search->forest, outer->exec, ROLE_READS_MAKEFILE);
	}
	struct job_sets candidates = {0};
	for (uint32_t i = 0; i < graph->runners.count; i++)
		add_jobs_of(search, i, leads_to_member, &uses[graph->runners.items[i].pool], &candidates);
	for (uint32_t i = 0; i < graph->pools.count; i++) {
		uses[i].jobs.runner = graph->pools.items[i].runner;
		uses[i].jobs.kind = choose_kind(search, &uses[i]);
		offer(search, uses[i].jobs, &candidates);
	}
	return candidates;
}

static bool has_same_remedy(const struct finding_search *search, const struct job_set *a,
                            const struct job_set *b)
{
	return a->kind == b->kind && tool_of_set(search, a) == tool_of_set(search, b);
}

/* One simulation applies a remedy to all the candidates that it is for, and shows which of them gain. This
 * empties those candidates. */
static void report_remedy(struct finding_search *search, const struct job_sets *candidates,
                          struct job_set first)
{
	const struct job_graph *graph = &search->jobs;
	AUTO_FREE bool *is_chosen = xcalloc(graph->pools.count, sizeof(*is_chosen));
	AUTO_FREE double *gains_ns = xcalloc(graph->runners.count, sizeof(*gains_ns));
	VECTOR_EACH(set, candidates)
		is_chosen[graph->runners.items[set->runner].pool] |= has_same_remedy(search, set, &first);
	/* A chain must first be broken, and the log cannot show what that would gain. */
	int64_t gain_ns =
	    first.kind == FINDING_JOB_CHAIN
	        ? UNKNOWN
	        : gains_from_more_jobs(&search->gains, is_chosen,
	                               first.kind == FINDING_POOL ? ORDER_FILES : ORDER_LIKELY, gains_ns);
	struct tally *tally = tally_for(search, first.kind, tool_of_set(search, &first));
	tally->finding.is_uncertain = search->findings.load.millicores == UNKNOWN;
	VECTOR_EACH(set, candidates) {
		if (!has_same_remedy(search, set, &first))
			continue;
		const struct job_runner *runner = &graph->runners.items[set->runner];
		if (gain_ns == UNKNOWN || gains_ns[set->runner] > (double)set->total_ns / MIN_GAIN_DIVISOR) {
			tally_count_parts(tally, runner->exec, runner->exec, &set->execs);
			tally_add_span(tally, runner->exec, runner->span);
			tally_note_job(tally, runner->exec, set->execs.items[set->execs.count - 1]);
			tally->gain_ns = MIN(duration_add(tally->gain_ns, llround(gains_ns[set->runner])), gain_ns);
		}
		VECTOR_FREE(&set->execs);
	}
}

void find_serial_jobs(struct finding_search *search)
{
	struct job_sets candidates = find_candidates(search);
	VECTOR_EACH(set, &candidates)
		if (set->execs.count)
			report_remedy(search, &candidates, *set);
	VECTOR_FREE(&candidates);
}
