/* Cuts a forest down to one exec, those that replaced it, and all that they started. */
#include "forest_parts.h"

/* By process, for the caller to free: whether it is the exec's own, or was forked by it or later below it. */
static bool *find_processes_below(const struct forest *forest, uint32_t exec)
{
	const struct forest_process *processes = forest->processes.items;
	uint32_t root = forest->execs.items[exec].process;
	bool *is_below = xcalloc(forest->processes.count, sizeof(*is_below));
	struct indexes pending = {0};
	VECTOR_PUSH(&pending, root);
	while (pending.count) {
		uint32_t at = pending.items[--pending.count];
		is_below[at] = true;
		for (uint32_t child = processes[at].first_child; child != FOREST_NONE;
		     child = processes[child].next_sibling) {
			uint32_t owner = processes[child].owner;
			if (at != root ||
			    (owner != FOREST_NONE && owner >= exec && forest->execs.items[owner].process == root))
				VECTOR_PUSH(&pending, child);
		}
	}
	VECTOR_FREE(&pending);
	return is_below;
}

/* This and keep_execs() return the new index for each old one, or FOREST_NONE. The caller frees the array. */
static uint32_t *keep_processes(struct forest *forest, uint32_t exec)
{
	AUTO_FREE bool *is_below = find_processes_below(forest, exec);
	uint32_t *moved_to = indexes_create_unset(forest->processes.count), kept = 0;
	for (uint32_t i = 0; i < forest->processes.count; i++)
		if (is_below[i])
			forest->processes.items[moved_to[i] = kept++] = forest->processes.items[i];
	forest->processes.count = kept;
	return moved_to;
}

static uint32_t *keep_execs(struct forest *forest, uint32_t exec, const uint32_t *new_processes)
{
	uint32_t root = forest->execs.items[exec].process;
	uint32_t *moved_to = indexes_create_unset(forest->execs.count), kept = 0;
	for (uint32_t i = 0; i < forest->execs.count; i++) {
		struct forest_exec node = forest->execs.items[i];
		bool is_earlier = node.process == root && i < exec;
		node.process = new_processes[node.process];
		if (node.process != FOREST_NONE && !is_earlier)
			forest->execs.items[moved_to[i] = kept++] = node;
		forest->index_by_id[node.exec->id] = moved_to[i];
	}
	forest->execs.count = kept;
	return moved_to;
}

void forest_narrow(struct forest *forest, uint32_t exec)
{
	int64_t start_ns = forest_exec_span(forest, exec).start_ns;
	size_t process_count = forest->processes.count, exec_count = forest->execs.count;
	AUTO_FREE uint32_t *new_processes = keep_processes(forest, exec);
	AUTO_FREE uint32_t *new_execs = keep_execs(forest, exec, new_processes);
	struct indexes processes = {new_processes, process_count}, execs = {new_execs, exec_count};
	forest_renumber_evidence(forest, processes, execs);
	VECTOR_EACH(node, &forest->processes) {
		node->span = span_from(start_ns, node->span);
		node->parent = renumbered(processes, node->parent);
		node->owner = renumbered(execs, node->owner);
	}
	forest->is_narrowed = true;
}
