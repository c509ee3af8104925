#include "tools/jobs.h"

#include "base/buffer.h"
#include "base/cursor.h"
#include "tools/tool_options.h"

/* No number, as in `make -j`, and 0, as in `xargs -P0`, both lift the limit. Returns 0 for any other text. */
static uint32_t parse_jobs(struct slice text)
{
	struct cursor cur = cursor_from_slice(text);
	int64_t jobs = 0;
	if (text.length && (!cursor_decimal(&cur, &jobs) || !cursor_at_end(&cur)))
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
	*limit = tool->jobs.variable ? exec_context(exec)->jobs : (struct job_limit){JOB_SOURCE_DEFAULT};
	if (tool_find_option(tool, tool_command_of(exec).arguments, tool->jobs.options, &value))
		*limit = (struct job_limit){JOB_SOURCE_ARGUMENT, parse_jobs(value)};
	else if (limit->source == JOB_SOURCE_UNKNOWN || limit->source == JOB_SOURCE_DEFAULT)
		limit->jobs = default_jobs(&tool->jobs, millicores);
	return true;
}

uint32_t jobs_in_variable(const struct tool *tool, struct slice value)
{
	value = slice_trim(value);
	if (!value.length || is_digit(value.data[0]))
		return value.length ? parse_jobs(value) : 0;
	/* The first word of MAKEFLAGS is a cluster of options without its dash. */
	AUTO_BUFFER struct buffer arguments = {0};
	if (value.data[0] != '-' && !slice_find(slice_until(value, " "), "="))
		buffer_add_char(&arguments, '-');
	for (struct slice word; slice_split(&value, ' ', &word);) {
		buffer_add(&arguments, word);
		buffer_add_char(&arguments, '\0');
	}
	return tool_find_option(tool, buffer_slice(&arguments), tool->jobs.options, &value) ? parse_jobs(value) : 0;
}

struct slice jobserver_in_makeflags(struct slice flags)
{
	struct slice address = SLICE("");
	for (struct slice word; slice_split(&flags, ' ', &word) && !slice_is(word, "--");)
		if (slice_starts_with(word, "--jobserver-auth=") || slice_starts_with(word, "--jobserver-fds="))
			address = slice_drop(word, slice_until(word, "=").length + 1);
	return address;
}
