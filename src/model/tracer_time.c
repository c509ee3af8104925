/*
 * Tells the execs whose time is mostly strace's. strace stops a program at each call that it prints, so one
 * that makes many, and takes little longer over each than a stop does, would be far faster without it.
 */
#include "state.h"

/* The count comes from a sample of the lines, which is too rough below this. */
#define LEAST_LINES 1000
/* A stop takes a few times as long on average as its median, since the two processes also wait for a core. */
#define STOP_COST_FACTOR 4

void tracer_time_accept_sample(struct model *model, const struct process *process, uint32_t line_count)
{
	const struct exec *exec = process->current ? process->current : process_owner(process);
	if (!exec)
		return;
	int64_t *count = idmap_get(&model->line_counts, exec->id);
	if (!count)
		idmap_put(&model->line_counts, exec->id, count = xcalloc(1, sizeof(*count)));
	*count += line_count;
}

void tracer_time_settle(struct model *model, struct exec *exec)
{
	int64_t stop_ns = model->facts->traced_call_ns;
	exec->knows_tracer_share = stop_ns != UNKNOWN || model->facts->from_recorder;
	if (!model->line_counts.count)
		return;
	AUTO_FREE int64_t *count = idmap_remove(&model->line_counts, exec->id);
	if (!count || *count < LEAST_LINES)
		return;
	/* The time of one that mostly waited for its children is theirs, however its own part was spent. */
	int64_t own_ns = exec->self_ns == UNKNOWN ? exec->duration_ns : exec->self_ns;
	exec->is_mostly_tracer = own_ns >= exec->duration_ns / 2 && own_ns / *count <= STOP_COST_FACTOR * stop_ns;
	model->summary.mostly_tracer_count += exec->is_mostly_tracer;
}
