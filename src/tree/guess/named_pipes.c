#include "named_pipes.h"

#include "../indexes.h"

/* Among shorter waits and processes, ends coincide by chance. */
#define MIN_GUESSED_NS (30 * NS_PER_MS)
/* These keep the cost of each guess constant. */
#define MAX_DEPTH 16
#define MAX_CANDIDATES 16

static bool is_at_or_below(const struct forest *forest, uint32_t process, uint32_t ancestor)
{
	for (int depth = 0; depth < MAX_DEPTH && process != FOREST_NONE && process != ancestor; depth++)
		process = forest->processes.items[process].parent;
	return process == ancestor;
}

/* The highest of `process` and its ancestors that does not have the waiter below it, or FOREST_NONE. */
static uint32_t branch_of(const struct forest *forest, uint32_t process, uint32_t waiter)
{
	uint32_t branch = FOREST_NONE;
	for (int depth = 0; depth < MAX_DEPTH && process != FOREST_NONE && !is_at_or_below(forest, waiter, process);
	     depth++) {
		branch = process;
		process = forest->processes.items[process].parent;
	}
	return branch;
}

static int64_t end_of_process(const void *forest, uint32_t process)
{
	return forest_process_span(forest, process).end_ns;
}

static uint32_t find_opener(const struct forest *forest, const uint32_t *by_end,
                            const struct forest_blocked *wait)
{
	int64_t until_ns = wait->time.until_ns;
	size_t count = forest->processes.count;
	size_t first = indexes_count_before(by_end, count, end_of_process, forest, until_ns - 2 * PROMPTLY_NS);
	size_t end =
	    indexes_count_before(by_end, count, end_of_process, forest, duration_add(until_ns, PROMPTLY_NS));
	uint32_t opener = FOREST_NONE;
	for (size_t i = first; end - first <= MAX_CANDIDATES && i < end; i++) {
		uint32_t branch = branch_of(forest, by_end[i], wait->process);
		if (branch == FOREST_NONE ||
		    until_ns - forest_process_span(forest, by_end[i]).start_ns < MIN_GUESSED_NS)
			continue;
		if (opener != FOREST_NONE && opener != branch)
			return FOREST_NONE;
		opener = branch;
	}
	return opener;
}

static bool has_recorded_peer(const struct wait_index *index, const struct forest_blocked *wait)
{
	int64_t middle_ns = wait->time.from_ns + (wait->time.until_ns - wait->time.from_ns) / 2;
	size_t low = 0, high = wait_index_end(index, wait->process).stretch_end;
	while (low < high) {
		size_t middle = low + (high - low) / 2;
		const struct blocked_stretch *stretch = &index->stretches.items[middle];
		if (stretch->waiter == wait->process && stretch->from_ns <= middle_ns && middle_ns <= stretch->until_ns)
			return true;
		if (stretch->waiter < wait->process || stretch->until_ns < middle_ns)
			low = middle + 1;
		else
			high = middle;
	}
	return false;
}

void named_pipes_guess(struct wait_index *index, const struct forest *forest)
{
	AUTO_FREE uint32_t *by_end = NULL;
	VECTOR_EACH(wait, &forest->blocked) {
		const struct blocked_time *time = &wait->time;
		if (time->cause != CAUSE_PIPE || !time->on.length || time->count > 1 || time->is_open ||
		    time->ns < MIN_GUESSED_NS || has_recorded_peer(index, wait))
			continue;
		if (!by_end)
			by_end = indexes_create_sorted(forest->processes.count, indexes_by_process_end, forest);
		uint32_t opener = find_opener(forest, by_end, wait);
		if (opener != FOREST_NONE)
			wait_index_add_stretch(index, forest,
			                       (struct blocked_stretch){wait->process, opener, time->from_ns,
			                                                time->until_ns, WAIT_READ, .is_guess = true});
	}
	if (by_end)
		wait_index_sort(index, forest);
}
