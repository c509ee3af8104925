/* What a user can do about each kind of finding. */
#include "report/finding_text.h"
#include "tree/shims.h"

/* A script such as gradlew replaces itself with another program, so the first exec names the tool. */
static const struct tool *tool_of_example(const struct forest *forest, const struct blame_finding *finding)
{
	uint32_t exec = finding->examples[0].exec;
	uint32_t first = forest->processes.items[forest->execs.items[exec].process].first_exec;
	return forest_tool(forest, forest_tool(forest, exec)->roles ? exec : first);
}

/* The log has a runner's arguments, but neither its environment nor its jobs' dependencies. */
static void add_for_jobs(const struct wording *wording, const struct blame_finding *finding)
{
	const struct job_options *jobs = &tool_of_example(wording->forest, finding)->jobs;
	AUTO_FREE char *option = xasprintf("%.2s$(nproc)", jobs->options);
	buffer_add_string(wording->out, "Give it ");
	wording->add_quoted(wording->out, slice_from_string(option));
	buffer_add_string(wording->out,
	                  finding->is_uncertain ? " if there are cores to spare, unless " : ", unless ");
	if (jobs->uses_jobserver)
		buffer_add_string(wording->out, "MAKEFLAGS has it already or ");
	buffer_add_string(wording->out, "each job needs the one before.");
}

static void add_for_daemon(const struct wording *wording, const struct blame_finding *finding)
{
	const char *profiler = tool_of_example(wording->forest, finding)->profiler;
	buffer_add_string(wording->out, "Record the daemon too, or ask it where its time went");
	if (profiler) {
		buffer_add_string(wording->out, ", as with ");
		wording->add_quoted(wording->out, slice_from_string(profiler));
	}
	buffer_add_char(wording->out, '.');
}

static void add_for_wrapper(const struct wording *wording, const struct blame_finding *finding)
{
	const struct forest *forest = wording->forest;
	uint32_t real = shims_real_program(forest, finding->examples[0].exec);
	if (real == FOREST_NONE) {
		buffer_add_string(wording->out, "Do what the wrapper sets up once, and run the real program directly.");
		return;
	}
	buffer_add_string(wording->out, "Run ");
	finding_text_add_name(wording, exec_path(forest->execs.items[real].exec));
	buffer_add_string(wording->out, " directly, or put its folder first in PATH.");
}

void finding_text_add_remedy(const struct wording *wording, const struct blame_finding *finding)
{
	static const char *const remedies[FINDING_KIND_COUNT] = {
	    [FINDING_LATE_START] = "List it first among the jobs, unless it needs their results; or split it.",
	    [FINDING_CONFIGURE] = "Give configure -C, and keep its config.cache from one run to the next.",
	    [FINDING_TINY_EXECS] =
	        "Give one command all the input, or use the script's own string and file operations.",
	    [FINDING_SLEEP] = "Wait for the event itself, or poll for it at short intervals.",
	    [FINDING_REPEAT] = "If its input does not change in between, run it once and keep the result.",
	    [FINDING_BEFORE_EXEC] =
	        "Unless the machine was overloaded, cut the parent's work there, such as closing descriptors.",
	    [FINDING_PROBE] = "Move the folders of these programs to the front of PATH, or shorten it.",
	    [FINDING_SERIAL] = "Run independent steps at the same time, or split the longest.",
	    [FINDING_SURVIVOR] = "Stop them before the end: whatever reads their output goes on waiting.",
	};
	if (finding->kind == FINDING_NO_JOBS)
		add_for_jobs(wording, finding);
	else if (finding->kind == FINDING_DAEMON)
		add_for_daemon(wording, finding);
	else if (finding->kind == FINDING_WRAPPER)
		add_for_wrapper(wording, finding);
	else
		buffer_add_string(wording->out, remedies[finding->kind]);
}
