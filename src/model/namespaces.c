/*
 * Inside a pid namespace, a fork returns one number and the child's lines have another. Unless the log
 * translates them, the forks whose child was never seen are paired with the processes whose fork was never
 * seen.
 */
#include "state.h"

/* Pids that wrap start again here, so a lower pid comes from a new namespace. */
#define FIRST_PID_AFTER_WRAP 300
/* Without a limit, threads that never make a traced call would stay in the list for ever. */
#define UNSEEN_LIMIT 256
#define MIN_SWEEP_COUNT 64

static void keep_only(struct processes *list, bool (*is_wanted)(const struct process *))
{
	size_t kept = 0;
	VECTOR_EACH(process, list) {
		if (is_wanted(*process))
			list->items[kept++] = *process;
		else
			process_release(*process);
	}
	list->count = kept;
}

static bool is_still_unseen(const struct process *process)
{
	return !process->traced && process_is_live(process);
}

static bool is_still_unclaimed(const struct process *process)
{
	return !process->parent && !process->is_thread && !process_is_retired(process);
}

/* A task that no pid leads to would otherwise never be closed. */
static void give_up(struct model *model, struct process *unseen)
{
	if (idmap_get(&model->tasks, unseen->pid) != unseen)
		process_close(model, unseen);
	process_release(unseen);
}

void namespaces_await(struct model *model, struct process *unseen)
{
	struct processes *list = &model->unseen;
	keep_only(list, is_still_unseen);
	if (list->count == UNSEEN_LIMIT) {
		give_up(model, list->items[0]);
		memmove(list->items, list->items + 1, --list->count * sizeof(*list->items));
	}
	VECTOR_PUSH(list, unseen);
	model->pairing_is_due = true;
}

void namespaces_note_unclaimed(struct model *model, struct process *process)
{
	if (!model->summary.has_forks || process->is_original)
		return;
	if (model->unclaimed.count >= model->unclaimed_sweep_count) {
		keep_only(&model->unclaimed, is_still_unclaimed);
		model->unclaimed_sweep_count = MAX(model->unclaimed.count * 2, MIN_SWEEP_COUNT);
	}
	VECTOR_PUSH(&model->unclaimed, process_retain(process));
	model->pairing_is_due = true;
}

static bool could_be(const struct process *unseen, const struct process *seen)
{
	return is_still_unclaimed(seen) && seen->start_ns >= unseen->start_ns &&
	       !(unseen->is_thread && seen->current) && !family_is_ancestor(seen, unseen->parent);
}

/* The task was created on a guess, and no line will come from it. */
static void discard_as_placeholder(struct model *model, struct process *unseen)
{
	unseen->is_placeholder = true;
	if (idmap_get(&model->tasks, unseen->pid) == unseen)
		process_release(idmap_remove(&model->tasks, unseen->pid));
	process_close(model, unseen);
}

/* A thread that execs has no event under its own id, and under -qq neither has a thread that makes no traced
 * call. */
static bool is_gone_unseen(const struct model *model, const struct process *thread)
{
	const struct process *process = thread->parent;
	if (process_is_live(process) && !(process->current && process->current != thread->owner))
		return false;
	for (size_t i = model->unclaimed.count, looked = 0; i-- > 0 && looked < 2 * UNSEEN_LIMIT; looked++)
		if (could_be(thread, model->unclaimed.items[i]))
			return false;
	return true;
}

/* Each such thread would leave one more fork than there are new tasks, and then no later fork could be paired.
 */
static void drop_gone_threads(struct model *model)
{
	VECTOR_EACH(process, &model->unseen)
		if ((*process)->is_thread && is_still_unseen(*process) && is_gone_unseen(model, *process))
			discard_as_placeholder(model, *process);
}

/* `seen` takes over everything that is known from the fork. */
static void pair(struct model *model, struct process *unseen, struct process *seen)
{
	struct process *parent = unseen->parent;
	parent->in_namespace |= !unseen->is_placeholder;
	if (unseen->is_thread) {
		if (!process_is_retired(parent))
			family_merge_thread(model, parent, seen);
	} else {
		seen->start_ns = unseen->start_ns;
		seen->awaited |= unseen->awaited;
		family_link(model, seen, parent, unseen->owner);
		if (unseen->stacks && seen->stacks) {
			seen->stacks->fork = unseen->stacks->fork;
			seen->stacks->before_fork = unseen->stacks->before_fork;
		} else if (unseen->stacks) {
			seen->stacks = unseen->stacks;
			unseen->stacks = NULL;
		}
		if (unseen->inner_pid)
			family_set_inner_pid(model, seen, unseen->inner_pid);
	}
	discard_as_placeholder(model, unseen);
}

static bool is_surely_inner(const struct process *unseen)
{
	return unseen->is_placeholder || unseen->parent->in_namespace || unseen->pid < FIRST_PID_AFTER_WRAP;
}

/* Pids are handed out in the same order inside a namespace and outside it. */
static int compare_pids(const void *left, const void *right)
{
	const struct process *a = *(struct process *const *)left, *b = *(struct process *const *)right;
	return a->pid != b->pid ? COMPARE(a->pid, b->pid) : COMPARE(a->serial, b->serial);
}

static void pair_in_order(struct model *model, struct processes *unseen, struct processes *seen)
{
	VECTOR_SORT(unseen, compare_pids);
	VECTOR_SORT(seen, compare_pids);
	for (size_t i = 0; i < unseen->count; i++) {
		/* Pids from different namespaces have no order. Siblings share a namespace, as do pids with a constant
		 * offset. */
		bool in_step =
		    seen->items[i]->pid - seen->items[0]->pid == unseen->items[i]->pid - unseen->items[0]->pid;
		bool is_comparable = in_step || unseen->items[i]->parent == unseen->items[0]->parent;
		model->summary.guessed_namespace |= seen->count > unseen->count || !is_comparable;
		if (could_be(unseen->items[i], seen->items[i]))
			pair(model, unseen->items[i], seen->items[i]);
	}
}

void namespaces_pair(struct model *model)
{
	/* A fork that has not returned may yet claim one of the new tasks. */
	if (model->open_forks)
		return;
	model->pairing_is_due = false;
	drop_gone_threads(model);
	keep_only(&model->unseen, is_still_unseen);
	if (!model->unseen.count)
		return;

	struct processes unseen = {0}, seen = {0};
	int64_t earliest_ns = INT64_MAX;
	VECTOR_EACH(process, &model->unseen) {
		if (is_surely_inner(*process)) {
			VECTOR_PUSH(&unseen, *process);
			earliest_ns = MIN(earliest_ns, (*process)->start_ns);
		}
	}
	for (size_t i = model->unclaimed.count, looked = 0; i-- > 0 && looked < 2 * UNSEEN_LIMIT; looked++)
		if (is_still_unclaimed(model->unclaimed.items[i]) && model->unclaimed.items[i]->start_ns >= earliest_ns)
			VECTOR_PUSH(&seen, model->unclaimed.items[i]);
	if (seen.count >= unseen.count)
		pair_in_order(model, &unseen, &seen);
	VECTOR_FREE(&unseen);
	VECTOR_FREE(&seen);
}

struct process *namespaces_identify(struct model *model, struct process *unseen)
{
	/* Under -qq, a child that makes no traced call has no line even though its pid is the log's own. */
	if (unseen->forked_untraced || !unseen->parent ||
	    (!model->shows_exits && !(unseen->inner_pid && is_surely_inner(unseen))))
		return unseen;
	struct process *best = NULL;
	size_t candidates = 0;
	for (size_t i = model->unclaimed.count, looked = 0; i-- > 0 && looked < 2 * UNSEEN_LIMIT; looked++) {
		struct process *seen = model->unclaimed.items[i];
		if (!could_be(unseen, seen) || (model->shows_exits && seen->evidence == EVIDENCE_NONE))
			continue;
		candidates++;
		if (!best || (seen->evidence != EVIDENCE_NONE) >= (best->evidence != EVIDENCE_NONE))
			best = seen;
	}
	if (!best)
		return unseen;
	model->summary.guessed_namespace |= candidates > 1;
	process_retain(unseen);
	if (!unseen->inner_pid)
		family_set_inner_pid(model, unseen, unseen->pid);
	pair(model, unseen, best);
	process_release(unseen);
	return best;
}

void namespaces_finish(struct model *model)
{
	model->open_forks = 0;
	namespaces_pair(model);
	VECTOR_EACH(process, &model->unseen)
		give_up(model, *process);
	VECTOR_EACH(process, &model->unclaimed)
		process_release(*process);
	VECTOR_FREE(&model->unseen);
	VECTOR_FREE(&model->unclaimed);
}
