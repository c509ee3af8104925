/* The watcher's state, and the functions that its files share. A nap is one of many short sleeps, as in a
 * polling loop. */
#pragma once
#include "../memory.h"
#include "../proc.h"
#include "base/idmap.h"
#include "blocked_call.h"
#include "channels.h"
#include "event/wait_evidence.h"
#include "watcher.h"

#define MAX_THREADS_SEARCHED 32
/* More than an event loop needs to collect a child that it has no use for. */
#define GOING_ON_CPU_NS (15 * NS_PER_MS)
/* A parent that sleeps on for longer was not woken by the child. It exceeds the naps of Python's subprocess. */
#define SLEEPING_ON_NS (60 * NS_PER_MS)

/** The call that a thread was blocked in. */
struct thread_sleep {
	struct blocked_call call;
	int64_t timeout_ns;                     /* of a poll; UNKNOWN if it has none */
	int64_t earliest_end_ns, latest_end_ns; /* when that runs out: the call began between two samples */
};

/** A child has ended while its parent slept. What the parent does next will show whether it was waiting. */
struct open_question {
	pid_t child;
	struct thread_sleep sleep;
	bool polled_its_pipe, has_waiter;
	int64_t nap_ns;      /* the usual length of the parent's sleeps */
	int64_t ended_ns;    /* the child's end */
	int64_t cpu_ns;      /* the parent's then */
	int64_t slept_on_ns; /* the last sample that found the parent sleeping as before, or 0 */
	bool kept_its_timer;
};

/** A call in which a thread slept, with counts that show whether the thread has left it since. */
struct kept_call {
	struct blocked_call call;
	int64_t wakeups, transfers;
};

/** A process's leader, or another thread that has forked. Times are those of samples. */
struct watched_thread {
	pid_t tid;
	struct watched_process *process;
	struct watched_thread *next; /* in the same process */

	struct thread_sleep sleep; /* the last that was seen since the thread forked */
	struct kept_call kept;
	struct channel_ends far_ends; /* of the pipes and sockets in that call */
	bool polls_input;             /* the first of those is standard input's */
	bool polls_nothing_else;
	int64_t asleep_since_ns;    /* in calls of that kind */
	bool was_watching;          /* before those, it took naps or was blocked on a pipe */
	pid_t piped_child;          /* the child whose pipes are all that it sleeps on, or 0 */
	pid_t earlier_child;        /* the same just before this sleep: by now that child may have closed them */
	uint32_t nap_count;         /* how many of its BLOCKED_SLEEPs were seen to follow another */
	int64_t awake_since_ns;     /* 0 if the last sample found it asleep */
	long awake_number;          /* the `number` of the call that the last sample found */
	int64_t awake_cpu_ns;       /* the CPU time of its process when it was last asleep */
	int64_t sampled_ns, cpu_ns; /* the last sample, or its fork or exec if that came later */
	bool was_nearly_idle;       /* between the last two samples */
	int64_t wakeups,
	    wakeups_since_ns; /* its count when last seen asleep, and the first sample that found that */
	int64_t forked_ns;    /* its latest fork */
	VECTOR(struct open_question) questions;
};

/** A time for which a process has been blocked on one peer. */
struct open_stretch {
	struct watched_process *peer; /* NULL if there is none */
	enum wait_kind kind;
	bool needs_end; /* it counts only if the peer's end is what ends it */
	bool is_deadlock;
	int64_t from_ns, seen_ns;
};

/** Why a process was not running at the last sample. CAUSE_CPU if it was. */
struct wait_reason {
	enum cause cause;
	struct buffer on;
	bool is_child;            /* some thread waits for a child, and none for anything more definite */
	int64_t timeout_ns;       /* of a poll that some thread is in, or 0 */
	int64_t timeout_since_ns; /* the first sample that found that timeout */
	int64_t running_since_ns; /* the first of the latest samples that found some thread running, or 0 */
};

/** The time that a process has been blocked for one reason since its last `blocked` lines. */
struct blocked_window {
	enum cause cause;
	char *on;
	int64_t from_ns, until_ns, ns;
	uint32_t count;
};

struct blocked_account {
	VECTOR(struct blocked_window) windows;
	int64_t sampled_ns, cpu_ns;         /* at the last sample */
	int64_t core_wait_ns;               /* of the leader, when it was last read */
	int64_t blocked_ns;                 /* the last sample that found it in the latest window's wait, or 0 */
	bool is_blocked, was_in_other_wait; /* at the last sample; the latter is a wait that gets no window */
	bool has_run;                       /* since the last flush */
	bool has_open_line;
};

struct lock_wait {
	int64_t file; /* the id of its descriptor */
	int holder_descriptor;
	int64_t since_ns, searched_ns,
	    cpu_ns; /* the first and the last search for a holder; the waiter's CPU time */
};

struct main_thread {
	pid_t tid; /* or 0 */
	struct thread_schedule schedule;
};

/** A child of a program with threads has ended. If the program sleeps on, it was not waiting. */
struct background_question {
	pid_t child, forker;
	struct main_thread main; /* if it was asleep */
	bool is_in_futex;
	int64_t timeout_ns,
	    timer_ran_ns; /* otherwise the timeout of a poll in some thread, and how much of it has passed */
	int64_t ended_ns, cpu_ns;
};

struct watched_process {
	struct watched_thread leader;
	pid_t parent, forker;
	size_t index;              /* among the watcher's live ones */
	int64_t start_ns, exit_ns; /* the latter is 0 until it exits */
	int64_t signalled_ns;      /* or 0 */
	bool is_foreign;           /* its calls have other numbers */
	bool has_threads, is_stopped;
	bool reads_input_in_thread; /* as Go and the JVM do */
	uint32_t child_count;       /* of those that have not exited */
	int64_t ran_ns;             /* the last sample that found that it had run */
	bool is_peer;               /* a stretch may point to it */

	struct channel_ends held;
	int64_t changed_ns;               /* its last fork or exec, around which descriptors are shuffled */
	int64_t listed_ns, listed_cpu_ns; /* when `held` was read */
	int64_t input_end;                /* opposite the standard input that some other thread is reading, or 0 */
	struct open_stretch stretch;
	struct wait_reason reason;
	struct blocked_account blocked;
	struct lock_wait lock;
	struct main_thread main_at_fork; /* its parent's, if another thread forked it */
	VECTOR(struct background_question) background_questions;
};

struct watched_processes VECTOR_OF(struct watched_process *);

struct wait_watcher {
	struct buffer *lines;
	struct strings *warnings;
	struct idmap threads; /* by tid */
	struct watched_processes live, dead_peers;
	int64_t round_ns, rest_ns; /* the last round of samples, and how long to rest after it */
	int64_t flushed_ns;
	bool has_begun;

	struct idmap holders; /* during a round, the oldest process that holds each end */
	bool needs_holders;
	struct socket_finder sockets;
	struct memory memory;
	struct polled_descriptors polled;
	struct buffer scratch;
};

static inline pid_t watched_pid(const struct watched_process *process)
{
	return process->leader.tid;
}

/* thread_sample.c */

/** `cpu_ns` is the CPU time of its process now. */
void thread_sample(struct wait_watcher *watcher, struct watched_thread *thread, int64_t now_ns, int64_t cpu_ns);
/** The thread is running, and what it was blocked on before is past. */
void thread_sample_forget(struct watched_thread *thread, int64_t now_ns);
/** Keeps the call that the thread sleeps in, on processors where a signal would hide its first argument. */
void thread_sample_keep_call(struct wait_watcher *watcher, struct watched_thread *thread);
/** See watcher_interrupted_call(). */
const struct blocked_call *thread_sample_interrupted_call(const struct watched_thread *thread);
bool thread_sample_is_computing(const struct watched_thread *thread);

/* stretches.c */

/** Brings `held` up to date, unless it is unlikely to have changed. */
void stretches_list_held(struct watched_process *process, int64_t now_ns);
/** Whether it waits on an end that its own process does not hold, unlike make on its pool of jobs. */
bool stretches_needs_holder(const struct watched_thread *thread, int64_t now_ns);
void stretches_find_holders(struct wait_watcher *watcher, int64_t now_ns);
/** Call it for each process in a round, once all have been sampled and the holders are known. */
void stretches_update(struct wait_watcher *watcher, struct watched_process *process, int64_t now_ns);
void stretches_close(struct wait_watcher *watcher, struct watched_process *process, int64_t now_ns);
/** During a round: whether the leader is on pipes, of which neither it nor a child of it holds the far end. */
bool stretches_is_on_outside_pipe(const struct wait_watcher *watcher, const struct watched_process *process);
/** Writes the stretch so far, and goes on with it. */
void stretches_flush(struct wait_watcher *watcher, struct watched_process *process, int64_t now_ns);
void stretches_write(struct wait_watcher *watcher, const struct watched_process *process, pid_t peer,
                     enum wait_kind kind, int64_t from_ns, int64_t until_ns);

/* locks.c */

/** For a process whose reason is a lock. NULL if no traced process holds it. */
struct watched_process *locks_find_holder(struct wait_watcher *watcher, struct watched_process *waiter,
                                          int64_t now_ns);

/* deadlocks.c */

/** Whether the peer of its stretch is in turn waiting for it, and nothing else can release either. */
bool deadlocks_includes(const struct wait_watcher *watcher, const struct watched_process *process,
                        int64_t now_ns);

/* reasons.c */

/** Sets `reason`, after a sample of the leader. */
void reasons_find(struct wait_watcher *watcher, struct watched_process *process, int64_t now_ns);

/* blocked_times.c */

/** Call it for each process in a round, once `reason` is set and the holders are known. */
void blocked_times_update(struct wait_watcher *watcher, struct watched_process *process, int64_t now_ns);
/** The process is running: writes all its windows. */
void blocked_times_close(struct wait_watcher *watcher, struct watched_process *process, int64_t now_ns);
/** Brings the log up to the last sample. A wait that goes on is written as an open one, and only once. */
void blocked_times_flush(struct wait_watcher *watcher, struct watched_process *process);
void blocked_times_deinit(struct blocked_account *account);

/* background.c */

void background_note_fork(struct wait_watcher *watcher, const struct watched_process *parent,
                          struct watched_process *child);
void background_judge_exit(struct wait_watcher *watcher, struct watched_process *parent,
                           const struct watched_process *child, pid_t waiter, int64_t now_ns);
void background_follow_up(struct wait_watcher *watcher, struct watched_process *parent, int64_t now_ns);

/* child_ends.c: `parent` is the thread that forked the child. */

void child_ends_judge_exit(struct wait_watcher *watcher, struct watched_thread *parent,
                           struct watched_process *child, pid_t waiter, int64_t now_ns);
/** Judges by what the parent was doing before the child was signalled, since the parent may have sent the
 * signal. */
void child_ends_judge_stop(struct wait_watcher *watcher, struct watched_thread *parent,
                           struct watched_process *child, int64_t now_ns);
void child_ends_note_death(struct watched_thread *parent, pid_t child, int64_t now_ns);
/** Answers the open questions that a new sample settles. All are settled if the thread `has_acted`: forked,
 * execed or exited. */
void child_ends_follow_up(struct wait_watcher *watcher, struct watched_thread *parent, bool has_acted,
                          int64_t now_ns);
