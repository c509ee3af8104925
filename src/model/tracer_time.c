/*
 * Adds up the part of an exec's self time that is strace's own, from the costs that events carry.
 *
 * Stops delay an exec one after another only while a single task works for it. Threads, the stages of a
 * pipeline before their execs, and a parent beside its child are stopped at the same time, so of those only the
 * longest stretch of stops counts.
 */
#include "state.h"

struct tracer_time {
	int64_t serial_ns, concurrent_ns;
};

void tracer_time_accept(struct model *model, struct process *process, const struct event *event)
{
	const struct exec *exec = process->current ? process->current : process_owner(process);
	if (!exec || exec->is_retired)
		return;
	struct tracer_time *time = idmap_get(&model->tracer_times, exec->id);
	if (!time)
		idmap_put(&model->tracer_times, exec->id, time = xcalloc(1, sizeof(*time)));
	bool is_thread = event->tid != process->pid;
	bool has_sibling = !process->current && process->parent->live_children > 1;
	if (is_thread || has_sibling || process->had_live_child)
		time->concurrent_ns = MAX(time->concurrent_ns, event->tracer_ns);
	else
		time->serial_ns = duration_add(time->serial_ns, event->tracer_ns);
	process->had_live_child = process->live_children;
}

void tracer_time_settle(struct model *model, struct exec *exec)
{
	AUTO_FREE struct tracer_time *time =
	    model->tracer_times.count ? idmap_remove(&model->tracer_times, exec->id) : NULL;
	exec->shows_waits = model->facts->shows_waits;
	exec->knows_tracer_share =
	    model->facts->from_recorder || (model->facts->traced_call_ns != UNKNOWN && exec->self_ns != UNKNOWN);
	if (!exec->knows_tracer_share || exec->self_ns <= 0)
		return;
	int64_t tracer_ns = time ? MIN(MAX(time->serial_ns, time->concurrent_ns), exec->self_ns) : 0;
	exec->tracer_share = (uint16_t)((double)tracer_ns / (double)exec->self_ns * WHOLE_TRACER_SHARE);
	model->summary.self_ns = duration_add(model->summary.self_ns, exec->self_ns);
	model->summary.tracer_ns = duration_add(model->summary.tracer_ns, exec_tracer_ns(exec));
}
