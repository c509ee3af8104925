#include "tracer.h"

#include <sys/socket.h>
#include <unistd.h>

#include "machine.h"
#include "refusal.h"
#include "tracer_stops.h"

/* The tracing thread is woken this often, to write what is waiting and to look at the processes. */
#define TICK_NS (10 * NS_PER_MS)

static void tick(struct tracer *tracer, int64_t epoch_ns)
{
	watcher_tick(tracer->journal.watcher, epoch_ns);
	untraced_sample(&tracer->untraced, &tracer->journal);
	restarts_tick(&tracer->restarts, epoch_ns);
	tracer_take_cancel_signal(tracer);
	if (!tracer->journal.has_begun)
		return;
	if (epoch_ns >= tracer->heartbeat_at_ns && tracer->leave_at_ns == NEVER) {
		log_lines_add_time(&tracer->journal.lines, epoch_ns);
		tracer->heartbeat_at_ns = epoch_ns + HEARTBEAT_NS;
	}
	if (epoch_ns >= tracer->timeout_at_ns) {
		tracer->timeout_at_ns = NEVER;
		tracer->job->link->has_timed_out = true;
		cancellation_time_out(&tracer->cancellation, &tracer->journal, epoch_ns);
	}
}

static void write_lines(struct tracer *tracer)
{
	log_file_write(tracer->job->log, buffer_slice(&tracer->journal.lines));
	tracer->journal.lines.length = 0;
}

static void follow(struct tracer *tracer)
{
	int64_t written_at_ns = 0;
	for (bool keeps_going = true; keeps_going;) {
		bool has_tasks = tracer_handle_next_stops(tracer);
		int64_t epoch_ns = tracer_now(tracer);
		tracer_adopt_overdue(tracer, epoch_ns);
		if (atomic_exchange(&tracer->has_ticked, false))
			tick(tracer, epoch_ns);
		/* A write for each line would add 4% to a loop of short execs. */
		if (tracer->journal.lines.length && epoch_ns - written_at_ns >= TICK_NS) {
			write_lines(tracer);
			written_at_ns = epoch_ns;
		}
		tracer_release_held_by_caller(tracer);
		if (tracer->cancellation.timed_out_ns)
			keeps_going = cancellation_follow_up(&tracer->cancellation, &tracer->journal, epoch_ns);
		else
			keeps_going = has_tasks && epoch_ns < tracer->leave_at_ns && !tracer->is_abandoned;
	}
	transfers_finish(&tracer->transfers);
	journal_finish(&tracer->journal, tracer_now(tracer), tracer->job->warnings);
	write_lines(tracer);
}

static void *trace(void *argument)
{
	struct tracer *tracer = argument;
	const struct tracer_job *job = tracer->job;
	sigset_t ticks = relay_set_of(TICK_SIGNAL);
	pthread_sigmask(SIG_UNBLOCK, &ticks, NULL);

	if (tracer_seize(job->command)) {
		/* What a process waits for means nothing while others are being held. */
		tracer->journal.watcher =
		    job->request->holder ? NULL : watcher_create(&tracer->journal.lines, job->warnings);
		journal_adopt(&tracer->journal, (struct stamp){job->command, tracer_now(tracer)});
		send(job->starter, "", 1, MSG_NOSIGNAL);
		follow(tracer);
	} else {
		tracer->error = refusal_explain(job->command, errno);
	}
	tracer->is_done = true;
	pthread_kill(tracer->main_thread, RELAY_SIGNAL);
	return NULL;
}

static void interrupt_wait(int signal_number)
{
	(void)signal_number;
}

/* The first thread serves the supervisor and keeps time, so that the one that traces only waits for stops. */
static void serve_and_tick(struct tracer *tracer, pthread_t tracing)
{
	const struct tracer_job *job = tracer->job;
	sigset_t requests = relay_set_of(RELAY_SIGNAL);
	while (!tracer->is_done) {
		siginfo_t received;
		if (sigtimedwait(&requests, &received, &(struct timespec){.tv_nsec = TICK_NS}) == RELAY_SIGNAL)
			relay_serve(received, job->supervisor, job->command);
		tracer->is_abandoned = getppid() != job->supervisor;
		tracer->has_ticked = true;
		pthread_kill(tracing, TICK_SIGNAL);
	}
}

struct error *tracer_run(const struct tracer_job *job)
{
	struct tracer tracer = {
	    .job = job,
	    .journal = {.capture = job->capture, .scripts = job->scripts, .millicores = machine_millicores()},
	    .stops = {.epoch_offset_ns = duration_on_clock(CLOCK_REALTIME) - duration_now()},
	    .decider = {job->request},
	    .leave_at_ns = NEVER,
	    .main_thread = pthread_self(),
	};
	sigaction(TICK_SIGNAL, &(struct sigaction){.sa_handler = interrupt_wait}, NULL);

	/*
	 * The kernel detaches a thread's tracees when it ends. PTRACE_DETACH would have to stop each daemon
	 * first, which makes calls such as epoll_wait fail with EINTR.
	 */
	pthread_t thread;
	errno = pthread_create(&thread, NULL, trace, &tracer);
	if (errno)
		return error_errno("cannot start the tracing thread");
	serve_and_tick(&tracer, thread);
	pthread_join(thread, NULL);

	journal_deinit(&tracer.journal);
	watcher_destroy(tracer.journal.watcher);
	VECTOR_FREE(&tracer.stops.batch);
	VECTOR_FREE(&tracer.held);
	VECTOR_FREE(&tracer.restarts);
	VECTOR_FREE(&tracer.cancellation.unseen);
	let_go_decider_deinit(&tracer.decider);
	untraced_deinit(&tracer.untraced);
	return tracer.error;
}
