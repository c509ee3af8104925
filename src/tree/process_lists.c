#include "process_lists.h"

#include "indexes.h"

static struct packed_lists allocate(size_t process_count, size_t item_count)
{
	return (struct packed_lists){xcalloc(process_count + 1, sizeof(uint32_t)),
	                             xcalloc(item_count, sizeof(uint32_t))};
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
	free(lists->children.first);
	free(lists->children.items);
	free(lists->execs.first);
	free(lists->execs.items);
	free(lists->children_by_end);
}

static int64_t start_of_process(const void *forest, uint32_t process)
{
	return forest_process_span(forest, process).start_ns;
}

static int64_t start_of_exec(const void *forest, uint32_t exec)
{
	return ((const struct forest *)forest)->execs.items[exec].start_ns;
}

size_t process_lists_children_before(const struct process_lists *lists, uint32_t process, int64_t time_ns)
{
	struct siblings children = process_lists_children(lists, process);
	return indexes_count_before(children.items, children.count, start_of_process, lists->forest, time_ns);
}

size_t process_lists_execs_before(const struct process_lists *lists, uint32_t process, int64_t time_ns)
{
	struct siblings execs = process_lists_execs(lists, process);
	return indexes_count_before(execs.items, execs.count, start_of_exec, lists->forest, time_ns);
}

int64_t process_lists_next_action(const struct process_lists *lists, uint32_t process, int64_t time_ns)
{
	const struct forest *forest = lists->forest;
	struct siblings children = process_lists_children(lists, process),
	                execs = process_lists_execs(lists, process);
	size_t child = process_lists_children_before(lists, process, time_ns),
	       exec = process_lists_execs_before(lists, process, time_ns);
	int64_t fork_ns = child < children.count ? start_of_process(forest, children.items[child]) : INT64_MAX;
	int64_t exec_ns = exec < execs.count ? start_of_exec(forest, execs.items[exec]) : INT64_MAX;
	return MIN(MIN(fork_ns, exec_ns), forest_process_span(forest, process).end_ns);
}
