/*
 * Tells the execs whose time is mostly strace's. strace stops a program at each call that it prints, so one
 * that makes many, and takes little longer over each than a stop does, would be far faster without it.
 */
#include "state.h"

/* The count comes from a sample of the lines, which is too rough below this. */
#define MIN_LINES 1000
/* A line that is followed this many times later than the quickest stops was held up by the program itself. */
#define SLOW_LINE_FACTOR 4
/* The average stop is far longer than the quickest, since both processes also wait for a core and lose their
 * caches. */
#define AVERAGE_FACTOR 8

struct line_estimate {
	int64_t count, slow_count;
};

void tracer_time_accept_sample(struct model *model, const struct process *process,
                               const struct event_sample *sample)
{
	const struct exec *exec = process->current ? process->current : process_owner(process);
	if (!exec || model->facts->traced_call_ns == UNKNOWN)
		return;
	struct line_estimate *lines = idmap_get(&model->line_counts, exec->id);
	if (!lines)
		idmap_put(&model->line_counts, exec->id, lines = xcalloc(1, sizeof(*lines)));
	lines->count += sample->line_count;
	if (sample->gap_ns > SLOW_LINE_FACTOR * model->facts->traced_call_ns)
		lines->slow_count += sample->line_count;
}

void tracer_time_settle(struct model *model, struct exec *exec)
{
	int64_t stop_ns = model->facts->traced_call_ns;
	exec->knows_tracer_share = stop_ns != UNKNOWN || model->facts->from_recorder;
	if (!model->line_counts.count)
		return;
	AUTO_FREE struct line_estimate *lines = idmap_remove(&model->line_counts, exec->id);
	if (!lines || lines->count < MIN_LINES || stop_ns == UNKNOWN)
		return;
	/* The time of one that mostly waited for its children is theirs, however its own part was spent. */
	int64_t own_ns = exec->self_ns == UNKNOWN ? exec->duration_ns : exec->self_ns;
	int64_t factor = lines->slow_count < lines->count / 4 ? AVERAGE_FACTOR : SLOW_LINE_FACTOR;
	exec->is_mostly_tracer = own_ns >= exec->duration_ns / 2 && own_ns / lines->count <= factor * stop_ns;
	model->summary.mostly_tracer_count += exec->is_mostly_tracer;
}
