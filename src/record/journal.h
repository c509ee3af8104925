/* Follows the traced processes and writes what they do as lines of the log. It never resumes a process. */
#pragma once
#include "base/idmap.h"
#include "base/vector.h"
#include "files/job_files.h"
#include "invocation.h"
#include "log_lines.h"
#include "scripts/script_sites.h"
#include "stacks/capture.h"
#include "stops.h"
#include "waits/watcher.h"

/** Start from all zeroes, with `capture`, `scripts`, `watcher` and `millicores` set. */
struct journal {
	struct buffer lines;          /* for the caller to write out and empty */
	struct capture *capture;      /* borrowed; NULL takes no stacks */
	struct script_sites *scripts; /* borrowed; NULL reads no scripts */
	struct wait_watcher *watcher; /* borrowed; NULL looks for no waits but the blocking ones */
	int64_t millicores;           /* what the command may use */
	bool has_begun;               /* the command has been executed; nothing is logged before that */

	struct idmap tasks;       /* by id */
	struct idmap secrets_ids; /* a uint32_t for each fingerprint of masked arguments */
	size_t hidden_count;      /* of execs that /proc did not show */
	int64_t cpu_ns;           /* of the programs that have ended */
	int64_t busy_at_start_ns; /* machine_busy_ns() at the first exec */
	struct file_tracker files;
	struct first_run *first_runs; /* by the hash of the command */
	struct invocation invocation;
	struct buffer scratch;
	struct memory memory;
};

/** Forgets the processes that are still there. */
void journal_deinit(struct journal *journal);

bool journal_knows(const struct journal *journal, pid_t tid);
/** The process that a known thread belongs to. */
pid_t journal_process_of(const struct journal *journal, pid_t tid);

/**
 * Starts to follow a task whose fork was not seen: the command, or a child whose parent was killed while
 * forking.
 */
void journal_adopt(struct journal *journal, struct stamp task);

/* These take a known task. Unless it is dead, it is stopped at the event. */
void journal_note_fork(struct journal *journal, struct stamp parent, pid_t child, bool is_vfork);
void journal_note_exec(struct journal *journal, struct stop stop, pid_t caller);
/** Whether the task's process is so young that measuring it further would cost more than it shows. */
bool journal_is_brief(const struct journal *journal, struct stamp task);
void journal_note_exit(struct journal *journal, struct stamp task, int wait_status);
void journal_note_signal(struct journal *journal, struct stamp task, int signal_number);
void journal_note_death(struct journal *journal, struct stop stop);
/** Call this at each tick for a process that was let go, which has no stop at its exit. */
void journal_sample_untraced(struct journal *journal, pid_t pid);
/** Sends a signal to every process. */
void journal_signal_all(const struct journal *journal, int signal_number);

/** Call this when recording ends. It writes the usage of the remaining processes, and adds any warnings. */
void journal_finish(struct journal *journal, int64_t epoch_ns, struct strings *warnings);
