/* Finds job runners that ran one job at a time, and why they did. */
#include "../indexes.h"
#include "jobs_of.h"
#include "tally.h"
#include "tools/jobs.h"

/* More jobs must be able to save this part of their time. */
#define MIN_GAIN_DIVISOR 10
/* A chain is worth breaking if it has this many jobs of one program, each with this part of the run. */
#define MIN_CHAIN_JOBS 3
#define CHAIN_JOB_DIVISOR 10

/* Jobs in order of start. The commands of one recipe count as one job. */
struct job_set {
	struct indexes firsts; /* the first command of each */
	uint32_t last;
	int64_t total_ns;
};

/* A job runner, together with the makes below it that share its slots. */
struct family {
	uint32_t runner;
	struct job_limit limit;
	bool has_slots; /* some runner in it may run several jobs */
	bool overlaps, has_pool;
	struct job_set jobs; /* those that lead to no other runner of the family */
	uint32_t long_jobs, last_long_job;
};

struct family_search {
	struct finding_search *search;
	VECTOR(struct family) families;
	uint32_t *family_of;   /* by exec: that of the nearest runner at or above it */
	bool *leads_to_member; /* by exec: a make that joined a family lies at or below it */
};

static bool is_runner(const struct finding_search *search, uint32_t exec)
{
	return exec_has_role(search->forest, exec, ROLE_RUNS_JOBS) && !search->is_explained[exec] &&
	       search->forest->execs.items[exec].first_child != FOREST_NONE;
}

static bool shares_slots(const struct family *family, struct job_limit limit)
{
	return limit.source != JOB_SOURCE_ARGUMENT && limit.source != JOB_SOURCE_LOST_JOBSERVER &&
	       (limit.source != JOB_SOURCE_DEFAULT || !family->has_slots);
}

static void place_runner(struct family_search *work, uint32_t runner)
{
	const struct forest *forest = work->search->forest;
	struct job_limit limit;
	job_limit_of(forest->execs.items[runner].exec, work->search->findings.load.millicores, &limit);
	if (work->family_of[runner] < work->families.count) {
		struct family *outer = &work->families.items[work->family_of[runner]];
		bool is_nested = exec_has_role(forest, runner, ROLE_READS_MAKEFILE) &&
		                 exec_has_role(forest, outer->runner, ROLE_READS_MAKEFILE);
		work->leads_to_member[runner] = is_nested && shares_slots(outer, limit);
		outer->has_slots |= is_nested && limit.jobs != 1;
		if (work->leads_to_member[runner])
			return;
	}
	work->family_of[runner] = (uint32_t)work->families.count;
	VECTOR_PUSH(&work->families, {runner, limit, limit.jobs != 1});
}

static void find_families(struct family_search *work)
{
	const struct forest *forest = work->search->forest;
	const uint32_t *above = forest->attribution.above;
	for (uint32_t i = 0; i < forest->execs.count; i++) {
		work->family_of[i] = above[i] == FOREST_NONE ? FOREST_NONE : work->family_of[above[i]];
		if (is_runner(work->search, i))
			place_runner(work, i);
	}
	for (uint32_t i = (uint32_t)forest->execs.count; i-- > 0;) {
		if (above[i] == FOREST_NONE)
			continue;
		work->leads_to_member[above[i]] |=
		    work->leads_to_member[i] && work->family_of[i] == work->family_of[above[i]];
	}
}

static bool is_same_recipe(const struct forest *forest, uint32_t a, uint32_t b)
{
	const struct script_frame *first = forest_innermost_frame(forest, a),
	                          *second = forest_innermost_frame(forest, b);
	return first && second && first->language == SCRIPT_MAKE &&
	       slice_equals(first->function, second->function) &&
	       forest->execs.items[a].parent == forest->execs.items[b].parent;
}

/* Returns whether it begins a job, and does not just continue a recipe. */
static bool add_job(struct job_set *set, const struct family_search *work, uint32_t job)
{
	const struct forest *forest = work->search->forest;
	bool is_new = !set->firsts.count || !is_same_recipe(forest, set->last, job);
	int64_t ns = span_length(forest_life_of(forest, job));
	if (is_new)
		VECTOR_PUSH(&set->firsts, job);
	set->last = job;
	set->total_ns = duration_add(set->total_ns, ns);
	return is_new;
}

static void report(struct finding_search *search, enum finding_kind kind, uint32_t runner,
                   const struct job_set *jobs)
{
	const struct forest *forest = search->forest;
	if (jobs->firsts.count < 2 || !search->path->passes[runner])
		return;
	/* A chain must first be broken, and the log cannot show what that would gain. */
	int64_t gain_ns = kind == FINDING_JOB_CHAIN
	                      ? UNKNOWN
	                      : gains_from_more_jobs(&search->gains, runner, kind == FINDING_POOL);
	if (gain_ns != UNKNOWN && gain_ns <= jobs->total_ns / MIN_GAIN_DIVISOR)
		return;
	struct span span = {.start_ns = forest_life_of(forest, forest->execs.items[runner].first_child).start_ns};
	EACH_JOB(job, forest, runner)
	{
		span.end_ns = MAX(span.end_ns, forest_life_of(forest, job).end_ns);
	}
	struct tally *tally = tally_for(search, kind, forest_tool(forest, runner));
	tally_count_parts(tally, runner, runner, &jobs->firsts);
	tally_add_span(tally, runner, span);
	tally_note_job(tally, runner, jobs->last);
	tally->finding.is_uncertain = search->findings.load.millicores == UNKNOWN;
	tally->gain_ns = duration_add_known(tally->gain_ns, gain_ns);
}

static void count_long_job(struct family *family, const struct forest *forest, uint32_t job)
{
	if (span_length(forest_life_of(forest, job)) < forest_elapsed_ns(forest) / CHAIN_JOB_DIVISOR)
		return;
	const struct forest_exec *execs = forest->execs.items;
	bool is_similar =
	    family->long_jobs && slice_equals(forest_program(forest, execs[job].label),
	                                      forest_program(forest, execs[family->last_long_job].label));
	family->long_jobs = is_similar ? family->long_jobs + 1 : MAX(family->long_jobs, 1);
	family->last_long_job = job;
}

static bool is_pooled(const struct forest *forest, uint32_t job)
{
	const struct script_stack *script = exec_context(forest->execs.items[job].exec)->script;
	for (uint32_t i = 0; script && i < script->count; i++)
		if (script->frames[i].flags & SCRIPT_POOLED)
			return forest_tool(forest, forest->execs.items[job].parent)->jobs.unpool;
	return false;
}

static void add_jobs_of(struct family_search *work, uint32_t runner)
{
	const struct forest *forest = work->search->forest;
	struct family *family = &work->families.items[work->family_of[runner]];
	bool is_make = exec_has_role(forest, runner, ROLE_READS_MAKEFILE);
	struct job_set pooled = {0};
	bool pool_overlaps = false;
	int64_t until_ns = 0;
	EACH_JOB(job, forest, runner)
	{
		struct span life = forest_life_of(forest, job);
		family->overlaps |= life.start_ns < until_ns;
		until_ns = life.end_ns;
		/* CMake writes a .NOTPARALLEL of its own, above the make that does the work. */
		if (is_pooled(forest, job) && (!is_make || work->search->is_users[job])) {
			pool_overlaps |= pooled.firsts.count && life.start_ns < forest_life_of(forest, pooled.last).end_ns;
			add_job(&pooled, work, job);
		}
		if (!work->leads_to_member[job] && add_job(&family->jobs, work, job))
			count_long_job(family, forest, job);
	}
	family->has_pool |= pooled.firsts.count > 1;
	if (!pool_overlaps && (family->has_slots || is_make))
		report(work->search, FINDING_POOL, runner, &pooled);
	VECTOR_FREE(&pooled.firsts);
}

/* A tool that starts a runner may still let its user set the number of jobs. */
static bool can_be_given_jobs(const struct finding_search *search, const struct family *family)
{
	const struct forest *forest = search->forest;
	return search->is_users[family->runner] ||
	       (family->limit.source != JOB_SOURCE_ARGUMENT && forest_tool(forest, family->runner)->jobs.variable);
}

static void report_family(struct finding_search *search, const struct family *family)
{
	const struct exec *runner = search->forest->execs.items[family->runner].exec;
	if (family->overlaps || family->has_pool)
		return;
	if (family->limit.source == JOB_SOURCE_LOST_JOBSERVER)
		report(search, FINDING_LOST_JOBSERVER, family->runner, &family->jobs);
	else if (!family->has_slots && can_be_given_jobs(search, family))
		report(search, FINDING_NO_JOBS, family->runner, &family->jobs);
	else if (family->limit.jobs > 1 && family->limit.source != JOB_SOURCE_JOBSERVER &&
	         family->long_jobs >= MIN_CHAIN_JOBS &&
	         exec_has_role(search->forest, family->runner, ROLE_HAS_TARGETS) &&
	         exec_context(runner)->jobs.source != JOB_SOURCE_UNKNOWN)
		report(search, FINDING_JOB_CHAIN, family->runner, &family->jobs);
}

void find_serial_jobs(struct finding_search *search)
{
	if (has_one_core(search))
		return;
	size_t count = search->forest->execs.count;
	AUTO_FREE uint32_t *family_of = indexes_create_unset(count);
	AUTO_FREE bool *leads_to_member = xcalloc(count, sizeof(*leads_to_member));
	struct family_search work = {search, {0}, family_of, leads_to_member};
	find_families(&work);
	for (uint32_t i = 0; i < count; i++)
		if (family_of[i] < work.families.count && is_runner(search, i))
			add_jobs_of(&work, i);
	VECTOR_EACH(family, &work.families) {
		report_family(search, family);
		VECTOR_FREE(&family->jobs.firsts);
	}
	VECTOR_FREE(&work.families);
}
