/* Findings of time in which no work was done: sleeps, waits for daemons, and the way to a program's start. */
#include "../indexes.h"
#include "../wait_rules.h"
#include "tally.h"
#include "tools/command.h"
#include "tools/tool_options.h"
#include "tree/shims.h"

/* A fork takes well under a millisecond to reach its exec, and a few on a busy machine. */
#define SLOW_LAUNCH_NS (10 * NS_PER_MS)
#define VERY_SLOW_LAUNCH_NS (100 * NS_PER_MS)
#define MIN_SLOW_LAUNCHES 2

bool finders_forked_before_exec(const struct forest *forest, uint32_t process)
{
	const struct forest_process *node = &forest->processes.items[process];
	return node->first_child != FOREST_NONE && forest_process_span(forest, node->first_child).start_ns <
	                                               forest_exec_span(forest, node->first_exec).start_ns;
}

/* The time on the critical path of the execs that `accepts`, by label. */
static struct blame_finding tally_path(const struct finding_search *search, enum finding_kind kind,
                                       bool (*accepts)(const struct forest *forest, uint32_t exec))
{
	const struct forest *forest = search->forest;
	struct tally tally = tally_begin(search, kind, forest->labels.count);
	for (uint32_t i = 0; i < forest->execs.count; i++)
		if (search->path->charged_ns[i] && accepts(forest, i))
			tally_count(&tally, forest->execs.items[i].label, i);
	for (size_t i = 0; tally.finding.count && i < search->path->segments.count; i++) {
		const struct path_segment *segment = &search->path->segments.items[i];
		if (segment->exec != FOREST_NONE && segment->pipeline == PATH_NO_PIPELINE &&
		    search->kinds[segment->exec] >> kind & 1)
			tally_add_span(&tally, forest->execs.items[segment->exec].label,
			               critical_path_span(search->path, i));
	}
	return tally_end(&tally);
}

static bool is_sleep(const struct forest *forest, uint32_t exec)
{
	return exec_has_role(forest, exec, ROLE_SLEEP);
}

struct blame_finding find_sleeps(const struct finding_search *search)
{
	return tally_path(search, FINDING_SLEEP, is_sleep);
}

static bool is_idle_client(const struct forest *forest, uint32_t index)
{
	const struct forest_exec *node = &forest->execs.items[index];
	/* Gradle's script becomes java, and Bazel's a binary that is named after its version. */
	uint32_t first = forest->processes.items[node->process].first_exec;
	if (node->successor != FOREST_NONE ||
	    (!exec_has_role(forest, index, ROLE_CLIENT) && !exec_has_role(forest, first, ROLE_CLIENT)))
		return false;
	const struct tool *client = forest_tool(forest, first);
	if (tool_find_option(client, tool_command_of(forest->execs.items[first].exec).arguments, client->no_daemon,
	                     NULL))
		return false;
	return node->exec->cpu_ns == UNKNOWN || node->exec->cpu_ns < node->exec->self_ns / 2;
}

struct blame_finding find_daemon_clients(const struct finding_search *search)
{
	struct blame_finding finding = tally_path(search, FINDING_DAEMON, is_idle_client);
	finding.max_gain_ns = UNKNOWN;
	return finding;
}

struct blame_finding find_wrappers(const struct finding_search *search)
{
	const struct forest *forest = search->forest;
	struct tally tally = tally_begin(search, FINDING_WRAPPER, forest->labels.count);
	const uint32_t *shim_of = search->shim_of;
	for (uint32_t i = 0; i < forest->execs.count; i++) {
		bool is_inside_shim = shim_of[i] != FOREST_NONE && shim_of[i] != i;
		if (is_inside_shim)
			search->kinds[i] |= 1U << FINDING_WRAPPER;
		if (is_inside_shim || (shim_of[i] != i && !forest_starts_process(forest, i)))
			continue;
		uint32_t real = shim_of[i] == i ? shims_real_program(forest, i) : shims_skip_wrappers(forest, i);
		if (real == i)
			continue;
		tally_count(&tally, forest->execs.items[i].label, i);
		tally_add_span(
		    &tally, forest->execs.items[i].label,
		    (struct span){forest_exec_span(forest, i).start_ns, forest_exec_span(forest, real).start_ns});
	}
	return tally_end(&tally);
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
struct blame_finding find_before_exec(const struct finding_search *search)
{
	const struct forest *forest = search->forest;
	AUTO_FREE int32_t *slow_less_quick = xcalloc(forest->execs.count, sizeof(*slow_less_quick)); /* by parent */
	struct indexes slow = {0};
	for (uint32_t i = 0; i < forest->processes.count; i++) {
		uint32_t exec = forest->processes.items[i].first_exec;
		if (exec == FOREST_NONE || forest->execs.items[exec].parent == FOREST_NONE)
			continue;
		bool is_slow = span_length(launch_of_process(forest, i)) >= SLOW_LAUNCH_NS;
		slow_less_quick[forest->execs.items[exec].parent] += is_slow ? 1 : -1;
		if (is_slow)
			VECTOR_PUSH(&slow, i);
	}
	struct tally tally = tally_begin(search, FINDING_BEFORE_EXEC, forest->labels.count);
	VECTOR_EACH(process, &slow) {
		struct span span = launch_of_process(forest, *process);
		uint32_t exec = forest->processes.items[*process].first_exec;
		const struct forest_exec *node = &forest->execs.items[exec];
		if (slow_less_quick[node->parent] < MIN_SLOW_LAUNCHES && span_length(span) < VERY_SLOW_LAUNCH_NS)
			continue;
		tally_count(&tally, node->label, exec);
		tally_add_span(&tally, node->label, span);
	}
	VECTOR_FREE(&slow);
	return tally_end(&tally);
}

struct blame_finding find_probes(const struct finding_search *search)
{
	const struct forest *forest = search->forest;
	struct blame_finding finding = {FINDING_PROBE};
	for (uint32_t i = 0; search->summary->failed_exec_count && i < forest->execs.count; i++) {
		const struct exec *exec = forest->execs.items[i].exec;
		if (!exec->probe_count || exec->start_ns <= forest->start_ns)
			continue;
		finding.count += exec->probe_count;
		finding.ns = duration_add(finding.ns, MAX(exec_extras(exec)->probing_ns, 0));
		search->kinds[i] |= 1U << FINDING_PROBE;
	}
	finding.max_gain_ns = MIN(finding.ns, forest_elapsed_ns(forest));
	return finding;
}

struct blame_finding find_survivors(const struct finding_search *search)
{
	const struct forest *forest = search->forest;
	struct blame_finding finding = {FINDING_SURVIVOR, .max_gain_ns = UNKNOWN};
	for (uint32_t i = 0; i < forest->execs.count; i++) {
		if (forest_process_span(forest, forest->execs.items[i].process).end_ns <= forest->end_ns)
			continue;
		int64_t beyond = forest_exec_span(forest, i).end_ns - forest->end_ns;
		if (beyond <= PROMPTLY_NS)
			continue;
		finding.count++;
		finding.ns = MAX(finding.ns, beyond);
		search->kinds[i] |= 1U << FINDING_SURVIVOR;
		tally_offer_example(&finding, (struct finding_example){beyond, i, 1});
	}
	return finding;
}
