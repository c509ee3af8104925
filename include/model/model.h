/*
 * Turns events into finished execs and processes, and forgets them: memory follows the live processes.
 *
 * Dead processes are kept for a while, since their fork, SIGCHLD and wait lines may still come. So consumers
 * get execs late and in no useful order. An exec's own numbers are final when it is handed over; those of its
 * ancestors are final after model_finish(), though their paths and arguments can be read at any time.
 */
#pragma once
#include "base/arena.h"
#include "event/facts.h"
#include "model/exec.h"

/**
 * Unless the consumer has a store, a chain of dead ancestors may be cut off above this many execs, and dead
 * forks without an exec may be left out of it.
 */
#ifndef MODEL_ANCESTORS_KEPT
#define MODEL_ANCESTORS_KEPT 256
#endif

/**
 * The memory of a whole run, for a consumer that keeps it all. What the consumer is given lasts until it frees
 * these arenas, so it retains nothing. All zeroes is empty.
 */
struct model_store {
	struct arena execs; /* with their contexts and launch stacks */
	struct arena processes;
};

/** Any callback may be NULL. To keep what it is given, a callback retains it. */
struct model_consumer {
	void (*on_exec)(void *context, struct exec *exec);
	/** Every process, also one that never execs, but no thread. */
	void (*on_process)(void *context, struct process *process);
	/**
	 * Each EVENT_CALL, with the exec that its process is running, or NULL before its first. Also each
	 * EVENT_DEATH and EVENT_NAMED, so that a task's last call can be followed up.
	 */
	void (*on_call)(void *context, struct exec *exec, const struct event *call);
	void *context;
	/** May be NULL. With one, every process stays, so a wait still finds its child however late it comes. */
	struct model_store *store;
	/** What a line shows of one process waiting for another. It comes as it is read, before either has ended.
	 */
	void (*on_wait)(void *context, const struct process *waiter, const struct process *peer,
	                const struct wait_evidence *evidence);
	/**
	 * Each window in which a process was blocked, with the exec that it was running or that owns it. Those that
	 * are open come when the log has ended. `time` holds only during the call.
	 */
	void (*on_blocked)(void *context, const struct process *process, struct exec *exec,
	                   const struct blocked_time *time);
	/** Each file that a job's command named. `file` holds only during the call. */
	void (*on_file)(void *context, const struct process *process, const struct file_version *file);
};

/** The execs that the recorder let go of for one reason. */
struct let_go_tally {
	uint64_t count;
	char first_name[32];
};

struct summary {
	struct log_facts log;
	uint64_t exec_count, failed_exec_count, process_count;
	uint64_t truncated_exec_count, pathless_exec_count, unfinished_exec_count;
	uint64_t detached_exec_count; /* the tracer detached from them as they began */
	struct let_go_tally let_go[LET_GO_COUNT];
	uint64_t unparented_count;  /* processes whose fork is missing from a log that has fork lines */
	int64_t self_ns, tracer_ns; /* sums over the execs for which exec_tracer_ns() is known */
	uint64_t string_limit;      /* the -s at which strace cut arguments, or 0 if it cut none */
	uint64_t run_count;         /* commands that the log saw start when nothing else in it was running */
	bool lacks_head;            /* its first process did something before any exec, as after an attach */
	bool has_forks;
	bool has_untraced_children;
	bool hides_deaths;      /* -qq */
	bool cut_off;           /* a root that the log saw start has no end */
	bool root_failed;       /* such a root ended by a signal or with a status other than 0 */
	struct fate root_fate;  /* that of the first root that failed */
	bool guessed_namespace; /* forks in a pid namespace could be paired with their children in several ways */
};

/** UNKNOWN in the recorder's logs: it does not see an exec that fails. */
static inline int64_t summary_failed_exec_count(const struct summary *summary)
{
	return summary->log.from_recorder ? UNKNOWN : (int64_t)summary->failed_exec_count;
}

/** The estimated part of all self time that is strace's own, or UNKNOWN. */
static inline int64_t summary_tracer_ns(const struct summary *summary)
{
	return summary->log.from_recorder || summary->self_ns ? summary->tracer_ns : UNKNOWN;
}

/** Whether strace took enough of the time for reports to show the estimate. */
static inline bool summary_shows_tracer(const struct summary *summary)
{
	return summary->tracer_ns > summary->self_ns / 20;
}

struct model;

struct model *model_create(struct model_consumer consumer);
void model_destroy(struct model *model);
struct event_sink model_sink(struct model *model);
/** Ends the processes that are still running, and passes all remaining ones to the consumer. */
void model_finish(struct model *model, const struct log_facts *facts, struct summary *summary);
