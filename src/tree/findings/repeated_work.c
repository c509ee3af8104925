/* Findings of work that is done over and over: repeats, loops of tiny execs, and a configure script's checks.
 */
#include "../indexes.h"
#include "base/hash.h"
#include "base/map.h"
#include "tally.h"
#include "tree/shims.h"

/* Starting a program costs a millisecond or two, and ten times that under a tracer on a busy machine. */
#define TINY_NS (50 * NS_PER_MS)
#define MIN_LOOP 20

static struct slice label_of_exec(const struct forest *forest, uint32_t exec)
{
	return forest_label(forest, forest->execs.items[exec].label);
}

static bool uses_cache(const struct exec *configure)
{
	for (struct slice rest = exec_arguments(configure), word; slice_split(&rest, '\0', &word);)
		if (slice_is(word, "-C") || slice_is(word, "--config-cache") ||
		    (slice_starts_with(word, "--cache-file") && !slice_ends_with(word, "/dev/null")))
			return true;
	return false;
}

/* Gives how many test programs the exec compiled, and ends `checks` where it began to write its results. */
static uint32_t count_checks(const struct forest *forest, uint32_t exec, struct span *checks)
{
	uint32_t count = 0;
	for (uint32_t child = forest->execs.items[exec].first_child; child != FOREST_NONE;
	     child = forest->execs.items[child].next_sibling) {
		count += slice_find(label_of_exec(forest, child), " conftest.") != NULL;
		if (slice_ends_with(label_of_exec(forest, child), "config.status"))
			checks->end_ns = forest_exec_span(forest, child).start_ns;
	}
	return count;
}

/* Autoconf gives every test program one name, so its commands look like repeats and are none. */
struct blame_finding find_configure(const struct finding_search *search)
{
	const struct forest *forest = search->forest;
	struct tally tally = tally_begin(search, FINDING_CONFIGURE, forest->labels.count);
	uint64_t total = 0;
	for (uint32_t i = 0; i < forest->execs.count; i++) {
		const struct forest_exec *node = &forest->execs.items[i];
		search->is_explained[i] |= node->parent != FOREST_NONE && search->is_explained[node->parent];
		struct span checks = forest_exec_span(forest, i);
		uint32_t count =
		    slice_ends_with(label_of_exec(forest, i), "configure") ? count_checks(forest, i, &checks) : 0;
		search->is_explained[i] |= count > 0;
		if (!count || uses_cache(node->exec))
			continue;
		total += count;
		tally_count(&tally, node->label, i);
		tally_add_span(&tally, node->label, checks);
	}
	tally.finding.count = total;
	return tally_end(&tally);
}

/* Execs with one label from one script line, or else from parents with one label. */
struct loop {
	uint32_t number, count;
	int64_t total_ns;
};

static bool could_be_tiny(const struct finding_search *search, uint32_t exec)
{
	if (exec == FOREST_NONE || search->is_explained[exec])
		return false;
	const struct forest_exec *node = &search->forest->execs.items[exec];
	return node->parent != FOREST_NONE &&
	       search->forest->processes.items[node->process].first_child == FOREST_NONE &&
	       !exec_has_role(search->forest, exec, ROLE_SLEEP);
}

static struct loop *loop_of(struct map *loops, const struct forest *forest, uint32_t exec, struct buffer *key)
{
	const struct forest_exec *node = &forest->execs.items[exec];
	const struct script_frame *site = exec_script_site(node->exec);
	uint32_t numbers[] = {node->label, site ? site->line : forest->execs.items[node->parent].label};
	key->length = 0;
	buffer_add(key, (struct slice){(const char *)numbers, sizeof(numbers)});
	buffer_add(key, site ? site->file : SLICE(""));
	return map_obtain(loops, buffer_slice(key), sizeof(struct loop));
}

/* By process, for the caller to free: the loop that it is in, or NULL. */
static struct loop **find_loops(const struct finding_search *search, struct map *loops)
{
	const struct forest *forest = search->forest;
	struct loop **loop_by_process = xcalloc(forest->processes.count, sizeof(struct loop *));
	AUTO_BUFFER struct buffer key = {0};
	for (uint32_t i = 0; i < forest->processes.count; i++) {
		uint32_t exec = forest->processes.items[i].first_exec;
		if (!could_be_tiny(search, exec) || search->label_counts[forest->execs.items[exec].label] < MIN_LOOP)
			continue;
		struct loop *loop = loop_by_process[i] = loop_of(loops, forest, exec, &key);
		if (loop->count++ == 0)
			loop->number = (uint32_t)map_count(loops) - 1;
		loop->total_ns = duration_add(loop->total_ns, span_length(forest_process_span(forest, i)));
	}
	return loop_by_process;
}

struct blame_finding find_tiny_execs(const struct finding_search *search)
{
	const struct forest *forest = search->forest;
	CLEANUP(map_deinit) struct map loops = {0};
	AUTO_FREE struct loop **loop_by_process = find_loops(search, &loops);
	struct tally tally = tally_begin(search, FINDING_TINY_EXECS, map_count(&loops));
	struct coverage with_gaps = {0};
	for (uint32_t i = 0; i < forest->processes.count; i++) {
		const struct loop *loop = loop_by_process[i];
		if (!loop || loop->count < MIN_LOOP || loop->total_ns / loop->count > TINY_NS)
			continue;
		struct span span = forest_process_span(forest, i);
		tally_count(&tally, loop->number, forest->processes.items[i].first_exec);
		tally_add_span(&tally, loop->number, span);
		/* The parent's time from one to the next goes with the loop too. */
		if (with_gaps.ns && span.start_ns - with_gaps.until_ns <= TINY_NS)
			span.start_ns = MIN(span.start_ns, with_gaps.until_ns);
		coverage_add(&with_gaps, span);
	}
	struct blame_finding finding = tally_end(&tally);
	finding.max_gain_ns = MIN(with_gaps.ns, forest_elapsed_ns(forest));
	return finding;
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

/* Whether it is a text tool that names no file, so that its work lies in its input and not in its arguments. */
static bool reads_standard_input(const struct forest *forest, uint32_t exec)
{
	bool has_script = exec_has_role(forest, exec, ROLE_READS_AFTER_SCRIPT);
	if (!has_script && !exec_has_role(forest, exec, ROLE_READS_FILES))
		return exec_has_role(forest, exec, ROLE_READS_INPUT);
	struct slice rest = exec_arguments(forest->execs.items[exec].exec), word, previous = SLICE(""),
	             last = SLICE("");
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
	return !search->is_explained[index] && exec->path_length && !exec_is_truncated(exec) &&
	       !exec_env_script(exec);
}

/* All that goes if the command does: what replaces it, and the fork and the shims that only led up to it. */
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
 * By exec, for the caller to free: the first run of the command that it repeats, or FOREST_NONE. One that ran
 * beside the first is a fellow worker, and one that started more processes did other work.
 */
static uint32_t *find_first_runs(const struct finding_search *search)
{
	const struct forest *forest = search->forest;
	const struct forest_exec *execs = forest->execs.items;
	AUTO_FREE uint32_t *descendants = count_descendants(forest);
	CLEANUP(index_set_deinit) struct index_set commands = {0};
	uint32_t *first_runs = indexes_create_unset(forest->execs.count);
	for (uint32_t i = 0; i < forest->execs.count; i++) {
		if (search->label_counts[execs[i].label] < 2 || !can_repeat(search, i))
			continue;
		struct index_slot *slot = find_command(&commands, forest, i);
		uint32_t first = slot->index;
		if (first == FOREST_NONE)
			index_set_fill(&commands, slot, i);
		else if (descendants[execs[i].process] > descendants[execs[first].process])
			slot->index = i;
		else if (span_of_command(forest, i).start_ns >= span_of_command(forest, first).end_ns &&
		         execs[i].process != execs[first].process && !exec_has_role(forest, i, ROLE_SLEEP) &&
		         !reads_standard_input(forest, i))
			first_runs[i] = first;
	}
	return first_runs;
}

struct blame_finding find_repeats(const struct finding_search *search)
{
	const struct forest *forest = search->forest;
	AUTO_FREE uint32_t *first_runs = find_first_runs(search);
	struct tally tally = tally_begin(search, FINDING_REPEAT, forest->execs.count);
	for (uint32_t i = 0; i < forest->execs.count; i++) {
		if (first_runs[i] == FOREST_NONE)
			continue;
		tally_count(&tally, first_runs[i], i);
		tally_add_span(&tally, first_runs[i], span_of_command(forest, i));
		tally.finding.is_uncertain |= !exec_context(forest->execs.items[i].exec)->cwd.length;
	}
	return tally_end(&tally);
}
