/* Keeps a forest's windows of blocked time, and finds those of one exec. */
#include "tree/forest.h"

void forest_add_blocked(struct forest *forest, uint32_t process, uint32_t exec, const struct blocked_time *time)
{
	struct forest_blocked window = {exec, process, *time};
	window.time.on = time->on.length ? map_intern(&forest->blocked_names, time->on) : SLICE("");
	VECTOR_PUSH(&forest->blocked, window);
}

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

void forest_sort_blocked(struct forest *forest)
{
	size_t kept = 0;
	VECTOR_EACH(window, &forest->blocked)
		if (window->exec != FOREST_NONE && window->process != FOREST_NONE)
			forest->blocked.items[kept++] = *window;
	forest->blocked.count = kept;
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
