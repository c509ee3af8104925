/* Each process's children and execs as arrays, in which the critical path can search by time. */
#pragma once
#include "tree/forest.h"

/** A process's children or execs, as indexes in order of start. */
struct siblings {
	const uint32_t *items;
	size_t count;
};

/** Lists that lie end to end, in order of process. */
struct packed_lists {
	uint32_t *first; /* by process, with one more at the end */
	uint32_t *items;
};

struct process_lists {
	const struct forest *forest;
	struct packed_lists children, execs;
	uint32_t *children_by_end; /* laid out as `children` */
};

void process_lists_init(struct process_lists *lists, const struct forest *forest);
void process_lists_deinit(struct process_lists *lists);

static inline struct siblings process_lists_children(const struct process_lists *lists, uint32_t process)
{
	const uint32_t *first = lists->children.first + process;
	return (struct siblings){lists->children.items + first[0], first[1] - first[0]};
}

static inline const uint32_t *process_lists_children_by_end(const struct process_lists *lists, uint32_t process)
{
	return lists->children_by_end + lists->children.first[process];
}

static inline struct siblings process_lists_execs(const struct process_lists *lists, uint32_t process)
{
	const uint32_t *first = lists->execs.first + process;
	return (struct siblings){lists->execs.items + first[0], first[1] - first[0]};
}

/** How many of a process's children start before `time_ns`. */
size_t process_lists_children_before(const struct process_lists *lists, uint32_t process, int64_t time_ns);
size_t process_lists_execs_before(const struct process_lists *lists, uint32_t process, int64_t time_ns);
/** The process's first fork, exec or exit from `time_ns` on. */
int64_t process_lists_next_action(const struct process_lists *lists, uint32_t process, int64_t time_ns);
