/*
 * Follows the processes that the recorder has let go of, to learn when and how they end.
 *
 * A pidfd shows that a process has ended. Its status comes from whichever is first: the SIGCHLD that its traced
 * parent receives, /proc while it is a zombie, or the pidfd once it has been reaped (since Linux 6.15).
 */
#pragma once
#include "../journal.h"

struct untraced_process {
	pid_t pid, inner_pid; /* the latter is its id in its own PID namespace */
	pid_t parent;
	int pidfd;       /* or -1 */
	int status;      /* or STATUS_NOT_KNOWN */
	int64_t cpu_ns;  /* the latest reading */
	int64_t gone_ns; /* when it was first found reaped, or 0 */
};

struct untraced_processes VECTOR_OF(struct untraced_process);

void untraced_deinit(struct untraced_processes *processes);
/** The process is still stopped at its exec. */
void untraced_add(struct untraced_processes *processes, pid_t pid);
struct untraced_process *untraced_find(const struct untraced_processes *processes, pid_t pid);

/** The thread `tid` of the process `parent` is stopped on receiving SIGCHLD. */
void untraced_note_sigchld(struct untraced_processes *processes, pid_t parent, pid_t tid);
/**
 * Call this at each tick. Notes what cannot be seen after a process has ended: its usage, and who waits for it.
 */
void untraced_sample(struct untraced_processes *processes, struct journal *journal);
/** Takes one process that has ended off the list, and describes its death. False if there is none. */
bool untraced_take_death(struct untraced_processes *processes, int64_t epoch_ns, struct stop *death);
/** Sleeps until a process ends or a signal is handled. */
void untraced_wait(const struct untraced_processes *processes);
