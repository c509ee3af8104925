/* Moves processes and execs through the stages that state.h describes. */
#include "self_time.h"
#include "state.h"

#define PREFETCH_TURNS ((size_t)3)
#define CACHE_LINE_SIZE ((size_t)64)
#define MIN_SWEEP_COUNT 4096
/* One event closes at most the previous processes of the two pids that it names, a thread, an exec and its
 * process. */
#define CLOSED_BY_ONE_EVENT 8

static struct process *allocate_process(struct model *model)
{
	struct process *spare = model->spare_processes;
	if (spare) {
		model->spare_processes = spare->parent;
		return spare;
	}
	struct model_store *store = model->consumer.store;
	return store ? arena_take(&store->processes, sizeof(*spare)) : xmalloc(sizeof(*spare));
}

/* No consumer sees a thread, so its memory in a store is reused: a run may make millions of them. */
static void recycle_if_thread(struct model *model, struct process *process)
{
	if ((process->is_thread || process->is_placeholder) && process->references == 1) {
		process->parent = model->spare_processes;
		model->spare_processes = process;
	}
}

struct process *process_create(struct model *model, int32_t pid, int64_t start_ns)
{
	struct process *process = allocate_process(model);
	*process = (struct process){
	    .serial = ++model->serials,
	    .pid = pid,
	    .start_ns = start_ns,
	    .end_ns = UNKNOWN,
	    .cpu_ns = UNKNOWN,
	    .fate = {END_UNKNOWN, 0, -1},
	    .references = model_first_holds(model),
	    .first_exec_ns = UNKNOWN,
	    .last_event_ns = start_ns,
	    .is_original = model->live_count == 0,
	};
	model->live_count++;
	return process;
}

/* Under -qq no line says that a thread has gone, so its entry outlives its process. */
static void sweep_threads(struct model *model)
{
	VECTOR(int64_t) stale = {0};
	for (size_t i = 0; i < model->tasks.capacity; i++) {
		struct process *process = model->tasks.slots[i].value;
		if (process && process_is_retired(family_thread_group(process)) &&
		    process->pid != model->tasks.slots[i].key)
			VECTOR_PUSH(&stale, model->tasks.slots[i].key);
	}
	VECTOR_EACH(tid, &stale)
		process_release(idmap_remove(&model->tasks, *tid));
	VECTOR_FREE(&stale);
	model->tasks_sweep_count = MAX(model->tasks.count * 2, MIN_SWEEP_COUNT);
}

void tasks_bind(struct model *model, int32_t tid, struct process *process)
{
	struct process *before = idmap_put(&model->tasks, tid, process_retain(process));
	if (before && before != process && before->pid == tid) {
		process->reuses_pid |= process->pid == tid;
		process_close(model, before);
	}
	process_release(before);
	idmap_prefetch(&model->tasks, (int64_t)tid + 1); /* the next new task is likely to get it */
	if (model->tasks.count > model->tasks_sweep_count)
		sweep_threads(model);
}

bool model_hides_deaths(const struct model *model)
{
	bool exit_is_overdue =
	    model->first_exit_group_ns != UNKNOWN && model->now_ns - model->first_exit_group_ns > NS_PER_SECOND;
	return !model->shows_exits && (model->saw_proof_of_exit || exit_is_overdue);
}

void process_note_death(struct process *process, enum evidence evidence, int64_t time_ns, struct fate fate)
{
	if (process_is_retired(process))
		return;
	bool is_better = evidence > process->evidence;
	if (is_better || (evidence == process->evidence && time_ns < process->end_ns)) {
		process->evidence = (uint8_t)evidence;
		process->end_ns = time_ns;
	}
	bool lacks_status = process->fate.exit_code < 0 && !process->fate.signal;
	if (fate.kind != END_UNKNOWN && (is_better || lacks_status))
		process->fate = fate;
	/* The wait did not ask for the status. Even -qq shows a death by a signal, so this was an exit. */
	if (process->fate.kind == END_UNKNOWN)
		process->fate.kind = END_EXIT;
}

static struct closed *closed_at(struct model *model, size_t index)
{
	return &model->closed[(model->closed_first + index) % CLOSED_QUEUE_SIZE];
}

/* No span of a child can still start or end before the end of the oldest closed entry. */
static int64_t horizon_ns(struct model *model)
{
	return model->closed_count ? closed_at(model, 0)->end_ns : model->now_ns;
}

void process_count_in_owner(struct model *model, struct process *process)
{
	if (process->counts_in_owner || process->first_exec_ns == UNKNOWN)
		return;
	struct exec *owner = process_owner(process);
	process->counts_in_owner = owner;
	if (owner)
		self_time_add(owner, EDGE_START, process->first_exec_ns, horizon_ns(model));
}

bool process_find_exec_at(const struct model *model, const struct process *process, int64_t time_ns,
                          struct exec **exec)
{
	*exec = process->current;
	if (!*exec || (*exec)->start_ns <= time_ns)
		return true;
	*exec = NULL;
	if (time_ns < process->first_exec_ns)
		return true;
	for (size_t i = model->closed_count; i-- > 0;) {
		*exec = model->closed[(model->closed_first + i) % CLOSED_QUEUE_SIZE].exec;
		if (*exec && (*exec)->process == process && (*exec)->start_ns <= time_ns)
			return true;
	}
	return false;
}

static void settle_exec(struct model *model, struct exec *exec)
{
	if (!exec->is_retired || exec->open_children)
		return;
	int64_t uncovered_ns = self_time_finish(exec);
	bool parents_unknown = !model->summary.has_forks && model->summary.process_count > 1;
	exec->self_ns = exec->hides_child || parents_unknown ? UNKNOWN : uncovered_ns;
	usage_settle(exec);
	tracer_time_settle(model, exec);
	if (model->consumer.on_exec)
		model->consumer.on_exec(model->consumer.context, exec);
}

/* A fork that never made an exec is held open by its children, so one death may settle a whole chain. */
static void settle_process(struct model *model, struct process *process)
{
	for (; process_is_retired(process) && !process->open_children; process = process->parent) {
		if (!process->is_placeholder && !process->is_thread && model->consumer.on_process)
			model->consumer.on_process(model->consumer.context, process);
		if (!process->parent)
			return;
		if (process->owner) {
			process->owner->hides_child |= process->hides_child;
			process->owner->open_children--;
			settle_exec(model, process->owner);
			return;
		}
		process->parent->hides_child |= process->hides_child;
		process->parent->open_children--;
	}
}

static void retire_exec(struct model *model, struct exec *exec)
{
	exec->is_retired = true;
	settle_exec(model, exec);
	exec_release(exec);
}

/* Without fork lines a daemon has no known parent either, and it is no root. */
static bool is_root(const struct model *model, const struct process *process)
{
	return !process->parent && (process->is_original || model->summary.has_forks);
}

static void note_in_summary(struct model *model, struct process *process)
{
	struct summary *summary = &model->summary;
	/* In a log that shows exits, one that exits without a line was not traced. */
	bool hidden = process->forked_untraced || !model->names_tasks ||
	              (model->shows_exits && process->fate.kind == END_EXIT);
	bool is_untraced = !process->traced && !process->is_placeholder && !process->is_thread && hidden;
	summary->has_untraced_children |= is_untraced;
	/* If this process's fork is missing, siblings whose deaths were never reported may be missing too. */
	process->hides_child |= is_untraced || process->linked_by_report;

	/* In a complete log, this was a thread whose clone3 the filter hid. */
	summary->unparented_count += !process->saw_start && process->has_children && !process->parent &&
	                             !process->is_original && summary->has_forks && !summary->lacks_head;
	if (!process->saw_start)
		return;
	summary->unparented_count +=
	    summary->has_forks && (process->linked_by_report || (!process->parent && !process->is_original));
	if (!is_root(model, process))
		return;
	summary->run_count += process->is_original;
	summary->cut_off |= process->fate.kind == END_UNKNOWN;
	if (!summary->root_failed && (process->fate.kind == END_SIGNAL || process->fate.exit_code > 0)) {
		summary->root_failed = true;
		summary->root_fate = process->fate;
	}
}

static void end_last_exec(struct model *model, struct process *process, struct exec *exec)
{
	exec->duration_ns = process->end_ns - exec->start_ns;
	exec->fate = process->fate;
	model->summary.unfinished_exec_count += exec->fate.kind == END_UNKNOWN;
	usage_note_end(model, process, exec);
	retire_exec(model, exec);
}

static void forget_key(struct idmap *map, int64_t key, struct process *process)
{
	if (idmap_get(map, key) == process)
		process_release(idmap_remove(map, key));
}

static void retire_process(struct model *model, struct process *process)
{
	struct exec *last = process->current;
	process->current = NULL;
	process->end_ns = MAX(process->end_ns, process->start_ns);
	if (last)
		process->end_ns = MAX(process->end_ns, last->start_ns);
	process->stage = STAGE_RETIRED;
	if (process->stacks)
		process->stacks->fork_ns = process->start_ns;
	note_in_summary(model, process);

	process_count_in_owner(model, process);
	if (process->counts_in_owner)
		self_time_add(process_owner(process), EDGE_END, MAX(process->end_ns, process->first_exec_ns),
		              horizon_ns(model));
	if (last)
		end_last_exec(model, process, last);
	else
		usage_note_end(model, process, NULL);
	settle_process(model, process);
	if (model->folders.count)
		folders_forget(model, process);

	if (!model->consumer.store || process->is_reaped || !process->parent)
		forget_key(&model->tasks, process->pid, process);
	if (process->inner_pid && process->parent)
		forget_key(&model->inner_pids, inner_key(process->parent, process->inner_pid), process);
	ancestry_trim(model, process);
	process_release(process);
	if (model->consumer.store)
		recycle_if_thread(model, process);
}

/* An entry at the end of the queue has left the CPU cache, so prefetch its process, and then its exec. */
static void prefetch_next(struct model *model)
{
	if (model->closed_count <= 2 * PREFETCH_TURNS)
		return;
	const struct process *far = closed_at(model, 2 * PREFETCH_TURNS)->process,
	                     *near = closed_at(model, PREFETCH_TURNS)->process;
	if (far) {
		__builtin_prefetch(far);
		__builtin_prefetch(&far->current);
		__builtin_prefetch(&far->probe_count);
	}
	if (near)
		idmap_prefetch(&model->tasks, near->pid);
	if (near && near->current) {
		for (size_t offset = 0; offset < 4 * CACHE_LINE_SIZE; offset += CACHE_LINE_SIZE)
			__builtin_prefetch((const char *)near->current + offset);
	}
}

static void retire_oldest(struct model *model)
{
	prefetch_next(model);
	struct closed oldest = *closed_at(model, 0);
	model->closed_first++;
	model->closed_count--;
	if (oldest.process)
		retire_process(model, oldest.process);
	else
		retire_exec(model, oldest.exec);
}

void lifecycle_make_room(struct model *model)
{
	while (model->closed_count > CLOSED_QUEUE_SIZE - CLOSED_BY_ONE_EVENT)
		retire_oldest(model);
}

static void enqueue(struct model *model, struct closed closed)
{
	if (model->closed_count == CLOSED_QUEUE_SIZE)
		retire_oldest(model);
	*closed_at(model, model->closed_count++) = closed;
}

void process_close(struct model *model, struct process *process)
{
	if (!process_is_live(process))
		return;
	process->stage = STAGE_CLOSED;
	model->live_count--;
	if (process->is_counted_live && process->parent && process->parent->live_children)
		process->parent->live_children--;
	if (process->evidence == EVIDENCE_NONE)
		process->end_ns =
		    model_hides_deaths(model) && !is_root(model, process) ? process->last_event_ns : model->now_ns;
	enqueue(model, (struct closed){process_retain(process), NULL, process->end_ns});
}

void exec_close(struct model *model, struct exec *exec, int64_t end_ns)
{
	exec->duration_ns = MAX(end_ns - exec->start_ns, 0);
	exec->fate = (struct fate){END_EXEC, 0, -1};
	enqueue(model, (struct closed){NULL, exec, end_ns});
}

static int compare_serials(const void *left, const void *right)
{
	return COMPARE((*(struct process *const *)left)->serial, (*(struct process *const *)right)->serial);
}

static void release_process(void *process)
{
	process_release(process);
}

/* If the process had died, its parent's pending wait would have returned it. */
static bool is_still_awaited(const struct process *process)
{
	const struct process *parent = process->parent ? family_thread_group(process->parent) : NULL;
	return parent && parent->evidence == EVIDENCE_NONE && !process_is_retired(parent) && !process->is_thread &&
	       (parent->waits_for_any || process->is_asked_for);
}

void lifecycle_finish(struct model *model)
{
	struct processes live = {0};
	for (size_t i = 0; i < model->tasks.capacity; i++) {
		struct process *process = model->tasks.slots[i].value;
		if (process && process_is_live(process))
			VECTOR_PUSH(&live, process_retain(process));
	}
	VECTOR_SORT(&live, compare_serials);
	VECTOR_EACH(process, &live)
		if (is_still_awaited(*process))
			(*process)->last_event_ns = model->now_ns;
	VECTOR_EACH(process, &live) {
		process_close(model, *process);
		process_release(*process);
	}
	VECTOR_FREE(&live);

	while (model->closed_count)
		retire_oldest(model);
	idmap_deinit(&model->tasks, release_process);
	idmap_deinit(&model->inner_pids, release_process);
}
