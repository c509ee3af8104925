/* Finds time on the way to a program's start: in shims and launchers, in rc files, and before the exec. */
#include "../indexes.h"
#include "tally.h"
#include "tools/command.h"
#include "tools/paths.h"
#include "tools/tool_options.h"
#include "tree/shims.h"

/* A fork takes well under a millisecond to reach its exec, and a few on a busy machine. */
#define SLOW_LAUNCH_NS (10 * NS_PER_MS)
#define VERY_SLOW_LAUNCH_NS (100 * NS_PER_MS)
#define MIN_SLOW_LAUNCHES 2

static bool is_under_startup_file(const struct exec *exec)
{
	const struct script_stack *script = exec_context(exec)->script;
	for (uint32_t i = 0; script && i < script->count; i++)
		if (path_is_shell_startup_file(script->frames[i].file))
			return true;
	return false;
}

void find_shell_init(struct finding_search *search)
{
	const struct forest *forest = search->forest;
	for (uint32_t i = 0; i < forest->execs.count; i++) {
		const struct exec *exec = forest->execs.items[i].exec;
		if (!search->is_users[i] || !forest_starts_process(forest, i) || !is_under_startup_file(exec) ||
		    !tool_asks_for_shell_code(tool_command_of(exec).arguments))
			continue;
		tally_add_exec(tally_for(search, FINDING_SHELL_INIT, NULL), i, forest_life_of(forest, i));
		for (uint32_t hop = i; hop != FOREST_NONE; hop = forest->execs.items[hop].successor)
			search->is_explained[hop] = true;
	}
	finders_explain_descendants(search);
}

static void add_shim(struct finding_search *search, uint32_t shim)
{
	const struct forest *forest = search->forest;
	uint32_t real = shims_real_program(forest, shim);
	if (path_needs_its_wrapper(exec_path(forest->execs.items[real].exec)) ||
	    (!search->is_users[shim] && !shims_manager(forest, shim).length))
		return;
	tally_add_exec(
	    tally_for(search, FINDING_WRAPPER, NULL), shim,
	    (struct span){forest_exec_span(forest, shim).start_ns, forest_exec_span(forest, real).start_ns});
}

/* Whether a script that the same tool runs, and no other program, started the exec. */
static bool is_nested_script(const struct forest *forest, uint32_t exec)
{
	const uint32_t *above = forest->attribution.above;
	uint32_t shell = above[exec_env_script(forest->execs.items[exec].exec) ? above[exec] : exec];
	return exec_has_role(forest, shell, ROLE_SHELL) && exec_has_role(forest, above[shell], ROLE_RUNS_SCRIPTS);
}

static struct tally *choose_launcher(struct finding_search *search, uint32_t exec)
{
	const struct forest *forest = search->forest;
	const struct forest_exec *node = &forest->execs.items[exec];
	if (!exec_has_role(forest, exec, ROLE_LAUNCHER | ROLE_RUNS_SCRIPTS) || node->first_child == FOREST_NONE ||
	    search->is_explained[exec] || path_is_installed(exec_context(node->exec)->cwd))
		return NULL;
	const struct tool *tool = forest_tool(forest, exec);
	struct slice subcommand = slice_until(forest_subject(forest, exec), " ");
	if (tool_has_role(tool, ROLE_LAUNCHER) || slice_is_in_list(subcommand, tool->launching))
		return tally_for(search, FINDING_LAUNCHER, NULL);
	bool runs_script = slice_is_in_list(subcommand, tool->scripting);
	return runs_script && forest->attribution.above[exec] != FOREST_NONE && is_nested_script(forest, exec)
	           ? tally_for(search, FINDING_NESTED_SCRIPTS, NULL)
	           : NULL;
}

void find_launchers(struct finding_search *search)
{
	const uint32_t *shim_of = search->forest->attribution.shim;
	for (uint32_t i = 0; i < search->forest->execs.count; i++) {
		if (shim_of[i] == i && !search->is_explained[i])
			add_shim(search, i);
		search->is_explained[i] |= shim_of[i] != FOREST_NONE;
	}
	tally_path(search, choose_launcher);
}

/* From a process's fork to its first exec, less the search of PATH. Empty for a subshell that ran commands
 * first. */
static struct span launch_of_process(const struct forest *forest, uint32_t process)
{
	const struct forest_process *node = &forest->processes.items[process];
	int64_t fork_ns = forest_process_span(forest, process).start_ns;
	int64_t exec_ns = forest_exec_span(forest, node->first_exec).start_ns;
	if (finders_forked_before_exec(forest, process))
		return (struct span){0};
	return (struct span){
	    fork_ns,
	    MAX(fork_ns, exec_ns - MAX(exec_extras(forest->execs.items[node->first_exec].exec)->probing_ns, 0))};
}

/* A busy machine delays a launch here and there, while a cause in the parent delays most of its launches. */
void find_before_exec(struct finding_search *search)
{
	const struct forest *forest = search->forest;
	/* Where processes wait that long for a core, a slow launch says nothing about its parent. */
	if (search->findings.load.core_wait_ns > search->findings.load.known_cpu_ns / 2)
		return;
	AUTO_FREE int32_t *slow_less_quick = xcalloc(forest->execs.count, sizeof(*slow_less_quick)); /* by parent */
	struct indexes slow = {0};
	for (uint32_t i = 0; i < forest->processes.count; i++) {
		uint32_t exec = forest->processes.items[i].first_exec;
		if (exec == FOREST_NONE || forest->execs.items[exec].parent == FOREST_NONE)
			continue;
		/* make and ninja do no work of their own there, so their launches only waited for a core or a tracer.
		 */
		if (exec_has_role(forest, forest->execs.items[exec].parent, ROLE_HAS_TARGETS))
			continue;
		bool is_slow = span_length(launch_of_process(forest, i)) >= SLOW_LAUNCH_NS;
		slow_less_quick[forest->execs.items[exec].parent] += is_slow ? 1 : -1;
		if (is_slow)
			VECTOR_PUSH(&slow, i);
	}
	VECTOR_EACH(process, &slow) {
		struct span span = launch_of_process(forest, *process);
		uint32_t exec = forest->processes.items[*process].first_exec;
		const struct forest_exec *node = &forest->execs.items[exec];
		if (slow_less_quick[node->parent] < MIN_SLOW_LAUNCHES && span_length(span) < VERY_SLOW_LAUNCH_NS)
			continue;
		tally_add_exec(tally_for(search, FINDING_BEFORE_EXEC, NULL), exec, span);
	}
	VECTOR_FREE(&slow);
}

void find_probes(struct finding_search *search)
{
	const struct forest *forest = search->forest;
	struct blame_finding finding = {FINDING_PROBE};
	for (uint32_t i = 0; search->summary->failed_exec_count && i < forest->execs.count; i++) {
		const struct exec *exec = forest->execs.items[i].exec;
		if (!exec->probe_count || exec->start_ns <= forest->start_ns)
			continue;
		finding.count += exec->probe_count;
		finding.ns = duration_add(finding.ns, MAX(exec_extras(exec)->probing_ns, 0));
		findings_mark(search, &finding, i);
	}
	finding.max_gain_ns = MIN(finding.ns, forest_elapsed_ns(forest));
	findings_add(search, finding);
}
