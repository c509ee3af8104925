/* Findings of cores left idle: one job at a time, a long job that started late, one process alone. */
#include "../indexes.h"
#include "../lineage.h"
#include "../wait_rules.h"
#include "tally.h"
#include "tools/jobs.h"
#include "tree/parallelism.h"

/* Every run has short stretches with one process, so these findings need this part of it. */
#define LONG_DIVISOR 20
#define FULLY_BUSY_PERCENT 90

static bool has_one_core(const struct finding_search *search)
{
	return search->load.millicores != UNKNOWN && search->load.millicores <= 1000;
}

static struct span life_of(const struct forest *forest, uint32_t exec)
{
	return forest_process_span(forest, forest->execs.items[exec].process);
}

/* A runner's jobs are the processes that it started, each known by its first exec. */
static uint32_t job_from(const struct forest *forest, uint32_t exec)
{
	while (exec != FOREST_NONE && !forest_starts_process(forest, exec))
		exec = forest->execs.items[exec].next_sibling;
	return exec;
}

#define EACH_JOB(job, forest, runner)                                                                          \
	for (uint32_t job = job_from(forest, (forest)->execs.items[runner].first_child); (job) != FOREST_NONE;     \
	     (job) = job_from(forest, (forest)->execs.items[job].next_sibling))

static bool may_run_several(const struct forest *forest, uint32_t runner)
{
	struct job_limit limit;
	return job_limit_of(forest->execs.items[runner].exec, UNKNOWN, &limit) && limit.jobs != 1;
}

/* A job runner that no other runner started, with all the runners below it. */
struct runner_family {
	uint32_t runner, job_count; /* jobs that are not runners themselves */
	bool is_parallel;
	int64_t longest_job_ns, jobs_cpu_ns;
};

struct runner_families VECTOR_OF(struct runner_family);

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

static void add_runner(struct runner_family *family, const struct forest *forest, uint32_t runner,
                       const bool *leads_to_runner)
{
	family->is_parallel |= may_run_several(forest, runner);
	int64_t until_ns = 0;
	EACH_JOB(job, forest, runner)
	{
		struct span life = life_of(forest, job);
		family->is_parallel |= life.start_ns < until_ns;
		until_ns = life.end_ns;
		if (!leads_to_runner[forest->execs.items[job].process]) {
			family->job_count++;
			family->longest_job_ns = MAX(family->longest_job_ns, span_length(life));
		}
	}
}

static void find_families(const struct forest *forest, struct runner_families *families)
{
	AUTO_FREE bool *leads_to_runner = find_ancestors_of(forest, ROLE_RUNS_JOBS);
	AUTO_FREE uint32_t *family_of = indexes_create_unset(forest->execs.count);
	for (uint32_t i = 0; i < forest->execs.count; i++) {
		const struct forest_exec *node = &forest->execs.items[i];
		family_of[i] = node->parent == FOREST_NONE ? FOREST_NONE : family_of[node->parent];
		bool is_runner = node->first_child != FOREST_NONE && leads_to_runner[node->process] &&
		                 exec_has_role(forest, i, ROLE_RUNS_JOBS);
		if (family_of[i] < families->count) {
			int64_t *cpu_ns = &families->items[family_of[i]].jobs_cpu_ns;
			*cpu_ns = duration_add(*cpu_ns, MAX(node->exec->cpu_ns, 0));
		} else if (is_runner) {
			family_of[i] = (uint32_t)families->count;
			VECTOR_PUSH(families, {i});
		}
		if (is_runner)
			add_runner(&families->items[family_of[i]], forest, i, leads_to_runner);
	}
}

/* However many jobs run at once, they take as long as the longest, and as their CPU time on all the cores. */
static int64_t least_time_of(const struct runner_family *family, int64_t millicores)
{
	return MAX(family->longest_job_ns, millicores == UNKNOWN ? 0 : family->jobs_cpu_ns / millicores * 1000);
}

struct blame_finding find_no_jobs(const struct finding_search *search)
{
	const struct forest *forest = search->forest;
	struct runner_families families = {0};
	if (!has_one_core(search))
		find_families(forest, &families);
	struct tally tally = tally_begin(search, FINDING_NO_JOBS, families.count);
	int64_t gain_ns = 0;
	uint64_t job_count = 0;
	for (size_t i = 0; i < families.count; i++) {
		const struct runner_family *family = &families.items[i];
		int64_t least_ns = least_time_of(family, search->load.millicores);
		/* What the runner does before its first job and after its last stays as it is. */
		struct coverage jobs = {0};
		EACH_JOB(job, forest, family->runner)
		coverage_add(&jobs, life_of(forest, job));
		if (family->is_parallel || family->job_count < 2 || !search->path->passes[family->runner] ||
		    jobs.ns - least_ns < jobs.ns / 10)
			continue;
		struct span span = {life_of(forest, forest->execs.items[family->runner].first_child).start_ns,
		                    jobs.until_ns};
		gain_ns = duration_add(gain_ns, span_length(span) - least_ns);
		job_count += family->job_count;
		tally_count(&tally, i, family->runner);
		tally_add_span(&tally, i, span);
	}
	VECTOR_FREE(&families);
	struct blame_finding finding = tally_end(&tally);
	finding.max_gain_ns = MIN(gain_ns, finding.ns);
	finding.count = job_count;
	finding.is_uncertain = search->load.millicores == UNKNOWN;
	return finding;
}

/* How a job stood to the other jobs of its runner. */
struct job_timing {
	int64_t late_ns, alone_ns; /* from the first job's start to its own, and from the others' end to its own */
	bool joined_others;        /* another was running when it started, so it did not need the results of all */
	bool followed_several;     /* it started when several had only just ended */
};

static struct job_timing time_job(const struct forest *forest, uint32_t runner, uint32_t job)
{
	struct span life = life_of(forest, job);
	int64_t first_start_ns = life.start_ns, others_end_ns = life.start_ns, last_end_before_ns = 0;
	struct job_timing timing = {0};
	EACH_JOB(other, forest, runner)
	{
		struct span span = life_of(forest, other);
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
		struct span span = life_of(forest, other);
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

struct blame_finding find_late_start(const struct finding_search *search)
{
	const struct forest *forest = search->forest;
	struct blame_finding finding = {FINDING_LATE_START, .count = 1};
	int64_t long_ns = forest_elapsed_ns(forest) / LONG_DIVISOR;
	const uint32_t *above = forest->attribution.above;
	AUTO_FREE int64_t *path_ns = lineage_sum_path(forest, search->path);
	AUTO_FREE bool *links = find_ancestors_of(forest, ROLE_LINKER);
	/* At most LONG_DIVISOR jobs of one runner get as far as time_job(). */
	for (uint32_t job = 0; job < forest->execs.count && !has_one_core(search); job++) {
		const struct forest_exec *node = &forest->execs.items[job];
		if (path_ns[job] <= long_ns || !forest_starts_process(forest, job) ||
		    !exec_has_role(forest, node->parent, ROLE_TAKES_JOBS_IN_ORDER))
			continue;
		struct job_timing timing = time_job(forest, node->parent, job);
		int64_t gain_ns = MIN(timing.late_ns, span_length(life_of(forest, job)));
		bool had_no_slot = timing.joined_others || (timing.followed_several && !links[node->process]);
		if (!had_no_slot || MIN(timing.late_ns, timing.alone_ns) < long_ns || gain_ns <= finding.max_gain_ns)
			continue;
		finding.ns = timing.alone_ns;
		finding.max_gain_ns = gain_ns;
		finding.examples[0] = (struct finding_example){timing.alone_ns, job, 1};
		finding.example_count = 1;
	}
	if (finding.example_count) {
		search->kinds[finding.examples[0].exec] |= 1U << FINDING_LATE_START;
		finding.examples[0].exec = find_costliest_below(search, above, finding.examples[0].exec);
	}
	return finding;
}

static void add_if_alone(void *context, const struct parallelism_step *step)
{
	struct tally *tally = context;
	if (step->active != 1 || !step->segment || step->segment->pipeline == PATH_BETWEEN_ROOTS)
		return;
	uint32_t exec = step->segment->exec;
	if (exec == FOREST_NONE || step->segment->pipeline != PATH_NO_PIPELINE ||
	    tally->search->shim_of[exec] != FOREST_NONE) {
		coverage_add(&tally->coverage, step->span);
		return;
	}
	uint32_t label = tally->search->forest->execs.items[exec].label;
	if (!(tally->search->kinds[exec] >> FINDING_SERIAL & 1))
		tally_count(tally, label, exec);
	tally_add_span(tally, label, step->span);
}

struct blame_finding find_serial(const struct finding_search *search)
{
	const struct forest *forest = search->forest;
	struct tally tally = tally_begin(search, FINDING_SERIAL, forest->labels.count);
	/* One process can keep every core busy with its threads. */
	if (forest->processes.count > 1 && !has_one_core(search) &&
	    machine_load_percent(&search->load) < FULLY_BUSY_PERCENT)
		parallelism_sweep(forest, search->path, add_if_alone, &tally);
	struct blame_finding finding = tally_end(&tally);
	if (finding.ns < forest_elapsed_ns(forest) / LONG_DIVISOR)
		finding.ns = 0;
	finding.count = 0;
	finding.max_gain_ns = UNKNOWN;
	return finding;
}
