/*
 * A command that runs in the background, recorded or not, and that can be ended with all that it started.
 *
 * A keeper process starts a worker, which runs the command. The keeper inherits every orphan below it, so not
 * even a daemon escapes. Neither has a terminal: Ctrl-C reaches the caller alone, and no prompt can hang a job.
 */
#pragma once
#include "base/vector.h"
#include "record/lockstep.h"

struct job_plan {
	const char *const *argv; /* ends with NULL */
	const char *folder;
	const char *output_path;
	const char *errors_path;   /* NULL sends standard error to the output */
	const char *log_path;      /* NULL records nothing */
	struct lockstep *lockstep; /* or NULL */
	size_t side;
	const char *input_path;            /* NULL gives it no input */
	const struct strings *environment; /* NAME=VALUE entries to set, or NULL */
};

/** All zeroes is a job that was not started. */
struct job_handle {
	pid_t keeper;
	int report; /* a pipe from the worker; -1 once it has been read */
	int wait_status;
};

/** The caller must have only one thread. Call job_end() even if this fails. */
MUST_CHECK struct error *job_start(struct job_handle *job, const struct job_plan *plan);
/**
 * Waits until the next of one or two jobs ends, and sets its `wait_status` and `index`. Fails if the command
 * could not be run or recorded, or if a termination signal arrives.
 */
MUST_CHECK struct error *job_await(struct job_handle *jobs, size_t count, size_t *index);
/** Ends whatever the job still runs, and waits for that. */
void job_end(struct job_handle *job);
