/*
 * The model's state, and the functions that its files share.
 *
 * A process goes through four stages. It is *live* until the log has shown that it is dead. It is then
 * *closed*: it waits in a queue, where its pid still finds it, for the fork, SIGCHLD and wait lines that may
 * yet mention it. When enough others have died it *retires*, and its end is final. Once its children have
 * settled too it *settles*, and is handed to the consumer. An exec that another exec replaced goes through the
 * same stages on its own.
 */
#pragma once
#include <limits.h>

#include "base/idmap.h"
#include "base/vector.h"
#include "contexts.h"
#include "model/model.h"

/** A process that is retired and has no open children is settled, so that stage needs no value. */
enum process_stage {
	STAGE_LIVE,
	STAGE_CLOSED,
	STAGE_RETIRED,
};

static inline bool process_is_live(const struct process *process)
{
	return process->stage == STAGE_LIVE;
}

static inline bool process_is_retired(const struct process *process)
{
	return process->stage == STAGE_RETIRED;
}

/** Better evidence of a death replaces worse. */
enum evidence {
	EVIDENCE_NONE,
	EVIDENCE_REPORT, /* SIGCHLD or a wait */
	EVIDENCE_EXIT_GROUP,
	EVIDENCE_DEATH,
};

/** How many dead processes stay in the queue. Late lines come within a few deaths; the rest is a safety margin.
 */
#ifndef CLOSED_QUEUE_SIZE
#define CLOSED_QUEUE_SIZE 1024
#endif

/** An entry of that queue. It holds either a process or an exec. */
struct closed {
	struct process *process;
	struct exec *exec;
	int64_t end_ns;
};

struct processes VECTOR_OF(struct process *);

/** The event that the next EVENT_STACK belongs to. It holds a reference to the process or exec. */
struct stack_target {
	enum {
		TARGET_NONE,
		TARGET_FORK,
		TARGET_WAIT,
		TARGET_EXEC
	} kind;
	struct process *process;
	struct exec *exec;
};

struct model {
	struct model_consumer consumer;
	struct summary summary;
	const struct log_facts *facts; /* as far as they are known */
	int64_t now_ns;                /* the latest time seen */
	uint32_t serials, live_count, retired_count;

	/* Each of these holds a reference to its processes. */
	struct idmap tasks;      /* by tid; a thread's entry leads to its process */
	struct idmap inner_pids; /* by the parent's serial and the pid as the parent sees it */
	struct closed closed[CLOSED_QUEUE_SIZE];
	size_t closed_first, closed_count;
	struct processes unseen;      /* forked with a pid that may not be the log's, and with no line so far */
	struct processes unclaimed;   /* seen, and with no fork so far */
	struct idmap returning_waits; /* by the waiter's tid: struct returning_wait */
	struct stack_target stack_target;
	struct process *spare_processes; /* room in the store that is free again, linked by `parent` */

	struct contexts contexts;
	struct idmap open_blocks;  /* by a process's serial: struct open_block */
	struct idmap folders;      /* by a process's serial: struct folder */
	struct idmap tracer_times; /* by exec id: struct tracer_time */

	size_t tasks_sweep_count, unclaimed_sweep_count; /* the sizes at which stale entries are next removed */
	uint32_t open_forks;
	bool pairing_is_due;
	bool names_tasks;
	bool shows_chdir, shows_fchdir; /* no filter hides that call */
	bool reaped_unknown_child;      /* a death was reported of a process that the log does not have */
	bool shows_exits;               /* a "+++ exited" line was seen */
	bool saw_proof_of_exit;         /* a traced process is known to have exited, and had time to be shown so */
	int64_t first_exit_group_ns;
};

/** The reference count of a new exec or process: one for its creator, and one for the store if there is one. */
static inline uint32_t model_first_holds(const struct model *model)
{
	return model->consumer.store ? 2 : 1;
}

/* exec.c */

/** A copy of `head` with this text, and with `extras` unless NULL. It lies in `arena`, unless that is NULL. */
struct exec *exec_assemble(struct arena *arena, const struct exec *head, struct slice path,
                           struct slice arguments, const struct exec_extras *extras);

/** For an exec that has them. */
static inline struct exec_extras *exec_own_extras(struct exec *exec)
{
	return (struct exec_extras *)exec_extras(exec);
}

/* lifecycle.c */

/** A new live process, which the caller holds. No map has it yet. */
struct process *process_create(struct model *model, int32_t pid, int64_t start_ns);
/** Makes `tid` lead to `process`. A process that had this pid before is dead by now. */
void tasks_bind(struct model *model, int32_t tid, struct process *process);
void process_note_death(struct process *process, enum evidence evidence, int64_t time_ns, struct fate fate);
/** Does nothing to one that is closed already. */
void process_close(struct model *model, struct process *process);
/** Takes over the caller's reference to the exec. */
void exec_close(struct model *model, struct exec *exec, int64_t end_ns);
/** Starts the process's span in its owner's self time, once it has an owner and has made an exec. */
void process_count_in_owner(struct model *model, struct process *process);
/** The exec that `process` was running at that time, if that is still known. False if it is not. */
bool process_find_exec_at(const struct model *model, const struct process *process, int64_t time_ns,
                          struct exec **exec);
bool model_hides_deaths(const struct model *model);
/** Retires the oldest closed entries, so that none has to retire while the next event is handled. */
void lifecycle_make_room(struct model *model);
/** Closes and retires everything. */
void lifecycle_finish(struct model *model);

/* family.c */

/** The process that a line of `event->tid` belongs to; a new one if the pid is new or is being used again. */
struct process *family_find_task(struct model *model, const struct event *event);
/** Returns the child, or NULL for a thread or a failed fork. */
struct process *family_accept_fork(struct model *model, struct process *parent, const struct event *event);
/** The child that `parent` knows by `pid`, or NULL. `is_dead` says that all its own lines have been read. */
struct process *family_find_child(struct model *model, struct process *parent, int32_t pid, bool is_dead);
/** Gives a child whose fork is not in the log to the process that learned of its death. */
void family_adopt(struct model *model, struct process *parent, struct process *child);
/** `tid` turns out to be a thread of `process`. */
void family_absorb_thread(struct model *model, struct process *process, int32_t tid);
void family_link(struct model *model, struct process *child, struct process *parent, struct exec *owner);
bool family_is_ancestor(const struct process *candidate, const struct process *process);
/** `thread` had been mistaken for a separate process. */
void family_merge_thread(struct model *model, struct process *process, struct process *thread);
void family_set_inner_pid(struct model *model, struct process *child, int32_t pid);

static inline struct process *family_thread_group(struct process *process)
{
	while (process->is_absorbed)
		process = process->parent;
	return process;
}

static inline int64_t inner_key(const struct process *parent, int32_t pid)
{
	return (int64_t)((uint64_t)parent->serial << 32 | (uint32_t)pid);
}

/* namespaces.c */

/** Takes over the caller's reference to a child, or thread, that may show up under another pid. */
void namespaces_await(struct model *model, struct process *unseen);
void namespaces_note_unclaimed(struct model *model, struct process *process);
/** Pairs the forks that are awaited with the processes that have no fork, if that is safe by now. */
void namespaces_pair(struct model *model);
/**
 * `unseen` is reported dead without ever having had a line.
 * Returns the process that it really was, or itself.
 */
struct process *namespaces_identify(struct model *model, struct process *unseen);
void namespaces_finish(struct model *model);

/* deaths.c */

void deaths_accept_exit_group(struct model *model, struct process *process, const struct event *event);
void deaths_accept_death(struct model *model, struct process *process, const struct event *event);
/** Returns the child, or NULL if it is not known. */
struct process *deaths_accept_report(struct model *model, struct process *parent, const struct event *event);
void deaths_accept_wait(struct model *model, struct process *parent, const struct event *event);
/** A new line of `tid` shows that the wait that it was in has returned. */
void deaths_end_wait(struct model *model, int32_t tid, int64_t time_ns);
void deaths_finish(struct model *model);

/* execs.c */

struct exec *execs_accept(struct model *model, struct process *process, const struct event *event);
void execs_accept_failure(struct model *model, struct process *process, const struct event *event);
void execs_accept_context(struct model *model, struct exec *exec, const struct event_context *logged);

/* usage.c */

void usage_accept(struct process *process, const struct event_usage *usage);
/** `process` is retiring. `last` is its last exec, with its duration, or NULL. */
void usage_note_end(const struct model *model, struct process *process, struct exec *last);
void usage_settle(struct exec *exec);

/* blocked.c */

void blocked_accept(struct model *model, struct process *process, struct blocked_time time, int64_t origin_ns);
void blocked_finish(struct model *model);

/* folders.c */

void folders_accept_change(struct model *model, struct process *process, const struct event_folder *change);
void folders_accept_sighting(struct model *model, struct process *process, const struct event_folder *sighting);
/** `process` has just made an exec. */
void folders_note_exec(struct model *model, struct process *process);
/** `child` has just been linked to its parent. */
void folders_inherit(struct model *model, struct process *child);
/** `thread` had been mistaken for a separate process, so any chdir that it made was missed. */
void folders_note_thread(struct model *model, struct process *process, const struct process *thread);
void folders_forget(struct model *model, const struct process *process);
void folders_finish(struct model *model);

/* tracer_time.c */

void tracer_time_accept(struct model *model, struct process *process, const struct event *event);
/** Call it once the exec's self time is known. */
void tracer_time_settle(struct model *model, struct exec *exec);

/* ancestry.c */

/** Call with each process that retires. It occasionally releases distant ancestors. */
void ancestry_trim(struct model *model, struct process *process);
