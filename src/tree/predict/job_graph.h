/* The jobs that the run's job runners started, the slots that they shared, and which job needs which. */
#pragma once
#include "tree/prediction.h"

/** Slots that one runner has, or that several share through a jobserver. */
struct job_pool {
	uint32_t limit;   /* as recorded; JOBS_UNLIMITED for none */
	uint32_t runner;  /* the outermost */
	bool is_inferred; /* the log does not show the limit, so it is the most jobs that ran at once */
};

struct job_runner {
	uint32_t exec, pool;
	uint32_t job, depth;           /* the job that it is part of, or FOREST_NONE; the runners above it */
	uint32_t first_job, job_count; /* never 0; in order of start */
	struct span span;              /* from the start of its first job to the end of its last */
	struct job_limit limit;        /* its own */
	bool has_independent_jobs;
};

/** What holds one slot: a child of a runner, or the commands of one of make's recipes in turn. */
struct runner_job {
	uint32_t runner;
	uint32_t first_command, last_command; /* processes, linked by `next_command` */
	struct span span;
	uint32_t exec;           /* the first of its first command that is not a $(shell), or FOREST_NONE */
	uint32_t line;           /* of the last command of its recipe */
	int64_t inputs_ready_ns; /* when the last of the files that it needs was there, or 0 */
	int64_t expansion_ns;    /* in the $(shell) commands with which it begins */
	int64_t launch_ns;       /* how long the runner took to start it, once it could */
};

enum dependency_kind {
	NEEDS_JOB,     /* it starts after the other job has ended */
	NEEDS_OUTPUT,  /* it starts once the other has written a file, as in cargo's pipelining */
	NEEDS_EARLIER, /* it probably needs every job that ended before the other too */
};

/** Both jobs have the same runner, and `needed` started first. */
struct job_dependency {
	uint32_t job, needed;
	enum dependency_kind kind;
	int64_t written_ns; /* for NEEDS_OUTPUT */
};

struct job_graph {
	const struct forest *forest;
	VECTOR(struct job_pool) pools;
	VECTOR(struct job_runner) runners; /* outer ones first */
	VECTOR(struct runner_job) jobs;
	VECTOR(struct job_dependency) dependencies;
	size_t file_dependency_count; /* those come first */
	struct job_inputs *inputs;    /* if the caller sets it, it gets the files that tie jobs together */
	uint32_t *jobs_by_end;        /* every job, by its end and then by its index */
	uint32_t *runner_of;          /* by exec, or FOREST_NONE */
	uint32_t *job_of;             /* by process: the innermost job that it is part of, or FOREST_NONE */
	uint32_t *next_command;       /* by process */
};

/** Finds the runners, pools and jobs, but no dependencies. `millicores` may be UNKNOWN. */
void job_graph_init(struct job_graph *graph, const struct forest *forest, int64_t millicores);
void job_graph_deinit(struct job_graph *graph);

/* The two sources of dependencies, in the order in which plan_init() calls them. The first sets `jobs_by_end`.
 */
void job_graph_follow_files(struct job_graph *graph, int64_t epoch_ns);
void job_graph_follow_slots(struct job_graph *graph);
