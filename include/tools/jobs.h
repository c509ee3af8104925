/* Job runners, such as make, ninja, ctest, xargs and cargo, and how many jobs each may run at once. */
#pragma once
#include "event/job_limit.h"
#include "tools/command.h"

/**
 * Returns whether the exec is a job runner. If so, `limit` comes from its arguments, or else from its recorded
 * environment, or else from the tool's default on a machine of `millicores`, which may be UNKNOWN.
 * With JOB_SOURCE_UNKNOWN, `jobs` is that default. With JOB_SOURCE_JOBSERVER, it is the size of the shared
 * pool.
 */
bool job_limit_of(const struct exec *exec, int64_t millicores, struct job_limit *limit);

/** The limit that a value of the tool's variable sets, as a number or among options; 0 if it sets none. */
uint32_t jobs_in_variable(const struct tool *tool, struct slice value);
/** The address of the jobserver that a value of MAKEFLAGS names; empty if it names none. */
struct slice jobserver_in_makeflags(struct slice flags);
