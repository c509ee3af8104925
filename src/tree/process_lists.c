#include "process_lists.h"

#include "indexes.h"

static struct packed_lists allocate(size_t process_count, size_t item_count)
{
	return (struct packed_lists){xcalloc(process_count + 1, sizeof(uint32_t)),
	                             xcalloc(item_count, sizeof(uint32_t))};
}

static void release(struct packed_lists *lists)
{
	free(lists->first);
	free(lists->items);
}

static void append(struct packed_lists *lists, uint32_t process, uint32_t item)
{
	lists->items[lists->first[process + 1]++] = item;
}

void process_lists_init(struct process_lists *lists, const struct forest *forest)
{
	size_t count = forest->processes.count;
	*lists = (struct process_lists){forest, allocate(count, count), allocate(count, forest->execs.count),
	                                xcalloc(count, sizeof(uint32_t))};
	for (uint32_t process = 0; process < count; process++) {
		const struct forest_process *node = &forest->processes.items[process];
		lists->children.first[process + 1] = lists->children.first[process];
		for (uint32_t child = node->first_child; child != FOREST_NONE;
		     child = forest->processes.items[child].next_sibling)
			append(&lists->children, process, child);
		lists->execs.first[process + 1] = lists->execs.first[process];
		for (uint32_t exec = node->first_exec; exec != FOREST_NONE; exec = forest->execs.items[exec].successor)
			append(&lists->execs, process, exec);

		struct siblings children = process_lists_children(lists, process);
		uint32_t *by_end = lists->children_by_end + lists->children.first[process];
		memcpy(by_end, children.items, children.count * sizeof(*by_end));
		indexes_sort(by_end, children.count, indexes_by_process_end, forest);
	}
}

void process_lists_deinit(struct process_lists *lists)
{
	release(&lists->children);
	release(&lists->execs);
	free(lists->children_by_end);
}

typedef int64_t start_getter(const struct forest *forest, uint32_t index);

static int64_t start_of_process(const struct forest *forest, uint32_t process)
{
	return forest_process_span(forest, process).start_ns;
}

static int64_t start_of_exec(const struct forest *forest, uint32_t exec)
{
	return forest->execs.items[exec].start_ns;
}

static ALWAYS_INLINE size_t count_before(const struct forest *forest, struct siblings list,
                                         start_getter *start_of, int64_t time_ns)
{
	size_t low = 0, high = list.count;
	while (low < high) {
		size_t middle = low + (high - low) / 2;
		if (start_of(forest, list.items[middle]) < time_ns)
			low = middle + 1;
		else
			high = middle;
	}
	return low;
}

size_t process_lists_children_before(const struct process_lists *lists, uint32_t process, int64_t time_ns)
{
	return count_before(lists->forest, process_lists_children(lists, process), start_of_process, time_ns);
}

size_t process_lists_execs_before(const struct process_lists *lists, uint32_t process, int64_t time_ns)
{
	return count_before(lists->forest, process_lists_execs(lists, process), start_of_exec, time_ns);
}

static ALWAYS_INLINE int64_t next_start(const struct forest *forest, struct siblings list,
                                        start_getter *start_of, int64_t time_ns)
{
	size_t at = count_before(forest, list, start_of, time_ns);
	return at < list.count ? start_of(forest, list.items[at]) : INT64_MAX;
}

int64_t process_lists_next_action(const struct process_lists *lists, uint32_t process, int64_t time_ns)
{
	const struct forest *forest = lists->forest;
	int64_t fork_ns = next_start(forest, process_lists_children(lists, process), start_of_process, time_ns);
	int64_t exec_ns = next_start(forest, process_lists_execs(lists, process), start_of_exec, time_ns);
	return MIN(MIN(fork_ns, exec_ns), forest_process_span(forest, process).end_ns);
}
