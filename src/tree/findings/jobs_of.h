/* Walks over the jobs of a job runner: the processes that it started, each known by its first exec. */
#pragma once
#include "finders.h"

static inline uint32_t job_from(const struct forest *forest, uint32_t exec)
{
	while (exec != FOREST_NONE &&
	       (!forest_starts_process(forest, exec) || forest_is_shell_function(forest, exec)))
		exec = forest->execs.items[exec].next_sibling;
	return exec;
}

#define EACH_JOB(job, forest, runner)                                                                          \
	for (uint32_t job = job_from(forest, (forest)->execs.items[runner].first_child); (job) != FOREST_NONE;     \
	     (job) = job_from(forest, (forest)->execs.items[job].next_sibling))

/** With one core, no order or number of jobs gains anything. */
static inline bool has_one_core(const struct finding_search *search)
{
	return search->findings.load.millicores != UNKNOWN && search->findings.load.millicores <= 1000;
}
