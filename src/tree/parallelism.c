#include "tree/parallelism.h"

#include "indexes.h"

struct process_state {
	uint32_t living_children;
	uint32_t active_copies; /* active processes that run its program: itself, and forks with no exec yet */
	bool is_alive, has_execed, is_counted;
};

struct sweep {
	const struct forest *forest;
	const struct critical_path *path;
	struct process_state *states;
	const uint32_t *by_end;
	size_t starts, execs, ends, segments; /* how many of each have passed */
	uint32_t active;
};

/* The process whose program this one is running. */
static uint32_t program_holder(const struct sweep *sweep, uint32_t process)
{
	if (sweep->states[process].has_execed)
		return process;
	const struct forest *forest = sweep->forest;
	uint32_t owner = forest_owner(forest, process);
	return owner == FOREST_NONE ? process : forest->execs.items[owner].process;
}

static void set_counted(struct sweep *sweep, uint32_t process, bool counted)
{
	if (sweep->states[process].is_counted == counted)
		return;
	sweep->states[process].is_counted = counted;
	sweep->active += counted ? 1 : -1;
	sweep->states[program_holder(sweep, process)].active_copies += counted ? 1 : -1;
}

static void recount(struct sweep *sweep, uint32_t process)
{
	set_counted(sweep, process, sweep->states[process].is_alive && !sweep->states[process].living_children);
}

static void set_alive(struct sweep *sweep, uint32_t process, bool alive)
{
	sweep->states[process].is_alive = alive;
	recount(sweep, process);
	uint32_t parent = sweep->forest->processes.items[process].parent;
	if (parent != FOREST_NONE) {
		sweep->states[parent].living_children += alive ? 1 : -1;
		recount(sweep, parent);
	}
}

/* Applies all that happens up to `now`, and returns the time of the next change. */
static int64_t advance(struct sweep *sweep, int64_t now)
{
	const struct forest *forest = sweep->forest;
	int64_t next = INT64_MAX, time;
	for (; sweep->starts < forest->processes.count; sweep->starts++) {
		if ((time = forest_process_span(forest, (uint32_t)sweep->starts).start_ns) > now) {
			next = time;
			break;
		}
		set_alive(sweep, (uint32_t)sweep->starts, true);
	}
	for (; sweep->execs < forest->execs.count; sweep->execs++) {
		if ((time = forest_exec_span(forest, (uint32_t)sweep->execs).start_ns) > now) {
			next = MIN(next, time);
			break;
		}
		uint32_t process = forest->execs.items[sweep->execs].process;
		set_counted(sweep, process, false);
		sweep->states[process].has_execed = true;
		recount(sweep, process);
	}
	for (; sweep->ends < forest->processes.count; sweep->ends++) {
		if ((time = forest_process_span(forest, sweep->by_end[sweep->ends]).end_ns) > now) {
			next = MIN(next, time);
			break;
		}
		set_alive(sweep, sweep->by_end[sweep->ends], false);
	}
	for (; sweep->segments < sweep->path->segments.count; sweep->segments++)
		if ((time = critical_path_span(sweep->path, sweep->segments).end_ns) > now)
			return MIN(next, time);
	return next;
}

static struct parallelism_step describe(const struct sweep *sweep, struct span span)
{
	struct parallelism_step step = {span, sweep->active, NULL};
	if (sweep->segments == sweep->path->segments.count || span.start_ns < sweep->forest->start_ns)
		return step;
	step.segment = &sweep->path->segments.items[sweep->segments];
	/* A parent that works while its children run in the background. */
	if (step.segment->exec != FOREST_NONE && step.segment->pipeline == PATH_NO_PIPELINE)
		step.active += !sweep->states[sweep->forest->execs.items[step.segment->exec].process].active_copies;
	return step;
}

void parallelism_sweep(const struct forest *forest, const struct critical_path *path,
                       void (*visit)(void *context, const struct parallelism_step *step), void *context)
{
	size_t count = forest->processes.count;
	if (!count)
		return;
	AUTO_FREE uint32_t *by_end = indexes_create_sorted(count, indexes_by_process_end, forest);
	AUTO_FREE struct process_state *states = xcalloc(count, sizeof(*states));
	struct sweep sweep = {forest, path, states, by_end};
	for (int64_t now = forest_process_span(forest, 0).start_ns;;) {
		int64_t next = advance(&sweep, now);
		if (sweep.ends == count)
			return;
		struct parallelism_step step = describe(&sweep, (struct span){now, next});
		visit(context, &step);
		now = next;
	}
}
