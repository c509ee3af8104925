/* The watcher's state, and what its files ask of each other. */
#pragma once
#include "base/idmap.h"
#include "blocked_call.h"
#include "channels.h"
#include "event/wait_evidence.h"
#include "watcher.h"

/** The call that a thread was blocked in. */
struct thread_sleep {
	struct blocked_call call;
	int64_t timeout_ns;                     /* of a poll; UNKNOWN if it has none */
	int64_t earliest_end_ns, latest_end_ns; /* when that runs out: the call began between two looks */
};

/** A child has ended while its parent slept. What the parent does next will tell whether it was waiting. */
struct open_question {
	pid_t child;
	struct thread_sleep sleep;
	bool polled_its_pipe, has_waiter;
	int64_t nap_ns;      /* the usual length of the parent's sleeps */
	int64_t ended_ns;    /* the child's end */
	int64_t cpu_ns;      /* the parent's then */
	int64_t slept_on_ns; /* the last look that found the parent sleeping as before, or 0 */
	bool kept_its_timer;
};

/** A process's leader, or another thread that has forked. Times are those of looks. */
struct watched_thread {
	pid_t tid;
	struct watched_process *process;
	struct watched_thread *next; /* in the same process */

	struct thread_sleep sleep;    /* the last that was seen since the thread forked */
	struct channel_ends far_ends; /* of the pipes and sockets in that call */
	bool polls_input;             /* the first of those is standard input's */
	bool polls_nothing_else;
	int64_t asleep_since_ns;   /* in calls of that kind */
	bool was_watching;         /* before those, it took naps or was blocked on a pipe */
	pid_t piped_child;         /* the child whose pipes are all that it sleeps on, or 0 */
	pid_t earlier_child;       /* the same just before this sleep: by now that child may have closed them */
	uint32_t nap_count;        /* how many of its BLOCKED_SLEEPs were seen to follow another */
	int64_t awake_since_ns;    /* 0 if the last look found it asleep */
	int64_t awake_cpu_ns;      /* the CPU time of its process when it was last asleep */
	int64_t looked_ns, cpu_ns; /* the last look, or its fork or exec if that came later */
	bool was_nearly_idle;      /* between the last two looks */
	int64_t forked_ns;         /* its latest fork */
	VECTOR(struct open_question) questions;
};

/** A time for which a process has been blocked on one peer. */
struct open_stretch {
	struct watched_process *peer; /* NULL if there is none */
	enum wait_kind kind;
	bool needs_end; /* it counts only if the peer's end is what ends it */
	int64_t from_ns, seen_ns;
};

struct watched_process {
	struct watched_thread leader;
	pid_t parent, forker;
	size_t index;              /* among the watcher's live ones */
	int64_t start_ns, exit_ns; /* the latter is 0 until it exits */
	int64_t told_to_stop_ns;   /* or 0 */
	bool is_foreign;           /* its calls have other numbers */
	bool is_peer;              /* a stretch may point to it */

	struct channel_ends held;
	int64_t changed_ns;               /* its last fork or exec, around which descriptors are shuffled */
	int64_t listed_ns, listed_cpu_ns; /* when `held` was read */
	int64_t input_end;                /* opposite the standard input that some other thread is reading, or 0 */
	struct open_stretch stretch;
};

struct watched_processes VECTOR_OF(struct watched_process *);

struct wait_watcher {
	struct buffer *lines;
	struct idmap threads; /* by tid */
	struct watched_processes live, dead_peers;
	int64_t round_ns, rest_ns; /* the last round of looks, and how long to rest after it */
	bool has_begun;

	struct idmap holders; /* during a round, the oldest process that holds each end */
	bool needs_holders;
	struct channel_finder channels;
	struct polled_descriptors polled;
	struct buffer scratch;
};

static inline pid_t watched_pid(const struct watched_process *process)
{
	return process->leader.tid;
}

/* thread_look.c */

/** `cpu_ns` is the CPU time of its process now. */
void thread_look(struct wait_watcher *watcher, struct watched_thread *thread, int64_t now_ns, int64_t cpu_ns);
/** The thread is running, and what it was blocked on before is past. */
void thread_look_forget(struct watched_thread *thread, int64_t now_ns);
bool thread_look_is_computing(const struct watched_thread *thread);

/* stretches.c */

/** Brings `held` up to date, as far as that is likely to be worth it. */
void stretches_list_held(struct watched_process *process, int64_t now_ns);
void stretches_find_holders(struct wait_watcher *watcher, int64_t now_ns);
/** Due for each process in a round, once all have been looked at and the holders are known. */
void stretches_update(struct wait_watcher *watcher, struct watched_process *process, int64_t now_ns);
void stretches_close(struct wait_watcher *watcher, struct watched_process *process, int64_t now_ns);
void stretches_write(struct wait_watcher *watcher, const struct watched_process *process, pid_t peer,
                     enum wait_kind kind, int64_t from_ns, int64_t until_ns);

/* child_ends.c: `parent` is the thread that forked the child. */

void child_ends_judge_exit(struct wait_watcher *watcher, struct watched_thread *parent,
                           struct watched_process *child, pid_t waiter, int64_t now_ns);
/** Goes by what the parent was doing before the child was told to stop, since it may have told it. */
void child_ends_judge_stop(struct wait_watcher *watcher, struct watched_thread *parent,
                           struct watched_process *child, int64_t now_ns);
void child_ends_note_death(struct watched_thread *parent, pid_t child, int64_t now_ns);
/** Answers the open questions that can be, after a look. All can if the thread `has_acted`: forked, execed or
 * exited. */
void child_ends_follow_up(struct wait_watcher *watcher, struct watched_thread *parent, bool has_acted,
                          int64_t now_ns);
