/* Keeps the waits, files and windows of blocked time of a forest in step with its processes and execs. */
#include "forest_parts.h"

static int compare_windows(const void *left, const void *right)
{
	const struct forest_blocked *a = left, *b = right;
	if (a->exec != b->exec)
		return COMPARE(a->exec, b->exec);
	if (a->time.from_ns != b->time.from_ns)
		return COMPARE(a->time.from_ns, b->time.from_ns);
	if (a->process != b->process)
		return COMPARE(a->process, b->process);
	return a->time.cause != b->time.cause ? COMPARE(a->time.cause, b->time.cause)
	                                      : slice_compare(a->time.on, b->time.on);
}

void forest_renumber_evidence(struct forest *forest, struct indexes processes, struct indexes execs)
{
	size_t wait_count = 0, file_count = 0, window_count = 0;
	VECTOR_EACH(wait, &forest->waits) {
		wait->waiter = renumbered(processes, wait->waiter);
		wait->peer = renumbered(processes, wait->peer);
		if (wait->waiter != FOREST_NONE && wait->peer != FOREST_NONE)
			forest->waits.items[wait_count++] = *wait;
	}
	VECTOR_EACH(file, &forest->files) {
		file->process = renumbered(processes, file->process);
		if (file->process != FOREST_NONE)
			forest->files.items[file_count++] = *file;
	}
	VECTOR_EACH(window, &forest->blocked) {
		window->exec = renumbered(execs, window->exec);
		window->process = renumbered(processes, window->process);
		if (window->exec != FOREST_NONE && window->process != FOREST_NONE)
			forest->blocked.items[window_count++] = *window;
	}
	forest->waits.count = wait_count;
	forest->files.count = file_count;
	forest->blocked.count = window_count;
	VECTOR_SORT(&forest->blocked, compare_windows);
}

static size_t count_before(const struct forest *forest, uint32_t exec)
{
	size_t low = 0, high = forest->blocked.count;
	while (low < high) {
		size_t middle = low + (high - low) / 2;
		if (forest->blocked.items[middle].exec < exec)
			low = middle + 1;
		else
			high = middle;
	}
	return low;
}

struct forest_blocked_list forest_blocked_of(const struct forest *forest, uint32_t exec)
{
	size_t first = count_before(forest, exec), count = count_before(forest, exec + 1) - first;
	return (struct forest_blocked_list){count ? forest->blocked.items + first : NULL, count};
}
