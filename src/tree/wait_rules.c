#include "wait_rules.h"

static bool is_among(struct slice name, const char *const *names)
{
	for (; *names; names++)
		if (slice_is(name, *names))
			return true;
	return false;
}

uint32_t wait_rules_last_exec(const struct forest *forest, uint32_t process)
{
	uint32_t exec = forest->processes.items[process].first_exec;
	while (exec != FOREST_NONE && forest->execs.items[exec].successor != FOREST_NONE)
		exec = forest->execs.items[exec].successor;
	return exec;
}

bool wait_rules_program_is_among(const struct forest *forest, uint32_t exec, const char *const *programs)
{
	return exec != FOREST_NONE && is_among(forest_program(forest, forest->execs.items[exec].label), programs);
}

bool wait_rules_runs_jobs(const struct forest *forest, uint32_t exec)
{
	static const char *const runners[] = {"make",  "gmake", "bmake", "ninja", "samu",
	                                      "cargo", "ctest", "xargs", NULL};
	return wait_rules_program_is_among(forest, exec, runners);
}

bool wait_rules_was_stopped(const struct forest *forest, uint32_t process)
{
	return fate_is_stop(forest->processes.items[process].process->fate);
}
