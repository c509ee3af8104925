/* Handles each kind of ptrace stop: passes it to the journal, and decides how the task goes on. */
#pragma once
#include <pthread.h>

#include "cancellation.h"
#include "journal.h"
#include "let_go/decision.h"
#include "let_go/untraced.h"
#include "restarts.h"
#include "tracer.h"
#include "transfers.h"

#define NEVER INT64_MAX
/* A log without events says this often that time is passing. */
#define HEARTBEAT_NS (500 * NS_PER_MS)

struct tracer {
	const struct tracer_job *job;
	struct journal journal;
	struct stop_collector stops;
	VECTOR(struct stop) held;
	struct let_go_decider decider;
	struct untraced_processes untraced;
	struct restarted_calls restarts;
	struct transfers transfers;
	struct cancellation cancellation;
	int64_t leave_at_ns, timeout_at_ns, heartbeat_at_ns;
	bool command_is_stopped;
	struct error *error;

	pthread_t main_thread; /* serves the supervisor and keeps time */
	atomic_bool has_ticked, is_abandoned, is_done;
};

static inline int64_t tracer_now(const struct tracer *tracer)
{
	return stops_now(&tracer->stops);
}

/** Attaches the calling thread to the command. Sets errno on failure. */
bool tracer_seize(pid_t command);
/** Waits for stops or a tick, and handles them. Returns whether any process is left. */
bool tracer_handle_next_stops(struct tracer *tracer);
/** Lets new tasks run whose parent's fork event has not come in time. */
void tracer_adopt_overdue(struct tracer *tracer, int64_t epoch_ns);
/** Resumes the execs that the request's `holder` no longer holds. */
void tracer_release_held_by_caller(const struct tracer *tracer);
/** Notes a request to end that the supervisor has received, if there is one. */
void tracer_take_cancel_signal(struct tracer *tracer);
