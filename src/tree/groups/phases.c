#include "phases.h"

#include "../indexes.h"
#include "build_jobs.h"
#include "label/label.h"
#include "tools/command.h"
#include "tools/paths.h"
#include "tools/tool_options.h"
#include "tree/shims.h"

/* A step is significant if it takes over 1/N of the run, and so are smaller ones that add up to twice that. */
#define SIGNIFICANT_DIVISOR 20
#define MAX_TARGETS 3

struct phase_search {
	const struct forest *forest;
	const uint32_t *above;
	const int64_t *times; /* by exec, including everything below it */
	int64_t significant_ns;
	bool *is_above_phases;
	struct indexes steps, pending;
};

/* Packaging tools only call the steps of a package build in turn, under several levels of targets. */
static bool only_calls_steps(const struct forest *forest, uint32_t exec)
{
	const struct exec *named = exec_named(forest->execs.items[exec].exec);
	return path_is_packaging_rules(exec_path(named)) || exec_has_role(forest, exec, ROLE_CALLS_STEPS);
}

/* Lists the execs directly below `exec`, or the roots for FOREST_NONE, and returns their time. */
static int64_t list_steps(struct phase_search *search, uint32_t exec)
{
	const struct forest_exec *execs = search->forest->execs.items;
	search->steps.count = 0;
	for (uint32_t at = exec == FOREST_NONE ? search->forest->first_root_exec : execs[exec].first_child;
	     at != FOREST_NONE; at = execs[at].next_sibling)
		if (search->above[at] == exec)
			VECTOR_PUSH(&search->steps, at);
	if (exec != FOREST_NONE && execs[exec].successor != FOREST_NONE)
		VECTOR_PUSH(&search->steps, execs[exec].successor);
	int64_t sum = 0;
	VECTOR_EACH(step, &search->steps)
		sum += search->times[*step];
	return sum;
}

/* The only significant step among those listed, or FOREST_NONE. */
static uint32_t find_only_step(const struct phase_search *search, int64_t sum)
{
	uint32_t only = FOREST_NONE;
	VECTOR_EACH(step, &search->steps) {
		if (search->times[*step] <= search->significant_ns)
			continue;
		if (only != FOREST_NONE)
			return FOREST_NONE;
		only = *step;
	}
	return only != FOREST_NONE && sum - search->times[only] <= 2 * search->significant_ns ? only : FOREST_NONE;
}

/* A build is split by its targets even if one job takes nearly all of it. */
static bool is_one_of_several_jobs(const struct phase_search *search, uint32_t step)
{
	const struct script_frame *site = exec_script_site(search->forest->execs.items[step].exec);
	return search->steps.count > 1 && site && site->language != SCRIPT_NPM &&
	       build_jobs_own_target(search->forest, step).length;
}

static void go_through(struct phase_search *search, uint32_t exec)
{
	search->is_above_phases[exec] = true;
	VECTOR_PUSH(&search->pending, exec);
}

static void look_below(struct phase_search *search, uint32_t exec)
{
	int64_t sum = list_steps(search, exec);
	if (exec != FOREST_NONE && only_calls_steps(search->forest, exec)) {
		VECTOR_EACH(step, &search->steps)
			if (only_calls_steps(search->forest, *step))
				go_through(search, *step);
		return;
	}
	uint32_t only = find_only_step(search, sum);
	if (only != FOREST_NONE && !is_one_of_several_jobs(search, only) &&
	    list_steps(search, only) > 2 * search->significant_ns)
		go_through(search, only);
}

/* By exec, for the caller to free: the path's time in it and in all below it. */
static int64_t *sum_path_below(const struct critical_path *path, const struct forest *forest)
{
	int64_t *sums = xcalloc(forest->execs.count, sizeof(*sums));
	for (size_t i = 0; i < path->segments.count; i++)
		if (path->segments.items[i].exec != FOREST_NONE)
			sums[path->segments.items[i].exec] += span_length(critical_path_span(path, i));
	for (size_t i = forest->execs.count; i-- > 0;)
		if (forest->attribution.above[i] != FOREST_NONE)
			sums[forest->attribution.above[i]] += sums[i];
	return sums;
}

uint32_t *phases_find(const struct forest *forest, const struct critical_path *path)
{
	const uint32_t *above = forest->attribution.above;
	AUTO_FREE int64_t *times = sum_path_below(path, forest);
	AUTO_FREE bool *is_above_phases = xcalloc(forest->execs.count, sizeof(*is_above_phases));
	struct phase_search search = {forest, above, times, forest_elapsed_ns(forest) / SIGNIFICANT_DIVISOR,
	                              is_above_phases};
	look_below(&search, FOREST_NONE);
	while (search.pending.count)
		look_below(&search, search.pending.items[--search.pending.count]);
	VECTOR_FREE(&search.steps);
	VECTOR_FREE(&search.pending);

	uint32_t *head_of = indexes_create_unset(forest->execs.count);
	for (uint32_t i = 0; i < forest->execs.count; i++) {
		if (is_above_phases[i])
			continue;
		bool is_head = above[i] == FOREST_NONE || is_above_phases[above[i]];
		head_of[i] = is_head ? shims_skip_wrappers(forest, i) : head_of[above[i]];
	}
	return head_of;
}

static void add_word(struct buffer *out, struct slice word)
{
	buffer_add_char(out, ' ');
	buffer_add(out, word);
}

static bool is_made_of(struct slice word, const char *letters)
{
	return word.length && strspn(word.data, letters) == word.length;
}

static void add_targets(const struct exec *exec, struct buffer *out)
{
	struct option_reader reader = option_reader_begin(tool_of(exec), tool_command_of(exec).arguments);
	struct tool_argument argument;
	for (int count = 0; count < MAX_TARGETS && option_reader_next(&reader, &argument);) {
		bool is_folder = slice_is(argument.name, "-C");
		if (is_folder)
			add_word(out, argument.name);
		if (is_folder || (!argument.name.length && argument.value.length && !slice_find(argument.value, "=") &&
		                  !is_made_of(argument.value, "0123456789."))) {
			add_word(out, argument.value);
			count++;
		}
	}
}

void phases_add_words(const struct forest *forest, uint32_t head, struct buffer *out)
{
	const struct exec *exec = exec_named(forest->execs.items[head].exec);
	if (exec_has_role(forest, head, ROLE_HAS_TARGETS)) {
		add_targets(exec, out);
		return;
	}
	struct slice rest = label_subject_onwards(exec), word;
	slice_split(&rest, '\0', &word);
	if (slice_split(&rest, '\0', &word) && is_made_of(word, "abcdefghijklmnopqrstuvwxyz_-") &&
	    word.data[0] != '-')
		add_word(out, word);
}
