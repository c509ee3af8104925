/* Finds work that the user's scripts do over and over: loops of tiny execs, and repeats of one command. */
#include "../indexes.h"
#include "base/hash.h"
#include "tally.h"
#include "tools/paths.h"
#include "tools/tool_options.h"
#include "tree/shims.h"

/* Starting a program costs a millisecond or two, and ten times that under a tracer on a busy machine. */
#define TINY_NS (50 * NS_PER_MS)
#define MIN_LOOP_EXECS 20
/* A script that is itself started often, and runs the command once or twice, has no loop. */
#define MIN_EXECS_PER_PARENT 4

/* Each loop or command needs a change of its own, so each must take this part of the run. */
#define MIN_SHARE_DIVISOR 200

static bool is_worth_a_change(const struct forest *forest, int64_t ns)
{
	return ns >= forest_elapsed_ns(forest) / MIN_SHARE_DIVISOR;
}

/* The execs of one tally_group(). */
struct loop {
	uint32_t count, parent_count, last_parent;
	int64_t total_ns;
};

static bool is_open_to_advice(const struct finding_search *search, uint32_t exec)
{
	return search->is_users[exec] && !search->is_explained[exec] && !search->is_polling[exec] &&
	       !exec_has_role(search->forest, exec, ROLE_SLEEP);
}

/* The recipes of different targets cannot be merged, however short they are. */
static bool can_be_in_loop(const struct finding_search *search, uint32_t exec)
{
	const struct forest *forest = search->forest;
	if (exec == FOREST_NONE || !is_open_to_advice(search, exec))
		return false;
	const struct forest_exec *node = &forest->execs.items[exec];
	return node->parent != FOREST_NONE && search->label_counts[node->label] >= MIN_LOOP_EXECS &&
	       forest->processes.items[node->process].first_child == FOREST_NONE &&
	       (!exec_has_role(forest, node->parent, ROLE_HAS_TARGETS) || forest_is_shell_function(forest, exec));
}

static bool is_loop_of_tiny_execs(const struct loop *loop)
{
	return loop->count >= MIN_LOOP_EXECS && loop->total_ns / loop->count <= TINY_NS &&
	       loop->count / loop->parent_count >= MIN_EXECS_PER_PARENT;
}

void find_tiny_execs(struct finding_search *search)
{
	const struct forest *forest = search->forest;
	AUTO_FREE struct loop *loops = xcalloc(forest->execs.count, sizeof(*loops));
	AUTO_FREE uint32_t *group_of = indexes_create_unset(forest->processes.count);
	for (uint32_t i = 0; i < forest->processes.count; i++) {
		uint32_t exec = forest->processes.items[i].first_exec;
		if (!can_be_in_loop(search, exec))
			continue;
		group_of[i] = tally_group(search, exec);
		struct loop *loop = &loops[group_of[i]];
		loop->parent_count += !loop->count++ || loop->last_parent != forest->execs.items[exec].parent;
		loop->last_parent = forest->execs.items[exec].parent;
		loop->total_ns = duration_add(loop->total_ns, span_length(forest_process_span(forest, i)));
	}
	struct tally *tally = tally_for(search, FINDING_TINY_EXECS, NULL);
	for (uint32_t i = 0; i < forest->processes.count; i++) {
		if (group_of[i] == FOREST_NONE || !is_loop_of_tiny_execs(&loops[group_of[i]]) ||
		    !is_worth_a_change(forest, loops[group_of[i]].total_ns))
			continue;
		/* The parent's time from one exec to the next belongs to the loop too. */
		struct span span = forest_process_span(forest, i);
		if (tally->coverage.ns && span.start_ns - tally->coverage.until_ns <= TINY_NS)
			span.start_ns = MIN(span.start_ns, tally->coverage.until_ns);
		tally_count(tally, group_of[i], forest->processes.items[i].first_exec);
		tally_add_span(tally, group_of[i], span);
	}
}

static bool is_same_work(const struct exec *a, const struct exec *b)
{
	return exec_is_same_command(a, b) && slice_equals(exec_context(a)->cwd, exec_context(b)->cwd);
}

/* The slot of an earlier exec of the same command in the same folder, or a free one. */
static struct index_slot *find_command(struct index_set *commands, const struct forest *forest, uint32_t index)
{
	const struct exec *exec = forest->execs.items[index].exec;
	uint64_t hash =
	    hash_add(hash_add(hash_add(0, exec_arguments(exec)), exec_path(exec)), exec_context(exec)->cwd);
	struct index_slot *slot = index_set_first(commands, hash);
	while (slot->index != FOREST_NONE && !is_same_work(forest->execs.items[slot->index].exec, exec))
		slot = index_set_next(commands, slot);
	return slot;
}

/* Whether it names standard input, or is a text tool that names no file, so that its work lies in its input and
 * not in its arguments. */
static bool reads_standard_input(const struct forest *forest, uint32_t exec)
{
	struct slice rest = exec_arguments(forest->execs.items[exec].exec);
	if (tool_has_argument(rest, "- /dev/stdin"))
		return true;
	bool has_script = exec_has_role(forest, exec, ROLE_READS_AFTER_SCRIPT);
	if (!has_script && !exec_has_role(forest, exec, ROLE_READS_FILES))
		return exec_has_role(forest, exec, ROLE_READS_INPUT);
	struct slice word, previous = SLICE(""), last = SLICE("");
	size_t operands = 0;
	for (slice_split(&rest, '\0', &word); slice_split(&rest, '\0', &word); previous = word) {
		last = slice_is(previous, "-e") || slice_is(previous, "-f") ? SLICE("") : word;
		operands += !slice_starts_with(word, "-");
	}
	return operands <= has_script || slice_starts_with(last, "-") ||
	       strspn(last.data, "0123456789") == last.length;
}

/* Commands that strace cut may differ where it did; a script and its interpreter are one command. */
static bool can_repeat(const struct finding_search *search, uint32_t index)
{
	const struct exec *exec = search->forest->execs.items[index].exec;
	/* A recipe runs to make its own target, even if that of another target is the same. */
	if (exec_has_role(search->forest, search->forest->execs.items[index].parent, ROLE_HAS_TARGETS) &&
	    forest_innermost_frame(search->forest, index) && !forest_is_shell_function(search->forest, index))
		return false;
	return is_open_to_advice(search, index) && exec->path_length && !exec_is_truncated(exec) &&
	       !exec_env_script(exec) && !exec_has_role(search->forest, index, ROLE_NO_FIXED_RESULT);
}

/* The time that removing the command would save, including its fork, its shims and the execs that replace it.
 */
static struct span span_of_command(const struct forest *forest, uint32_t exec)
{
	uint32_t process = forest->execs.items[exec].process, first = forest->processes.items[process].first_exec;
	struct span span = forest_process_span(forest, process);
	bool is_whole = exec == first ? !finders_forked_before_exec(forest, process)
	                              : shims_real_program(forest, first) == exec;
	if (!is_whole)
		span.start_ns = MIN(forest_exec_span(forest, exec).start_ns, span.end_ns);
	return span;
}

static bool is_retried(const struct forest *forest, uint32_t first, uint32_t again)
{
	struct fate fate = forest->processes.items[forest->execs.items[first].process].fate;
	return fate.kind == END_EXIT && fate.exit_code > 0 && !forest_is_shell_function(forest, again);
}

/* By process, for the caller to free. */
static uint32_t *count_descendants(const struct forest *forest)
{
	uint32_t *counts = xcalloc(forest->processes.count, sizeof(*counts));
	for (size_t i = forest->processes.count; i-- > 0;)
		if (forest->processes.items[i].parent < i)
			counts[forest->processes.items[i].parent] += counts[i] + 1;
	return counts;
}

/*
 * By exec, for the caller to free: the latest run of the command that it repeats, or FOREST_NONE. A command
 * that ran beside that one is a parallel worker, one that started more processes did other work, and one that
 * follows a failure is a retry.
 */
static uint32_t *find_previous_runs(const struct finding_search *search)
{
	const struct forest *forest = search->forest;
	const struct forest_exec *execs = forest->execs.items;
	AUTO_FREE uint32_t *descendants = count_descendants(forest);
	CLEANUP(index_set_deinit) struct index_set commands = {0};
	uint32_t *previous_runs = indexes_create_unset(forest->execs.count);
	for (uint32_t i = 0; i < forest->execs.count; i++) {
		if (search->label_counts[execs[i].label] < 2 || !can_repeat(search, i))
			continue;
		struct index_slot *slot = find_command(&commands, forest, i);
		uint32_t previous = slot->index;
		if (previous == FOREST_NONE) {
			index_set_fill(&commands, slot, i);
			continue;
		}
		slot->index = i;
		if (descendants[execs[i].process] <= descendants[execs[previous].process] &&
		    span_of_command(forest, i).start_ns >= span_of_command(forest, previous).end_ns &&
		    execs[i].process != execs[previous].process && !is_retried(forest, previous, i) &&
		    !reads_standard_input(forest, i))
			previous_runs[i] = previous;
	}
	return previous_runs;
}

/* make expands a variable that was defined with = at every use, and each expansion runs its $(shell) again. */
static bool is_expanded_again(const struct forest *forest, uint32_t first, uint32_t again)
{
	return forest_is_shell_function(forest, first) && forest_is_shell_function(forest, again) &&
	       forest->execs.items[first].parent == forest->execs.items[again].parent &&
	       forest_innermost_frame(forest, first)->line == forest_innermost_frame(forest, again)->line;
}

/* Whether it is a text tool that is given a file by a relative path, which the build may write. */
static bool reads_file_of_tree(const struct forest *forest, uint32_t exec)
{
	struct slice arguments = exec_arguments(forest->execs.items[exec].exec);
	if (exec_has_role(forest, exec, ROLE_SHELL))
		return tool_has_any_mark(arguments, "<");
	if (!exec_has_role(forest, exec, ROLE_READS_FILES | ROLE_READS_AFTER_SCRIPT) ||
	    reads_standard_input(forest, exec))
		return false;
	const char *end = memrchr(arguments.data, '\0', arguments.length - 1);
	return end && !path_is_installed(slice_between(end + 1, slice_end(arguments) - 1));
}

/* By exec, for the caller to free: whether it or an exec below it may give another result later in a build. */
static bool *find_changing_results(const struct forest *forest)
{
	bool *may_change = xcalloc(forest->execs.count, sizeof(*may_change));
	for (uint32_t i = (uint32_t)forest->execs.count; i-- > 0;) {
		may_change[i] = may_change[i] || reads_file_of_tree(forest, i);
		if (forest->attribution.above[i] != FOREST_NONE)
			may_change[forest->attribution.above[i]] |= may_change[i];
	}
	return may_change;
}

/* Whether a command such as `make clean` or `rm` came between two runs of a build. */
static bool may_be_undone(const struct forest *forest, uint32_t first, uint32_t again)
{
	const struct forest_exec *execs = forest->execs.items;
	for (uint32_t exec = execs[first].next_sibling; exec < again; exec = execs[exec].next_sibling)
		if (exec_has_role(forest, exec, ROLE_HAS_TARGETS | ROLE_NO_FIXED_RESULT))
			return true;
	return false;
}

void find_repeats(struct finding_search *search)
{
	const struct forest *forest = search->forest;
	const uint32_t *above = forest->attribution.above;
	AUTO_FREE uint32_t *previous_runs = find_previous_runs(search);
	AUTO_FREE uint32_t *first_runs = indexes_create_unset(forest->execs.count);
	AUTO_FREE int64_t *repeats_ns = xcalloc(forest->execs.count, sizeof(*repeats_ns)); /* by first run */
	for (uint32_t i = 0; i < forest->execs.count; i++) {
		first_runs[i] = previous_runs[i] == FOREST_NONE ? i : first_runs[previous_runs[i]];
		if (first_runs[i] != i)
			repeats_ns[first_runs[i]] =
			    duration_add(repeats_ns[first_runs[i]], span_length(span_of_command(forest, i)));
	}
	AUTO_FREE bool *may_change = find_changing_results(forest);
	AUTO_FREE bool *is_in_repeat = xcalloc(forest->execs.count, sizeof(*is_in_repeat));
	for (uint32_t i = 0; i < forest->execs.count; i++) {
		is_in_repeat[i] = above[i] != FOREST_NONE && is_in_repeat[above[i]];
		if (previous_runs[i] == FOREST_NONE || is_in_repeat[i] ||
		    !is_worth_a_change(forest, repeats_ns[first_runs[i]]))
			continue;
		is_in_repeat[i] = true;
		search->is_explained[i] = is_expanded_again(forest, previous_runs[i], i);
		if (forest_is_shell_function(forest, i) && may_change[i])
			continue;
		if (exec_has_role(forest, i, ROLE_HAS_TARGETS) && may_be_undone(forest, previous_runs[i], i))
			continue;
		struct tally *tally =
		    tally_for(search, search->is_explained[i] ? FINDING_MAKE_SHELL : FINDING_REPEAT, NULL);
		tally_count(tally, first_runs[i], i);
		tally_add_span(tally, first_runs[i], span_of_command(forest, i));
		tally->finding.is_uncertain |= !exec_context(forest->execs.items[i].exec)->cwd.length;
	}
}
