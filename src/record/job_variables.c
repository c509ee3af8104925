#include "job_variables.h"

#include <inttypes.h>
#include <sys/stat.h>

#include "base/cursor.h"
#include "proc.h"
#include "tools/jobs.h"

/* The address is "fifo:PATH", which needs no descriptor, or "READ,WRITE". */
static bool can_reach(pid_t pid, struct slice jobserver)
{
	if (slice_starts_with(jobserver, "fifo:"))
		return true;
	struct cursor cur = cursor_from_slice(jobserver);
	int64_t descriptor;
	struct stat status;
	return cursor_decimal(&cur, &descriptor) && descriptor <= INT32_MAX &&
	       stat(proc_descriptor_path(pid, "fd", (int)descriptor).text, &status) == 0 &&
	       S_ISFIFO(status.st_mode);
}

void job_variables_add_line(struct buffer *lines, pid_t pid, struct slice path)
{
	const struct tool *tool = tool_find(slice_basename(path));
	AUTO_BUFFER struct buffer environment = {0};
	if (!tool_has_role(tool, ROLE_RUNS_JOBS) || !proc_read(pid, "environ", &environment))
		return;
	struct slice flags = proc_environment_value(buffer_slice(&environment), "MAKEFLAGS");
	struct slice jobserver = tool->jobs.uses_jobserver ? jobserver_in_makeflags(flags) : SLICE("");
	uint32_t jobs =
	    jobs_in_variable(tool, proc_environment_value(buffer_slice(&environment), tool->jobs.variable));
	struct job_limit limit = {jobs ? JOB_SOURCE_VARIABLE : JOB_SOURCE_DEFAULT, jobs};
	if (jobserver.length && can_reach(pid, jobserver))
		limit = (struct job_limit){JOB_SOURCE_JOBSERVER, jobs_in_variable(tool_find(SLICE("make")), flags)};
	else if (jobserver.length && !tool->jobs.is_parallel_by_default)
		limit = (struct job_limit){JOB_SOURCE_LOST_JOBSERVER, 1};

	buffer_addf(lines, " * exectime jobs pid=%d source=%s", (int)pid, job_source_name(limit.source));
	if (limit.jobs)
		buffer_addf(lines, " limit=%" PRIu32, limit.jobs);
	buffer_add_char(lines, '\n');
}
