/*
 * A run as tasks that can be played again. Each process is cut into tasks at its forks, its execs and the ends
 * of the processes that it waited for. So a script keeps its order, and only a runner's jobs can move.
 */
#pragma once
#include "job_graph.h"

/** How many of the orderings that were seen are taken to be needed. Each level includes those before it. */
enum ordering {
	ORDER_FILES,  /* each process's own order, and what files show */
	ORDER_PROVEN, /* what free slots show */
	ORDER_LIKELY,
	ORDER_OBSERVED, /* every job needs all those of its runner that had ended when it started */
};

enum task_kind {
	TASK_OWN_TIME,  /* the process was on its own: computing, asleep or blocked */
	TASK_WAIT,      /* it waited for others, which takes no time beyond what it computed meanwhile */
	TASK_JOB_START, /* a runner starts a job, for which it takes a slot */
	TASK_JOB_END,   /* the slot is given back */
};

/** A task first computes, with as many threads as its exec has, and then waits without a core. */
struct task {
	int64_t compute_ns, idle_ns;
	uint32_t exec; /* whose time it is, or FOREST_NONE */
	uint32_t process;
	uint32_t job; /* for TASK_JOB_START and TASK_JOB_END */
	enum task_kind kind;
};

struct task_link {
	uint32_t task;
	enum ordering ordering;
};

struct plan {
	const struct forest *forest;
	const struct job_graph *graph;
	VECTOR(struct task) tasks;
	uint32_t last_task;
	uint32_t *job_starts;    /* by job: its TASK_JOB_START */
	uint32_t *first_link;    /* by task, with one more at the end */
	struct task_link *links; /* to the tasks that need it */
	float *threads;          /* by exec: how many cores it could use while it computed; at least 1 */
};

/** Adds the dependencies to `graph`, which it borrows. */
void plan_init(struct plan *plan, struct job_graph *graph, const struct log_facts *log);
void plan_deinit(struct plan *plan);

/**
 * The last step of plan_init(). Until then, each task's `idle_ns` is its recorded length. `peer_wait_ns` is by
 * exec: how much of the time that it was blocked on another process is in a TASK_WAIT already.
 */
void plan_divide_time(struct plan *plan, const int64_t *peer_wait_ns);
