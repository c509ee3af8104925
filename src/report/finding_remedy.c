/*
 * What a user can do about a finding. A remedy is a template: `backticks` quote code, and a {name} stands for a
 * fact about the finding's first example. Facts in code are in text_of_fact(), and those outside it in
 * add_place().
 */
#include "finding_words.h"
#include "report/command_line.h"
#include "report/finding_text.h"
#include "tools/jobs.h"
#include "tools/tool_options.h"
#include "tree/shims.h"

struct remedy {
	const struct wording *wording;
	const struct blame_finding *finding;
	uint32_t exec; /* the first example; FOREST_NONE if there is none */
};

static const struct exec *exec_of(const struct remedy *remedy)
{
	return remedy->wording->forest->execs.items[remedy->exec].exec;
}

/* The nearest exec above that is not a shell's -c, or an earlier exec of the same process. */
static uint32_t starter_of(const struct forest *forest, uint32_t exec)
{
	uint32_t parent = forest->execs.items[exec].parent;
	return exec_is_inline_shell(forest, parent) ? forest->execs.items[parent].parent : parent;
}

static struct slice label_at(const struct forest *forest, uint32_t exec)
{
	return exec == FOREST_NONE ? SLICE("?") : forest_exec_label(forest, exec);
}

static struct slice target_of_job(const struct remedy *remedy)
{
	const struct forest *forest = remedy->wording->forest;
	struct slice target = exec_context(forest->execs.items[remedy->finding->examples[0].job].exec)->target;
	return target.length && tool_has_role(remedy->finding->tool, ROLE_HAS_TARGETS)
	           ? target
	           : label_at(forest, remedy->exec);
}

static struct slice last_word(struct slice text)
{
	const char *space = slice_find_last(text, " ");
	return space ? slice_between(space + 1, slice_end(text)) : SLICE("TOOL");
}

/* The file of the exec's longest wait for a lock. */
static struct slice locked_file(const struct remedy *remedy)
{
	struct forest_blocked_list windows = forest_blocked_of(remedy->wording->forest, remedy->exec);
	struct blocked_time longest = {.on = SLICE("a lock")};
	VECTOR_EACH(window, &windows)
		if (window->time.cause == CAUSE_LOCK && window->time.on.length && window->time.ns > longest.ns)
			longest = window->time;
	return longest.on;
}

static struct slice text_of_fact(const struct remedy *remedy, struct slice name)
{
	const struct forest *forest = remedy->wording->forest;
	const struct tool *tool = remedy->finding->tool;
	const struct forest_exec *node = &forest->execs.items[remedy->exec];
	if (slice_is(name, "label"))
		return forest_label(forest, node->label);
	if (slice_is(name, "program"))
		return forest_program(forest, node->label);
	if (slice_is(name, "subject"))
		return last_word(forest_label(forest, node->label));
	if (slice_is(name, "parent"))
		return label_at(forest, node->parent);
	if (slice_is(name, "job"))
		return target_of_job(remedy);
	if (slice_is(name, "other"))
		return label_at(forest, remedy->finding->examples[0].job);
	if (slice_is(name, "file"))
		return locked_file(remedy);
	if (slice_is(name, "real"))
		return exec_path(forest->execs.items[shims_real_program(forest, remedy->exec)].exec);
	if (slice_is(name, "manager"))
		return shims_manager(forest, remedy->exec);
	if (slice_is(name, "option"))
		return slice_until(slice_from_string(tool->jobs.options), " ");
	if (slice_is(name, "variable"))
		return slice_from_string(tool->jobs.variable);
	if (slice_is(name, "setting"))
		return slice_from_string(tool->jobs.setting);
	if (slice_is(name, "profiler"))
		return slice_from_string(tool->profiler);
	if (slice_is(name, "builtin"))
		return slice_from_string(forest_tool(forest, remedy->exec)->builtin);
	return name;
}

/*
 * Appends " at FILE:LINE", or nothing if that is not known. {at} is the example's site, {loop} its innermost
 * frame in any file, and {rule} the site of the finding's job.
 */
static void add_place(const struct remedy *remedy, struct slice name)
{
	const struct forest *forest = remedy->wording->forest;
	const struct script_frame *innermost = forest_innermost_frame(forest, remedy->exec);
	const struct script_frame *frame =
	    attribution_line(forest, slice_is(name, "rule") ? remedy->finding->examples[0].job : remedy->exec);
	if (slice_is(name, "loop") && innermost && innermost->line)
		frame = innermost;
	else if (!script_frame_is_maintained(frame))
		return;
	buffer_add_string(remedy->wording->out, frame->line ? " at " : " in ");
	finding_text_add_place(remedy->wording, remedy->exec, frame);
}

/* Appends a part of a template that is all inside or all outside backticks. Only places may stand outside. */
static void add_part(const struct remedy *remedy, struct slice part, bool is_code)
{
	AUTO_BUFFER struct buffer code = {0};
	while (part.length) {
		struct slice text = slice_until(part, "{"), name;
		buffer_add(is_code ? &code : remedy->wording->out, text);
		part = slice_drop(part, text.length + 1);
		if (!slice_split(&part, '}', &name))
			break;
		if (!is_code)
			add_place(remedy, name);
		else if (slice_is(name, "cores"))
			buffer_add_integer(&code, (int64_t)remedy->finding->count);
		else if (slice_is(name, "command"))
			command_line_add_fitted(&code, exec_of(remedy), FINDING_TEXT_COMMAND_WIDTH);
		else
			buffer_add(&code, name.length ? text_of_fact(remedy, name) : SLICE("{}"));
	}
	if (is_code)
		finding_text_add_name(remedy->wording, buffer_slice(&code));
}

static void add_template(const struct remedy *remedy, const char *template)
{
	bool is_code = false;
	for (struct slice rest = slice_from_string(template), part; slice_split(&rest, '`', &part);
	     is_code = !is_code)
		add_part(remedy, part, is_code);
}

/* As in `make clean all`, which relies on their order. */
static bool has_several_goals(const struct exec *exec)
{
	size_t goals = 0;
	struct option_reader reader = option_reader_begin(tool_of(exec), tool_command_of(exec).arguments);
	for (struct tool_argument argument; option_reader_next(&reader, &argument);)
		goals += !argument.name.length && !slice_find(argument.value, "=");
	return goals > 1 && tool_has_role(tool_of(exec), ROLE_HAS_TARGETS);
}

static void add_for_no_jobs(const struct remedy *remedy)
{
	const struct forest *forest = remedy->wording->forest;
	struct job_limit limit;
	job_limit_of(exec_of(remedy), UNKNOWN, &limit);
	uint32_t starter = starter_of(forest, remedy->exec);
	if (limit.source == JOB_SOURCE_ARGUMENT)
		add_template(remedy, "Change the limit of 1 that `{program}` is given{at} to `{option} $(nproc)`");
	else if (starter != FOREST_NONE && slice_is(label_at(forest, starter), "cmake --build"))
		add_template(remedy, "Give `cmake --build`{at} the option `--parallel $(nproc)`");
	else if (limit.source == JOB_SOURCE_VARIABLE || !remedy->finding->examples[0].is_users)
		add_template(remedy, "Set `{setting}` in the environment of the command{at}");
	else
		add_template(remedy, "Give `{program}`{at} the option `{option} $(nproc)`");
	if (!remedy->finding->tool->jobs.uses_jobserver && exec_has_role(forest, starter, ROLE_HAS_TARGETS))
		add_template(remedy, ", since `{program}` does not take the `-j` of the build");
	add_template(remedy, remedy->finding->is_uncertain ? ", if there are cores to spare." : ".");
	if (remedy->finding->examples[0].is_users && has_several_goals(exec_of(remedy)))
		add_template(remedy, " First give each goal a `{program}` of its own, or they will all run at once.");
	add_template(remedy, " Jobs that write the same files, or whose order is not declared, may then fail.");
	if (limit.source == JOB_SOURCE_UNKNOWN)
		add_template(remedy, " This log does not show whether `{variable}` allows more jobs already.");
}

static const char *choose_for_lost_jobserver(const struct remedy *remedy)
{
	const struct forest *forest = remedy->wording->forest;
	uint32_t starter = starter_of(forest, remedy->exec);
	if (exec_has_role(forest, starter, ROLE_READS_MAKEFILE))
		return "Write `$(MAKE)` in place of `{program}`{at}, or begin that line with `+`. The line then also "
		       "runs under `make -n`.";
	const struct script_frame *innermost = forest_innermost_frame(forest, remedy->exec);
	if (innermost && innermost->language == SCRIPT_PYTHON)
		return "Pass `close_fds=False` to the subprocess call{at}, and begin the recipe line that runs the "
		       "script with `+`, as for `$(MAKE)`. That line then also runs under `make -n`.";
	return "Begin the recipe line that leads to `{program}`{at} with `+`, as for `$(MAKE)`, and let no program "
	       "in between close its descriptors. That line then also runs under `make -n`.";
}

static const char *choose_for_loop(const struct remedy *remedy)
{
	const struct forest *forest = remedy->wording->forest;
	uint32_t parent = forest->execs.items[remedy->exec].parent;
	if (forest_tool(forest, parent)->batch)
		return forest_tool(forest, parent)->batch;
	const struct script_frame *innermost = forest_innermost_frame(forest, remedy->exec);
	bool is_in_shell =
	    innermost ? innermost->language == SCRIPT_SHELL : exec_has_role(forest, parent, ROLE_SHELL);
	if (is_in_shell && forest_tool(forest, remedy->exec)->builtin)
		return "Replace `{program}`{at} with the shell's own `{builtin}`, which starts no process. Check the "
		       "edge cases, such as empty text or a final slash.";
	return "Take `{label}`{at} out of its loop and run it once on all the input, or do that work in the "
	       "script's own language. One run has only one exit status.";
}

static const char *choose_for_shim(const struct remedy *remedy)
{
	bool is_managed =
	    tool_has_role(tool_find(shims_manager(remedy->wording->forest, remedy->exec)), ROLE_VERSION_MANAGER);
	if (is_managed && slice_find(text_of_fact(remedy, SLICE("real")), "/bin/"))
		return "Run `{real}` directly{at}, or put its folder first in `PATH`. It then no longer follows the "
		       "version that `{manager}` selects.";
	/* The shim led to a hook of the manager, and not yet to the program. */
	if (is_managed)
		return "Put the folder of the program that `{manager} which {program}` prints first in `PATH`. It then "
		       "no longer follows the version that `{manager}` selects.";
	return "Run `{real}` directly{at}, or put its folder first in `PATH`. If the shim sets variables or adds "
	       "options, set those yourself.";
}

static const char *choose_template(const struct remedy *remedy)
{
	const struct tool *tool = remedy->finding->tool;
	switch (remedy->finding->kind) {
	case FINDING_LOST_JOBSERVER:
		return choose_for_lost_jobserver(remedy);
	case FINDING_POOL:
		return tool->jobs.unpool;
	case FINDING_LATE_START:
		return tool->jobs.reorder;
	case FINDING_CONFIGURE:
	case FINDING_DEPENDENCIES:
		return tool->cache;
	case FINDING_TINY_EXECS:
		return choose_for_loop(remedy);
	case FINDING_WRAPPER:
		return choose_for_shim(remedy);
	case FINDING_SYNC:
		return tool->skip_sync;
	case FINDING_DAEMON:
		return tool->profiler ? "Record the daemon too, or ask it where its time went, as with `{profiler}`."
		                      : "Record the daemon too, or ask it where its time went.";
	default:
		return finding_words[remedy->finding->kind].remedy;
	}
}

void finding_text_add_remedy(const struct wording *wording, const struct blame_finding *finding)
{
	struct remedy remedy = {wording, finding, finding->example_count ? finding->examples[0].exec : FOREST_NONE};
	if (finding->kind == FINDING_NO_JOBS)
		add_for_no_jobs(&remedy);
	else
		add_template(&remedy, choose_template(&remedy));
	struct job_limit limit;
	if (finding->kind == FINDING_POOL && job_limit_of(exec_of(&remedy), UNKNOWN, &limit) && limit.jobs == 1)
		add_template(&remedy, " Then give `{program}`{at} the option `{option} $(nproc)`.");
}
