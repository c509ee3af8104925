#include "tree/forest.h"

#include "forest_labels.h"
#include "indexes.h"

/* Ids and serials are nearly the order of start, so filing by them leaves little to sort. */
static void file_arrival(struct forest_arrivals *arrivals, size_t number, void *item)
{
	while (arrivals->count <= number)
		VECTOR_PUSH(arrivals, NULL);
	arrivals->items[number] = item;
}

static void keep_exec(void *context, struct exec *exec)
{
	struct forest *forest = context;
	file_arrival(&forest->execs_by_id, exec->id, exec_retain(exec));
}

static void keep_process(void *context, struct process *process)
{
	struct forest *forest = context;
	file_arrival(&forest->processes_by_serial, process->serial, process_retain(process));
}

static void keep_wait(void *context, const struct process *waiter, const struct process *peer,
                      const struct wait_evidence *evidence)
{
	struct forest *forest = context;
	VECTOR_PUSH(&forest->waits, {waiter->serial, peer->serial, *evidence});
}

struct model_consumer forest_consumer(struct forest *forest)
{
	alloc_return_large_blocks();
	return (struct model_consumer){.on_exec = keep_exec,
	                               .on_process = keep_process,
	                               .on_wait = keep_wait,
	                               .context = forest,
	                               .keeps_everything = true};
}

void forest_deinit(struct forest *forest)
{
	VECTOR_EACH(node, &forest->execs)
		exec_release(node->exec);
	VECTOR_EACH(node, &forest->processes)
		process_release(node->process);
	VECTOR_EACH(exec, &forest->execs_by_id)
		exec_release(*exec);
	VECTOR_EACH(process, &forest->processes_by_serial)
		process_release(*process);
	VECTOR_FREE(&forest->execs_by_id);
	VECTOR_FREE(&forest->processes_by_serial);
	VECTOR_FREE(&forest->execs);
	VECTOR_FREE(&forest->processes);
	VECTOR_FREE(&forest->labels);
	VECTOR_FREE(&forest->waits);
	buffer_deinit(&forest->label_text);
	free(forest->index_by_id);
	*forest = (struct forest){0};
}

static int compare_execs(const void *a, const void *b, void *by_id)
{
	void *const *execs = by_id;
	return exec_compare_start(execs[*(const uint32_t *)a], execs[*(const uint32_t *)b]);
}

static int compare_processes(const void *left, const void *right, void *by_serial)
{
	void *const *processes = by_serial;
	const struct process *a = processes[*(const uint32_t *)left], *b = processes[*(const uint32_t *)right];
	return a->start_ns != b->start_ns ? COMPARE(a->start_ns, b->start_ns) : COMPARE(a->serial, b->serial);
}

/* The numbers in use, for the caller to free. */
static struct indexes sort_arrivals(const struct forest_arrivals *arrivals, index_order *order)
{
	struct indexes numbers = {0};
	VECTOR_RESERVE(&numbers, arrivals->count);
	for (uint32_t i = 0; i < arrivals->count; i++)
		if (arrivals->items[i])
			VECTOR_PUSH(&numbers, i);
	indexes_sort(numbers.items, numbers.count, order, arrivals->items);
	return numbers;
}

static struct span span_from(int64_t earliest_ns, struct span span)
{
	int64_t start_ns = MAX(span.start_ns, earliest_ns);
	return (struct span){start_ns, MAX(start_ns, span.end_ns)};
}

static void take_arrivals(struct forest *forest)
{
	struct indexes ids = sort_arrivals(&forest->execs_by_id, compare_execs);
	forest->id_limit = forest->execs_by_id.count;
	VECTOR_RESERVE(&forest->execs, ids.count);
	VECTOR_EACH(id, &ids)
		VECTOR_PUSH(&forest->execs, {forest->execs_by_id.items[*id]});
	VECTOR_FREE(&ids);
	VECTOR_FREE(&forest->execs_by_id);

	struct indexes serials = sort_arrivals(&forest->processes_by_serial, compare_processes);
	forest->serial_limit = forest->processes_by_serial.count;
	VECTOR_RESERVE(&forest->processes, serials.count);
	VECTOR_EACH(serial, &serials) {
		struct process *process = forest->processes_by_serial.items[*serial];
		VECTOR_PUSH(&forest->processes,
		            {process, .span = span_from(0, (struct span){process->start_ns, process->end_ns})});
	}
	VECTOR_FREE(&serials);
	VECTOR_FREE(&forest->processes_by_serial);
}

uint32_t forest_index_of(const struct forest *forest, const struct exec *exec)
{
	return exec && exec->id < forest->id_limit ? forest->index_by_id[exec->id] : FOREST_NONE;
}

static void index_execs(struct forest *forest)
{
	free(forest->index_by_id);
	forest->index_by_id = indexes_create_unset(forest->id_limit);
	for (uint32_t i = 0; i < forest->execs.count; i++)
		forest->index_by_id[forest->execs.items[i].exec->id] = i;
}

/* Each list is built from its end, so that it comes out in order of start. */
static void link_all(struct forest *forest)
{
	index_execs(forest);
	size_t serial_limit = forest->serial_limit;
	AUTO_FREE uint32_t *by_serial = indexes_create_unset(serial_limit);
	for (uint32_t i = 0; i < forest->processes.count; i++)
		by_serial[forest->processes.items[i].process->serial] = i;

	struct forest_process *processes = forest->processes.items;
	VECTOR_EACH(node, &forest->processes)
		node->first_child = node->first_exec = FOREST_NONE;
	VECTOR_EACH(node, &forest->execs)
		node->first_child = FOREST_NONE;
	forest->first_root_process = FOREST_NONE;
	for (uint32_t i = (uint32_t)forest->processes.count; i-- > 0;) {
		const struct process *parent = processes[i].process->parent;
		uint32_t above = parent && parent->serial < serial_limit ? by_serial[parent->serial] : FOREST_NONE;
		uint32_t *head = above == FOREST_NONE ? &forest->first_root_process : &processes[above].first_child;
		processes[i].parent = above;
		processes[i].next_sibling = *head;
		*head = i;
	}

	struct forest_exec *execs = forest->execs.items;
	forest->first_root_exec = FOREST_NONE;
	for (uint32_t i = (uint32_t)forest->execs.count; i-- > 0;) {
		uint32_t above = forest_index_of(forest, exec_parent(execs[i].exec));
		uint32_t *head = above == FOREST_NONE ? &forest->first_root_exec : &execs[above].first_child;
		execs[i].parent = above;
		execs[i].next_sibling = *head;
		*head = i;

		execs[i].process = by_serial[execs[i].exec->process->serial];
		execs[i].successor = processes[execs[i].process].first_exec;
		processes[execs[i].process].first_exec = i;
	}
}

static void measure_roots(struct forest *forest)
{
	for (uint32_t root = forest->first_root_process; root != FOREST_NONE;
	     root = forest->processes.items[root].next_sibling) {
		struct span span = forest_process_span(forest, root);
		if (root == forest->first_root_process)
			forest->start_ns = span.start_ns;
		forest->end_ns = MAX(forest->end_ns, span.end_ns);
	}
}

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
			uint32_t owner = forest_index_of(forest, process_owner(processes[child].process));
			if (at != root ||
			    (owner != FOREST_NONE && owner >= exec && forest->execs.items[owner].process == root))
				VECTOR_PUSH(&pending, child);
		}
	}
	VECTOR_FREE(&pending);
	return is_below;
}

/* Leaves the links stale. */
static void keep_only_below(struct forest *forest, uint32_t exec)
{
	AUTO_FREE bool *is_below = find_processes_below(forest, exec);
	uint32_t root = forest->execs.items[exec].process;
	forest->is_narrowed = true;
	int64_t start_ns = forest_exec_span(forest, exec).start_ns;
	VECTOR_EACH(node, &forest->processes)
		node->span = span_from(start_ns, node->span);
	size_t kept = 0;
	for (uint32_t i = 0; i < forest->execs.count; i++) {
		struct forest_exec node = forest->execs.items[i];
		if (is_below[node.process] && (node.process != root || i >= exec))
			forest->execs.items[kept++] = node;
		else
			exec_release(node.exec);
	}
	forest->execs.count = kept;

	kept = 0;
	for (uint32_t i = 0; i < forest->processes.count; i++) {
		if (is_below[i])
			forest->processes.items[kept++] = forest->processes.items[i];
		else
			process_release(forest->processes.items[i].process);
	}
	forest->processes.count = kept;
}

struct error *forest_finish_below(struct forest *forest, size_t id)
{
	take_arrivals(forest);
	link_all(forest);
	if (id != FOREST_WHOLE) {
		if (id >= forest->id_limit || forest->index_by_id[id] == FOREST_NONE)
			return error_format("no exec has the id %zu; `exectime tree` lists the ids", id);
		keep_only_below(forest, forest->index_by_id[id]);
		link_all(forest);
	}
	forest_labels_assign(forest);
	measure_roots(forest);
	return NULL;
}

void forest_finish(struct forest *forest)
{
	error_destroy(forest_finish_below(forest, FOREST_WHOLE));
}

struct fate forest_root_fate(const struct forest *forest)
{
	struct fate fate = {END_UNKNOWN, 0, -1};
	for (uint32_t root = forest->first_root_process; root != FOREST_NONE;
	     root = forest->processes.items[root].next_sibling) {
		fate = forest->processes.items[root].process->fate;
		if (fate.kind == END_SIGNAL || (fate.kind == END_EXIT && fate.exit_code > 0))
			break;
	}
	return fate;
}
