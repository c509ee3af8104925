/*
 * Divides each exec's recorded time among its tasks: what it computed, and what it spent idle. The time that it
 * waited for a core or for another process is left out, since a simulation works that out anew.
 */
#include "plan.h"

/* For one exec. The first two start as the recorded lengths of its tasks, and end as shares of those. */
struct time_shares {
	double own, waiting; /* computing, in its own time and while it waited for others */
	double idle;         /* the share of its own time */
};

static struct time_shares divide(const struct forest *forest, uint32_t index, struct time_shares length,
                                 int64_t peer_wait_ns, float *threads)
{
	const struct exec *exec = forest->execs.items[index].exec;
	double cpu = (double)MAX(exec->cpu_ns, 0), runnable = cpu + (double)MAX(exec->core_wait_ns, 0);
	double life = length.own + length.waiting;
	*threads = life > 0 && runnable > life ? (float)(runnable / life) : 1;

	/* It was runnable in its own time first. Any more of that overlapped with its children. */
	double active = MIN(runnable, life), own_active = MIN(active, length.own);
	double on_core = runnable > 0 ? cpu / runnable : 0;

	/* A server, or anything else that ran until it was told to stop, was only waiting for the rest of the run.
	 */
	uint32_t peer = forest->attribution.waited_for[index];
	double idle = forest->attribution.is_server[index] ? 0 : length.own - own_active;
	if (peer != FOREST_NONE && !forest->attribution.is_server[peer])
		idle = MAX(0, idle - (double)MAX(forest->attribution.blocked_ns[index] - peer_wait_ns, 0));

	return (struct time_shares){
	    .own = length.own > 0 ? own_active * on_core / length.own : 0,
	    .waiting = length.waiting > 0 ? (active - own_active) * on_core / length.waiting : 0,
	    .idle = length.own > 0 ? idle / length.own : 0,
	};
}

/* A log may hold any time, and a double may round the largest up to one that no integer holds. */
static int64_t share_of(int64_t ns, double share)
{
	return (int64_t)MIN((double)ns * share, (double)(INT64_MAX / 2));
}

void plan_divide_time(struct plan *plan, const int64_t *peer_wait_ns)
{
	const struct forest *forest = plan->forest;
	AUTO_FREE struct time_shares *shares = xcalloc(forest->execs.count, sizeof(*shares));
	VECTOR_EACH(task, &plan->tasks)
		if (task->exec != FOREST_NONE)
			*(task->kind == TASK_WAIT ? &shares[task->exec].waiting : &shares[task->exec].own) +=
			    (double)task->idle_ns;

	plan->threads = xcalloc(forest->execs.count, sizeof(*plan->threads));
	for (uint32_t i = 0; i < forest->execs.count; i++)
		shares[i] = divide(forest, i, shares[i], peer_wait_ns[i], &plan->threads[i]);

	VECTOR_EACH(task, &plan->tasks) {
		struct time_shares share =
		    task->exec == FOREST_NONE ? (struct time_shares){.idle = 1} : shares[task->exec];
		task->compute_ns = share_of(task->idle_ns, task->kind == TASK_WAIT ? share.waiting : share.own);
		task->idle_ns = task->kind == TASK_WAIT ? 0 : share_of(task->idle_ns, share.idle);
	}
}
