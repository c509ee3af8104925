/* The journal's table of the processes and threads that are being traced. `tasks` maps each id to its task. */
#pragma once
#include "base/idmap.h"
#include "base/vector.h"
#include "event/event.h"
#include "stacks/capture.h"

struct traced_task {
	pid_t tid;
	struct traced_process *process;
	size_t index; /* among its process's threads */
	bool has_exited;
};

struct traced_process {
	pid_t pid;
	struct traced_task leader;
	VECTOR(struct traced_task *) threads; /* besides the leader */
	size_t running_count;                 /* of its tasks that have not reached their exit */
	pid_t forker;                         /* the thread that forked it, or 0 */
	pid_t waiter;                         /* the thread that was blocked in a wait for it as it exited, or 0 */
	pid_t reaper;                         /* its parent as it exited, or 0 */
	int64_t forked_at_ns;
	struct program_origin origin;
	struct capture_space *space; /* from its first fork until its next exec */
	bool has_exec, is_vforked;
	bool package_order; /* see package_of_variables() */

	struct event_usage usage; /* of its current program */
	int64_t cpu_at_exec_ns;   /* or UNKNOWN */
	int64_t core_wait_ns;     /* of its threads that have ended, less the leader's at the last exec */
	int64_t known_peak_bytes; /* the greatest of its earlier programs and its children */
};

struct traced_processes VECTOR_OF(struct traced_process *);

/** The process that a task belongs to, or NULL. */
struct traced_process *traced_find(const struct idmap *tasks, pid_t tid);
/** The caller frees the vector. */
struct traced_processes traced_list(const struct idmap *tasks);
NEVER_NULL struct traced_process *traced_add_process(struct idmap *tasks, pid_t pid, int64_t epoch_ns);
void traced_add_thread(struct idmap *tasks, struct traced_process *process, pid_t tid);
void traced_mark_exited(struct traced_task *task);
/** Frees a thread other than the leader. */
void traced_remove_thread(struct idmap *tasks, struct traced_task *thread);
