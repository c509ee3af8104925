/* Gives each exec the CPU time and memory that it used, with those of its forks until they exec or end. */
#include "state.h"

/* CPU time that the log lacks is negligible for a process that lives no longer than this. */
#define BRIEF_NS (50 * NS_PER_MS)
/* SIGCHLD rounds down to ticks of 10 ms. Zero ticks show that a long exec was idle, but say nothing about a
 * short one. */
#define MIN_IDLE_NS (100 * NS_PER_MS)

_Static_assert(USAGE_COUNT <= 8 * sizeof(((struct exec *)NULL)->measured), "struct exec needs a bit for each");

static void add(struct exec *exec, size_t metric, int64_t value)
{
	int64_t *so_far = &exec->usage[metric];
	if (*so_far == UNKNOWN)
		*so_far = value;
	else
		*so_far = usage_metric(metric).rule == USAGE_PEAKS ? MAX(*so_far, value) : duration_add(*so_far, value);
}

static void add_own(struct exec *exec, size_t metric, int64_t value)
{
	add(exec, metric, value);
	exec->measured |= (uint8_t)(1 << metric);
}

void usage_accept(struct process *process, const struct event_usage *usage)
{
	struct exec *owner = process->current ? NULL : process_owner(process);
	for (size_t i = 0; i < USAGE_COUNT; i++) {
		if (usage->usage[i] != UNKNOWN && process->current)
			add_own(process->current, i, usage->usage[i]);
		else if (usage->usage[i] != UNKNOWN && owner)
			add(owner, i, usage->usage[i]);
	}
	if (usage->cpu_ns == UNKNOWN)
		return;
	process->cpu_ns = duration_add(process->has_exact_cpu ? process->cpu_ns : 0, usage->cpu_ns);
	process->has_exact_cpu = true;
}

static void note_end_of_fork(struct process *fork)
{
	bool is_process = !fork->is_thread && !fork->is_absorbed && !fork->is_placeholder;
	struct exec *owner = is_process ? process_owner(fork) : NULL;
	if (owner && fork->cpu_ns != UNKNOWN)
		add(owner, USAGE_INDEX_cpu_ns, fork->cpu_ns);
	else if (owner && fork->end_ns - fork->start_ns > BRIEF_NS)
		owner->lacks_fork_cpu = true;
}

/* An strace log has one figure for a whole process, which can be given to one exec only if the process did
 * little else. */
void usage_note_end(const struct model *model, struct process *process, struct exec *last)
{
	if (model->facts->from_recorder)
		return;
	if (!last) {
		note_end_of_fork(process);
		return;
	}
	bool is_too_coarse = process->cpu_ns == 0 && !process->has_exact_cpu && last->duration_ns < MIN_IDLE_NS;
	if (process->cpu_ns != UNKNOWN && !is_too_coarse && !process->has_several_execs &&
	    !(last->measured >> USAGE_INDEX_cpu_ns & 1) &&
	    last->start_ns - process->start_ns <= MAX(BRIEF_NS, last->duration_ns / 10))
		add_own(last, USAGE_INDEX_cpu_ns, process->cpu_ns);
}

void usage_settle(struct exec *exec)
{
	/* Without the exec's own figure, the usage of its forks must not be reported as the total. */
	for (size_t i = 0; i < USAGE_COUNT; i++)
		if (!(exec->measured >> i & 1))
			exec->usage[i] = UNKNOWN;
	if (exec->lacks_fork_cpu)
		exec->cpu_ns = UNKNOWN;
}
