/* Weighs the evidence that a process has died. */
#include "state.h"

/* A wait that strace printed on one line, which may come before the child's last lines. */
struct returning_wait {
	struct process *child;
	struct fate fate;
	int64_t returned_ns; /* or UNKNOWN */
};

void deaths_accept_exit_group(struct model *model, struct process *process, const struct event *event)
{
	process_note_death(process, EVIDENCE_EXIT_GROUP, event->time_ns, event->fate);
	if (model->first_exit_group_ns == UNKNOWN)
		model->first_exit_group_ns = event->time_ns;
	model->saw_proof_of_exit |= process->is_original;
	if (!model->shows_exits)
		process_close(model, process);
}

void deaths_accept_death(struct model *model, struct process *process, const struct event *event)
{
	model->shows_exits |= event->fate.kind == END_EXIT;
	if (event->tid != process->pid) {
		process_release(idmap_remove(&model->tasks, event->tid));
		return;
	}
	process_note_death(process, EVIDENCE_DEATH, event->time_ns, event->fate);
	process_close(model, process);
}

/*
 * Where exits are shown, a traced child's own line is the better evidence,
 * and a report does not rule it out.
 */
static void apply_report(struct model *model, struct process *child, int64_t time_ns, struct fate fate)
{
	process_note_death(child, EVIDENCE_REPORT, MAX(time_ns, child->last_event_ns), fate);
	model->saw_proof_of_exit |= child->traced && child->fate.kind == END_EXIT;
	if (!model->shows_exits || !child->traced || child->evidence > EVIDENCE_REPORT)
		process_close(model, child);
}

static void note_cpu(const struct model *model, struct process *child, const struct event_child_death *death)
{
	if (child->has_exact_cpu)
		return;
	/* A wait's figure is finer than SIGCHLD's ticks, but includes whatever the child reaped. */
	child->has_exact_cpu =
	    death->family_cpu_ns != UNKNOWN && model->summary.has_forks && child->traced && !child->has_children;
	if (child->has_exact_cpu || death->own_cpu_ns != UNKNOWN)
		child->cpu_ns = child->has_exact_cpu ? death->family_cpu_ns : death->own_cpu_ns;
}

static void report_wait(const struct model *model, const struct process *waiter, const struct process *peer,
                        struct wait_evidence evidence)
{
	if (model->consumer.on_wait)
		model->consumer.on_wait(model->consumer.context, waiter, peer, &evidence);
}

void deaths_accept_wait(struct model *model, struct process *parent, const struct event *event)
{
	int32_t pid = event->wait.child;
	parent->waits_for_any = event->wait.is_open && pid == TID_UNNAMED;
	struct process *child = pid == TID_UNNAMED ? NULL : family_find_child(model, parent, pid, false);
	if (!child)
		return;
	child->is_asked_for = true;
	int64_t at_ns = MAX(event->time_ns - parent->start_ns, 0);
	report_wait(model, parent, child, (struct wait_evidence){pid, WAIT_ASKED, at_ns, at_ns});
}

struct process *deaths_accept_report(struct model *model, struct process *parent, const struct event *event)
{
	const struct event_child_death *death = &event->child_death;
	parent->waits_for_any &= !death->by_wait;
	bool has_returned = death->returned_after_ns == 0;
	struct process *child = family_find_child(model, parent, death->child, has_returned);
	if (!child) {
		/* In a log with fork lines, an unknown child was forked before the log began, and so not by this exec.
		 */
		if (!model->summary.has_forks && parent->current)
			parent->current->hides_child = true;
		model->reaped_unknown_child = true;
		return NULL;
	}
	/* The pid has been reused, and this is a late report about the previous process. */
	if (!death->by_wait && child->reuses_pid && child->evidence == EVIDENCE_NONE && child->traced &&
	    model->shows_exits && death->fate.kind == END_EXIT && child->parent)
		return NULL;

	family_adopt(model, parent, child);
	note_cpu(model, child, death);
	child->awaited |= death->by_wait && death->blocking;
	if (death->by_wait && death->blocking && child->parent && family_thread_group(child->parent) != parent)
		report_wait(model, parent, child, (struct wait_evidence){death->child, WAIT_ADOPTED, 0, 0});
	if (death->by_wait && child->evidence != EVIDENCE_NONE && event->time_ns > child->end_ns)
		child->reap_delay_ms =
		    MIN(((uint64_t)event->time_ns - (uint64_t)child->end_ns) / NS_PER_MS, UINT16_MAX);
	int64_t returned_ns =
	    death->returned_after_ns == UNKNOWN ? UNKNOWN : duration_add(event->time_ns, death->returned_after_ns);
	if (has_returned || child->evidence != EVIDENCE_NONE) {
		child->is_reaped |= death->by_wait;
		apply_report(model, child, returned_ns == UNKNOWN ? model->now_ns : returned_ns, death->fate);
		return child;
	}
	struct returning_wait *wait = xmalloc(sizeof(*wait));
	*wait = (struct returning_wait){process_retain(child), death->fate, returned_ns};
	idmap_put(&model->returning_waits, event->tid, wait);
	return child;
}

static void end_wait(struct model *model, struct returning_wait *wait, int64_t time_ns)
{
	wait->child->is_reaped = true;
	apply_report(model, wait->child, wait->returned_ns == UNKNOWN ? time_ns : wait->returned_ns, wait->fate);
	process_release(wait->child);
	free(wait);
}

void deaths_end_wait(struct model *model, int32_t tid, int64_t time_ns)
{
	struct returning_wait *wait = idmap_remove(&model->returning_waits, tid);
	if (wait)
		end_wait(model, wait, time_ns);
}

void deaths_finish(struct model *model)
{
	for (size_t i = 0; i < model->returning_waits.capacity; i++)
		if (model->returning_waits.slots[i].value)
			end_wait(model, model->returning_waits.slots[i].value, model->now_ns);
	idmap_deinit(&model->returning_waits, NULL);
}
