/* Finds the process that currently has a pid, and links processes to their parents. */
#include "state.h"

/* A child is seen before its fork by a few generations at most. Looking further would only cost time. */
#define ANCESTRY_CHECK_LIMIT 4096

/* Whether a line shows that the pid has been reused, given what is known of its previous process. */
static bool shows_pid_reuse(const struct model *model, const struct process *holder, const struct event *event)
{
	bool is_leader = holder->pid == event->tid;
	if (process_is_retired(holder) || (is_leader && holder->evidence == EVIDENCE_DEATH))
		return true;
	/* An exec always completes under the leader's id, so this thread has ended, and -qq hid that. */
	if (!is_leader)
		return event->kind == EVENT_EXEC;
	if (event->kind == EVENT_DEATH || holder->evidence == EVIDENCE_NONE)
		return false;
	/* The threads of a dying process still finish their calls, but start nothing. */
	if (holder->evidence == EVIDENCE_EXIT_GROUP && !holder->is_reaped)
		return event->kind == EVENT_EXEC && event->exec.former_tid == TID_UNNAMED &&
		       event->time_ns >= holder->end_ns;
	return !process_is_live(holder) || !model->shows_exits || event->kind == EVENT_EXEC;
}

struct process *family_find_task(struct model *model, const struct event *event)
{
	struct process *process = idmap_get(&model->tasks, event->tid);
	if (process && process->is_thread && !process->is_absorbed) {
		/* The task was expected under an unknown id, but has appeared under the id that its clone returned. */
		family_merge_thread(model, process->parent, process);
		process = idmap_get(&model->tasks, event->tid);
	}
	if (process && process->is_absorbed) {
		/* This thread was started by a task that was not yet known to be a thread itself. */
		process = family_thread_group(process);
		process_release(idmap_put(&model->tasks, event->tid, process_retain(process)));
	}
	if (!process || shows_pid_reuse(model, process, event)) {
		if (process && process->pid == event->tid)
			process_close(model, process);
		/* The first process was there from the log's first line, which need not be an event. */
		process = process_create(model, event->tid, model->serials ? event->time_ns : 0);
		tasks_bind(model, event->tid, process);
		namespaces_note_unclaimed(model, process);
		process_release(process);
	}
	model->summary.process_count += !process->traced;
	process->traced = true;
	process->last_event_ns = MAX(process->last_event_ns, event->time_ns);
	return process;
}

void family_link(struct model *model, struct process *child, struct process *parent, struct exec *owner)
{
	child->parent = process_retain(parent);
	child->shortcut = parent;
	child->owner = exec_retain(owner);
	child->in_namespace |= parent->in_namespace;
	if (owner)
		owner->open_children++;
	else
		parent->open_children++;
	parent->has_children |= !child->is_thread;
	parent->is_linked_to = true;
	if (model->folders.count)
		folders_inherit(model, child);
	process_count_in_owner(model, child);
}

bool family_is_ancestor(const struct process *candidate, const struct process *process)
{
	if (!candidate->is_linked_to)
		return candidate == process;
	for (int steps = 0; process && steps < ANCESTRY_CHECK_LIMIT; steps++, process = process->parent)
		if (process == candidate)
			return true;
	return process; /* in doubt, make no link that could close a loop */
}

void family_merge_thread(struct model *model, struct process *process, struct process *thread)
{
	process_retain(thread);
	model->summary.process_count -= thread->traced;
	if (thread->evidence == EVIDENCE_EXIT_GROUP)
		process_note_death(process, EVIDENCE_EXIT_GROUP, thread->end_ns, thread->fate);
	/* Children that the thread forked earlier keep it as their parent, and reach the process through it. */
	thread->is_thread = !thread->has_children;
	thread->is_absorbed = true;
	folders_note_thread(model, process, thread);
	if (!thread->parent)
		family_link(model, thread, process, process->current);

	bool is_alive = thread->evidence != EVIDENCE_DEATH;
	process_close(model, thread);
	if (idmap_get(&model->tasks, thread->pid) == thread) {
		process_release(idmap_remove(&model->tasks, thread->pid));
		if (is_alive)
			tasks_bind(model, thread->pid, process);
	}
	process_release(thread);
}

/* The process that was logged under `tid` before the fork that made it returned, if there is one. */
static struct process *find_early_child(const struct model *model, const struct process *parent, int32_t tid,
                                        int64_t fork_ns)
{
	struct process *early = idmap_get(&model->tasks, tid);
	if (!early || early->pid != tid || process_is_retired(early) || family_is_ancestor(early, parent))
		return NULL;
	/* Another thread may even have learned of its death before the fork returned. */
	if (early->parent && !(early->linked_by_report && early->parent == parent))
		return NULL;
	return early->evidence == EVIDENCE_NONE || early->start_ns >= fork_ns ? early : NULL;
}

void family_absorb_thread(struct model *model, struct process *process, int32_t tid)
{
	struct process *thread = idmap_get(&model->tasks, tid);
	if (thread && thread != process && thread->pid == tid && !thread->current && process_is_live(thread) &&
	    !family_is_ancestor(thread, process))
		family_merge_thread(model, process, thread);
	/* The leader's id is the thread's from now on. */
	if (tid != process->pid && idmap_get(&model->tasks, tid) == process)
		process_release(idmap_remove(&model->tasks, tid));
}

void family_set_inner_pid(struct model *model, struct process *child, int32_t pid)
{
	child->inner_pid = pid;
	struct process *before =
	    idmap_put(&model->inner_pids, inner_key(child->parent, pid), process_retain(child));
	child->reuses_pid |= before && before != child && (before->traced || before->reuses_pid);
	process_release(before);
}

static struct process *create_child(struct model *model, struct process *parent, int32_t pid,
                                    const struct event *event)
{
	struct process *child = process_create(model, pid, event->time_ns);
	child->is_original = false;
	child->is_thread = event->fork.thread;
	child->forked_untraced = event->fork.untraced;
	family_link(model, child, parent, parent->current);
	return child;
}

/*
 * Pids rise, so a child with a lower pid than its parent means that pids wrapped, or that the parent is in
 * another pid namespace. Only later lines show which, so the child is expected under this pid or any other.
 */
static struct process *expect_child(struct model *model, struct process *parent, const struct event *event)
{
	int32_t pid = event->fork.child;
	struct process *child = create_child(model, parent, pid, event);
	const struct process *holder = idmap_get(&model->tasks, pid);
	bool is_taken = holder && !process_is_retired(holder) && holder->evidence == EVIDENCE_NONE &&
	                (model->shows_exits || holder->is_original);
	child->is_placeholder = pid == TID_UNNAMED;
	if (!child->is_placeholder && !parent->in_namespace && !is_taken)
		tasks_bind(model, pid, child);
	if (!child->is_placeholder && !child->is_thread)
		family_set_inner_pid(model, child, pid);
	namespaces_await(model, child);
	return child->is_thread ? NULL : child;
}

struct process *family_accept_fork(struct model *model, struct process *parent, const struct event *event)
{
	const struct event_fork *fork = &event->fork;
	if (fork->child == FORK_FAILED)
		return NULL;
	bool is_translated = fork->traced_child != TID_UNNAMED;
	parent->in_namespace |= is_translated && fork->traced_child != fork->child;
	int32_t tid = is_translated ? fork->traced_child : fork->child;
	bool is_comparable = tid != TID_UNNAMED && (is_translated || !parent->in_namespace);
	struct process *child = is_comparable ? find_early_child(model, parent, tid, event->time_ns) : NULL;
	if (!child && (!is_comparable || (!is_translated && tid <= parent->pid)))
		return expect_child(model, parent, event);

	if (fork->thread && !(child && (child->current || child->parent))) {
		if (child)
			family_merge_thread(model, parent, child);
		else if (tid != parent->pid)
			tasks_bind(model, tid, parent);
		return NULL;
	}
	if (child) {
		child->start_ns = MIN(child->start_ns, event->time_ns);
		child->is_original = child->linked_by_report = false;
		if (!child->parent)
			family_link(model, child, parent, parent->current);
	} else {
		child = create_child(model, parent, tid, event);
		tasks_bind(model, tid, child);
		process_release(child);
	}
	if (tid != fork->child && fork->child != TID_UNNAMED)
		family_set_inner_pid(model, child, fork->child);
	if (process_is_live(child) && child->parent == parent && !child->is_counted_live &&
	    parent->live_children < UINT8_MAX) {
		child->is_counted_live = true;
		parent->live_children++;
		parent->had_live_child = true;
	}
	return child;
}

struct process *family_find_child(struct model *model, struct process *parent, int32_t pid, bool is_dead)
{
	struct process *child = idmap_get(&model->inner_pids, inner_key(parent, pid));
	if (!child && !parent->in_namespace) {
		child = idmap_get(&model->tasks, pid);
		if (child && (child->pid != pid || child->is_thread || child == parent))
			child = NULL;
	}
	return child && is_dead && !child->traced && process_is_live(child) ? namespaces_identify(model, child)
	                                                                    : child;
}

void family_adopt(struct model *model, struct process *parent, struct process *child)
{
	struct exec *owner;
	if (child->parent || process_is_retired(child) || (child->is_original && child->saw_start) ||
	    family_is_ancestor(child, parent) || !process_find_exec_at(model, parent, child->start_ns, &owner))
		return;
	child->linked_by_report = true;
	family_link(model, child, parent, owner);
}
