/* What the critical path, the phases and the findings know about programs by their names. */
#pragma once
#include "tree/forest.h"

enum program_role {
	ROLE_RUNS_JOBS,           /* waits for every child, and joins none by pipes */
	ROLE_PARALLEL_BY_DEFAULT, /* a job runner that needs no -j */
	ROLE_TAKES_JOBS_IN_ORDER, /* one whose user decides which job comes first */
	ROLE_HAS_TARGETS,         /* one whose operands say what to build */
	ROLE_XARGS,               /* one with -P in place of -j */
	ROLE_TIMES_OUT,           /* waits for its one child, even if it then kills it */
	ROLE_CALLS_STEPS,         /* Debian's tools, which call the steps of a package build in turn */
	ROLE_SHELL,
	ROLE_LINKER,
	ROLE_SLEEP,
	ROLE_CLIENT,             /* hands its work to a daemon */
	ROLE_FILTER,             /* seldom is slower than what feeds it */
	ROLE_READS_INPUT,        /* works on its standard input whatever its arguments */
	ROLE_READS_FILES,        /* does so unless it is given a file */
	ROLE_READS_AFTER_SCRIPT, /* likewise, but its first operand is a script */
	ROLE_COUNT,
};

/** A bit for each role of the program with this base name. */
uint16_t program_roles_of(struct slice program);

/** `exec` may be FOREST_NONE. */
static inline bool exec_has_role(const struct forest *forest, uint32_t exec, enum program_role role)
{
	return exec != FOREST_NONE && forest->roles[forest->execs.items[exec].label] >> role & 1;
}
