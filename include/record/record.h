/*
 * Runs a command under ptrace, stopping it only at forks, execs and exits, and writes strace's syntax.
 *
 * Three processes take part. The caller stays the command's parent and stands in for it towards the shell
 * (supervisor.c). A second child traces (tracer.c), so the caller can stop and go on with its job while the
 * trace is still served.
 */
#pragma once
#include <stdbool.h>
#include <sys/types.h>

#include "base/error.h"
#include "base/idmap.h"
#include "base/regex.h"
#include "base/slice.h"
#include "base/vector.h"

/** Lets a caller keep a process stopped at its exec for a while. Both functions run in the tracing process. */
struct exec_holder {
	/** Each argument is followed by a NUL. If true, the process waits until `next_to_release` returns it. */
	bool (*holds)(void *context, pid_t pid, struct slice path, struct slice arguments);
	/** Called until it returns 0, after any event and at each tick. `tasks` has a key for each live thread. */
	pid_t (*next_to_release)(void *context, const struct idmap *tasks);
	void *context;
};

struct record_request {
	const char *const *argv; /* ends with NULL; argv[0] is looked up in PATH */
	const char *log_path;
	size_t frame_limit;                /* of the stack at each fork; 0 takes no stacks */
	bool is_last;                      /* closes the caller's pipes, except standard error
	                                    */
	void (*warn)(const char *message); /* called in the tracing process */
	const struct exec_holder *holder;  /* or NULL */
	bool skips_scripts;                /* reads no interpreter, so no exec gets its script line */
	VECTOR(struct regex *) untraced;   /* the execs to let go of, by their path or command line */
	int64_t timeout_ns; /* after which the command and all that it started are ended; 0 for none */
	/* Called if the command outlasts a SIGTERM for a moment, since SIGKILL may be next. May be NULL. */
	void (*on_stuck)(const char *log_path);
	bool no_redact; /* secrets stay in the log, and only its owner may read it */
	/*
	 * If not NULL, the log is temporary and will replace these files, which are removed as the command starts.
	 */
	const struct strings *replaced_logs;
};

struct record_outcome {
	bool ran;         /* the command was executed and has ended */
	int wait_status;  /* as wait() reports it */
	int exec_errno;   /* why it could not be executed, or 0 */
	bool interrupted; /* the caller got a signal that asks a program to end */
	bool timed_out;
	bool log_is_file; /* a regular file, which can be read back */
};

/**
 * Returns when the command has ended; what it left running is detached. `outcome` is set even on failure, since
 * a log that cannot be written does not stop the command. An earlier log is untouched unless the command
 * started. The caller must have only one thread.
 */
MUST_CHECK struct error *record_run(const struct record_request *request, struct record_outcome *outcome);

/** Ends the calling process by the signal that ended the command, without a core dump. */
void record_die_by_signal(int signal_number);
