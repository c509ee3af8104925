#include "process_lists.h"

#include "indexes.h"

static struct timed_lists allocate(size_t process_count, size_t item_count)
{
	return (struct timed_lists){xcalloc(process_count + 1, sizeof(uint32_t)),
	                            xcalloc(item_count, sizeof(uint32_t)), xcalloc(item_count, sizeof(uint64_t))};
}

static void release(struct timed_lists *lists)
{
	free(lists->first);
	free(lists->items);
	free(lists->starts_ns);
}

static void append(struct timed_lists *lists, uint32_t process, uint32_t item, struct span span)
{
	uint32_t at = lists->first[process + 1]++;
	lists->items[at] = item;
	lists->starts_ns[at] = (uint64_t)span.start_ns;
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
			append(&lists->children, process, child, forest_process_span(forest, child));
		lists->execs.first[process + 1] = lists->execs.first[process];
		for (uint32_t exec = node->first_exec; exec != FOREST_NONE; exec = forest->execs.items[exec].successor)
			append(&lists->execs, process, exec, forest_exec_span(forest, exec));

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

size_t process_lists_count_before(const struct timed_lists *lists, uint32_t process, int64_t time_ns)
{
	uint32_t first = lists->first[process], count = lists->first[process + 1] - first;
	return time_ns > 0
	           ? vector_count_up_to(lists->starts_ns + first, count, sizeof(uint64_t), 0, (uint64_t)time_ns - 1)
	           : 0;
}

static int64_t next_start(const struct timed_lists *lists, uint32_t process, int64_t time_ns)
{
	size_t at = lists->first[process] + process_lists_count_before(lists, process, time_ns);
	return at < lists->first[process + 1] ? (int64_t)lists->starts_ns[at] : INT64_MAX;
}

int64_t process_lists_next_action(const struct process_lists *lists, uint32_t process, int64_t time_ns)
{
	int64_t fork_ns = next_start(&lists->children, process, time_ns);
	int64_t exec_ns = next_start(&lists->execs, process, time_ns);
	int64_t exit_ns = forest_process_span(lists->forest, process).end_ns;
	return MIN(MIN(fork_ns, exec_ns), exit_ns);
}
