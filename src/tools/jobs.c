#include "tools/jobs.h"

#include "base/cursor.h"
#include "tools/tool_options.h"

/* No number, as in `make -j`, and 0, as in `xargs -P0`, both lift the limit. Returns 0 for any other text. */
static uint32_t parse_jobs(struct slice text)
{
	struct cursor cur = cursor_from_slice(text);
	int64_t jobs = 0;
	if (text.length && (!cursor_decimal(&cur, &jobs) || !cursor_at_end(&cur) || jobs < 0))
		return 0;
	return jobs && jobs < JOBS_UNLIMITED ? (uint32_t)jobs : JOBS_UNLIMITED;
}

static uint32_t default_jobs(const struct job_options *options, int64_t millicores)
{
	if (!options->is_parallel_by_default)
		return 1;
	if (millicores == UNKNOWN)
		return 0;
	/* ninja runs two jobs on one core, three on two, and otherwise two more than there are cores. */
	uint32_t cores = (uint32_t)((millicores + 999) / 1000);
	return cores + MIN(options->extra_jobs, cores > 2 ? 2U : 1U);
}

bool job_limit_of(const struct exec *exec, int64_t millicores, struct job_limit *limit)
{
	const struct tool *tool = tool_of(exec);
	if (!tool_has_role(tool, ROLE_RUNS_JOBS))
		return false;
	struct slice value;
	if (tool_find_option(tool, tool_command_of(exec).arguments, tool->jobs.options, &value))
		*limit = (struct job_limit){JOB_SOURCE_ARGUMENT, parse_jobs(value)};
	else
		*limit = (struct job_limit){tool->jobs.variable ? JOB_SOURCE_UNKNOWN : JOB_SOURCE_DEFAULT,
		                            default_jobs(&tool->jobs, millicores)};
	return true;
}
