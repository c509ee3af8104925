/* The tracer: one thread follows the command and writes its log, while another keeps time. */
#pragma once
#include <stdatomic.h>

#include "log_file.h"
#include "record/record.h"
#include "relay.h"
#include "scripts/script_sites.h"
#include "stacks/capture.h"

/** Wakes the tracing thread. Another process may send it too. */
#define TICK_SIGNAL (RELAY_SIGNAL - 1)

/** In memory that the supervisor and the tracer share. */
struct tracer_link {
	/* From the supervisor. */
	atomic_int command_status; /* STATUS_NOT_KNOWN until it has reaped the command */
	atomic_int cancel_signal;  /* a signal that asks it to end, until the tracer has taken it; else 0 */
	_Atomic int64_t cancel_ns; /* when that came, on the monotonic clock */
	/* From the tracer. */
	atomic_bool has_timed_out;
};

struct tracer_job {
	pid_t supervisor; /* the parent of the command and of this process */
	pid_t command;    /* not yet executed */
	int starter;      /* a byte sent to this socket starts the command */
	struct log_file *log;
	struct capture *capture;      /* or NULL */
	struct script_sites *scripts; /* or NULL */
	const struct record_request *request;
	struct strings *warnings; /* added to at the end */
	struct tracer_link *link;
};

/**
 * Returns once the command has ended or the supervisor is gone, with every other task detached. All signals
 * must be blocked. The error says why the command could not be traced; it has then not been started.
 */
MUST_CHECK struct error *tracer_run(const struct tracer_job *job);
