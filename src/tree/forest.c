#include "tree/forest.h"

#include "forest_parts.h"

/* Ids and serials are nearly in order of start, so indexing by them leaves little to sort. */
static void file_arrival(struct forest_arrivals *arrivals, size_t number, void *item)
{
	while (arrivals->count <= number)
		VECTOR_PUSH(arrivals, NULL);
	arrivals->items[number] = item;
}

static void keep_exec(void *context, struct exec *exec)
{
	struct forest *forest = context;
	file_arrival(&forest->execs_by_id, exec->id, exec);
}

static void keep_process(void *context, struct process *process)
{
	struct forest *forest = context;
	file_arrival(&forest->processes_by_serial, process->serial, process);
}

static void keep_wait(void *context, const struct process *waiter, const struct process *peer,
                      const struct wait_evidence *evidence)
{
	struct forest *forest = context;
	if (evidence->kind == WAIT_WATCHED)
		forest->is_watched = true;
	else
		VECTOR_PUSH(&forest->waits, {waiter->serial, peer->serial, *evidence});
}

static void keep_blocked(void *context, const struct process *process, struct exec *exec,
                         const struct blocked_time *time)
{
	struct forest *forest = context;
	struct forest_blocked window = {exec->id, process->serial, *time};
	window.time.on = time->on.length ? map_intern(&forest->blocked_names, time->on) : SLICE("");
	VECTOR_PUSH(&forest->blocked, window);
}

static void keep_file(void *context, const struct process *process, const struct file_version *version)
{
	struct forest *forest = context;
	struct forest_file file = {process->serial, *version};
	file.version.path = map_intern(&forest->file_paths, version->path);
	VECTOR_PUSH(&forest->files, file);
}

struct model_consumer forest_consumer(struct forest *forest)
{
	alloc_return_large_blocks();
	return (struct model_consumer){.on_exec = keep_exec,
	                               .on_process = keep_process,
	                               .on_wait = keep_wait,
	                               .on_blocked = keep_blocked,
	                               .on_file = keep_file,
	                               .context = forest,
	                               .store = &forest->store};
}

void forest_deinit(struct forest *forest)
{
	attribution_deinit(&forest->attribution);
	arena_deinit(&forest->store.execs);
	arena_deinit(&forest->store.processes);
	VECTOR_FREE(&forest->execs_by_id);
	VECTOR_FREE(&forest->processes_by_serial);
	VECTOR_FREE(&forest->execs);
	VECTOR_FREE(&forest->processes);
	VECTOR_FREE(&forest->labels);
	VECTOR_FREE(&forest->waits);
	VECTOR_FREE(&forest->blocked);
	map_deinit(&forest->blocked_names);
	VECTOR_FREE(&forest->files);
	map_deinit(&forest->file_paths);
	buffer_deinit(&forest->label_text);
	free(forest->tools);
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

/* Returns the ids or serials that are in use, sorted. The caller frees them. */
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

/* Until take_execs(), each `owner` is the id of an exec, or 0. Returns the indexes by serial, to be freed. */
static struct indexes take_processes(struct forest *forest)
{
	struct indexes serials = sort_arrivals(&forest->processes_by_serial, compare_processes);
	size_t limit = forest->processes_by_serial.count;
	struct indexes by_serial = {indexes_create_unset(limit), limit};
	for (uint32_t i = 0; i < serials.count; i++)
		by_serial.items[serials.items[i]] = i;
	VECTOR_RESERVE(&forest->processes, serials.count);
	forest->processes.count = serials.count;
	VECTOR_FREE(&serials);

	for (size_t serial = 0; serial < limit; serial++) {
		const struct process *process = forest->processes_by_serial.items[serial];
		if (!process)
			continue;
		const struct exec *owner = process_owner(process);
		forest->processes.items[by_serial.items[serial]] = (struct forest_process){
		    .span = span_from(0, (struct span){process->start_ns, process->end_ns}),
		    .cpu_ns = process->cpu_ns,
		    .parent = process->parent ? renumbered(by_serial, process->parent->serial) : FOREST_NONE,
		    .owner = owner ? owner->id : 0,
		    .fate = process->fate,
		    .reap_delay_ms = process->reap_delay_ms,
		    .awaited = process->awaited,
		    .ends_in_failed_exec = process->probe_count > 0,
		};
	}
	VECTOR_FREE(&forest->processes_by_serial);
	return by_serial;
}

/* The model's processes take twice the memory of the forest's, so they are freed before the rest is built. */
static void drop_model_processes(struct forest *forest)
{
	VECTOR_EACH(exec, &forest->execs_by_id)
		if (*exec)
			exec_make_compact(*exec);
	arena_deinit(&forest->store.processes);
}

static void take_execs(struct forest *forest, struct indexes by_serial)
{
	struct indexes ids = sort_arrivals(&forest->execs_by_id, compare_execs);
	forest->id_limit = forest->execs_by_id.count;
	forest->index_by_id = indexes_create_unset(forest->id_limit);
	VECTOR_RESERVE(&forest->execs, ids.count);
	VECTOR_EACH(id, &ids) {
		struct exec *exec = forest->execs_by_id.items[*id];
		forest->index_by_id[*id] = (uint32_t)forest->execs.count;
		VECTOR_PUSH(&forest->execs,
		            {exec, renumbered(by_serial, exec->compact.serial), .start_ns = MAX(exec->start_ns, 0)});
	}
	VECTOR_FREE(&ids);
	VECTOR_FREE(&forest->execs_by_id);
	VECTOR_EACH(node, &forest->processes)
		node->owner = node->owner ? forest->index_by_id[node->owner] : FOREST_NONE;
}

static void take_arrivals(struct forest *forest)
{
	struct indexes by_serial = take_processes(forest);
	drop_model_processes(forest);
	take_execs(forest, by_serial);
	forest_renumber_evidence(forest, by_serial, (struct indexes){forest->index_by_id, forest->id_limit});
	free(by_serial.items);
	VECTOR_EACH(wait, &forest->waits) {
		int64_t start_ns = forest_process_span(forest, wait->waiter).start_ns;
		wait->evidence.from_ns = duration_add(start_ns, wait->evidence.from_ns);
		wait->evidence.until_ns = duration_add(start_ns, wait->evidence.until_ns);
	}
}

/* Each list is built from its end, so that it comes out in order of start. */
static void link_all(struct forest *forest)
{
	struct forest_process *processes = forest->processes.items;
	VECTOR_EACH(node, &forest->processes)
		node->first_child = node->first_exec = FOREST_NONE;
	VECTOR_EACH(node, &forest->execs)
		node->first_child = FOREST_NONE;
	forest->first_root_process = FOREST_NONE;
	for (uint32_t i = (uint32_t)forest->processes.count; i-- > 0;) {
		uint32_t above = processes[i].parent;
		uint32_t *head = above == FOREST_NONE ? &forest->first_root_process : &processes[above].first_child;
		processes[i].next_sibling = *head;
		*head = i;
	}

	struct forest_exec *execs = forest->execs.items;
	forest->first_root_exec = FOREST_NONE;
	for (uint32_t i = (uint32_t)forest->execs.count; i-- > 0;) {
		struct forest_process *process = &processes[execs[i].process];
		uint32_t *head =
		    process->owner == FOREST_NONE ? &forest->first_root_exec : &execs[process->owner].first_child;
		execs[i].parent = process->owner;
		execs[i].next_sibling = *head;
		*head = i;
		execs[i].successor = process->first_exec;
		process->first_exec = i;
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

struct error *forest_finish_below(struct forest *forest, size_t id)
{
	take_arrivals(forest);
	link_all(forest);
	if (id != FOREST_WHOLE) {
		if (id >= forest->id_limit || forest->index_by_id[id] == FOREST_NONE)
			return error_format("no exec has the id %zu; `exectime tree` lists the ids", id);
		forest_narrow(forest, forest->index_by_id[id]);
		link_all(forest);
	}
	forest_labels_assign(forest);
	measure_roots(forest);
	attribution_init(&forest->attribution, forest);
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
		fate = forest->processes.items[root].fate;
		if (fate.kind == END_SIGNAL || (fate.kind == END_EXIT && fate.exit_code > 0))
			break;
	}
	return fate;
}
