/* What a user can do about each kind of finding. */
#include "report/finding_text.h"
#include "tree/shims.h"

static bool is_about(const struct wording *wording, const struct blame_finding *finding, const char *start)
{
	const struct forest *forest = wording->forest;
	const struct forest_exec *node = &forest->execs.items[finding->examples[0].exec];
	uint32_t first = forest->processes.items[node->process].first_exec;
	return slice_starts_with(forest_label(forest, node->label), start) ||
	       slice_starts_with(forest_label(forest, forest->execs.items[first].label), start);
}

/* The log has a runner's arguments, but neither its environment nor its jobs' dependencies. */
static void add_for_jobs(const struct wording *wording, const struct blame_finding *finding)
{
	bool is_make = is_about(wording, finding, "make") || is_about(wording, finding, "gmake");
	buffer_add_string(wording->out, "Give it ");
	wording->add_quoted(wording->out,
	                    is_about(wording, finding, "xargs") ? SLICE("-P$(nproc)") : SLICE("-j$(nproc)"));
	buffer_add_string(wording->out,
	                  finding->is_uncertain ? " if there are cores to spare, unless " : ", unless ");
	buffer_add_string(wording->out, is_make ? "MAKEFLAGS has it already or " : "");
	buffer_add_string(wording->out, "each job needs the one before.");
}

static void add_for_daemon(const struct wording *wording, const struct blame_finding *finding)
{
	static const struct {
		const char *client, *command;
	} commands[] = {
	    {"docker", "docker build --progress=plain"},
	    {"buildctl", "buildctl build --progress=plain"},
	    {"gradle", "gradle --profile"},
	    {"bazel", "bazel build --profile=FILE"},
	    {"sccache", "sccache --show-stats"},
	};
	buffer_add_string(wording->out, "Record the daemon too, or ask it where its time went");
	for (size_t i = 0; i < COUNT_OF(commands); i++) {
		if (is_about(wording, finding, commands[i].client)) {
			buffer_add_string(wording->out, ", as with ");
			wording->add_quoted(wording->out, slice_from_string(commands[i].command));
			break;
		}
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
