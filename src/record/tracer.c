#include "tracer.h"

#include <errno.h>
#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <sys/ptrace.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#include "base/duration.h"
#include "journal.h"
#include "machine.h"
#include "refusal.h"

/* No PTRACE_O_EXITKILL: the command and its daemons outlive a tracer that leaves or is killed. */
#define EVENTS                                                                                                 \
	(PTRACE_O_TRACEFORK | PTRACE_O_TRACEVFORK | PTRACE_O_TRACECLONE | PTRACE_O_TRACEEXEC | PTRACE_O_TRACEEXIT)
/* How long a new task is kept stopped for the fork event that names its parent. A killed parent sends none. */
#define HOLD_NS (500 * NS_PER_MS)
/* How long other tasks are followed after the command: `daemon &` on a script's last line has yet to exec. */
#define LINGER_NS (100 * NS_PER_MS)
#define NEVER INT64_MAX
/* The tracing thread is woken this often, to write what is waiting and to look at the processes. */
#define TICK_NS (10 * NS_PER_MS)

struct tracer {
	const struct tracer_job *job;
	struct journal journal;
	struct stop_collector stops;
	VECTOR(struct stop) held;
	int64_t leave_at_ns;
	bool command_is_stopped;
	struct error *error;

	pthread_t main_thread; /* serves the supervisor and keeps time */
	atomic_bool has_ticked, is_abandoned, is_done;
};

static int64_t now(const struct tracer *tracer)
{
	return stops_now(&tracer->stops);
}

/* A request fails only if the task has been killed meanwhile, and then its death is on its way. */
static long request(int what, pid_t tid, unsigned long data)
{
	return syscall(SYS_ptrace, (long)what, (long)tid, 0L, data);
}

/* The other task of a fork or an exec, or the wait status of an exit. */
static int event_message(pid_t tid)
{
	unsigned long message = 0;
	request(PTRACE_GETEVENTMSG, tid, (unsigned long)&message);
	return (int)message;
}

static bool is_traced(pid_t tid)
{
	siginfo_t unused;
	return tid > 0 && waitid(P_PID, (id_t)tid, &unused, WEXITED | WNOHANG | WNOWAIT | __WALL) == 0;
}

static void note_command_running(struct tracer *tracer)
{
	if (tracer->command_is_stopped)
		relay_command_woke(tracer->job->supervisor);
	tracer->command_is_stopped = false;
}

/*
 * A task's first stop and the end of a group stop carry SIGTRAP.
 * A group stop carries the signal that caused it.
 */
static void handle_event_stop(struct tracer *tracer, struct stop stop)
{
	int signal_number = WSTOPSIG(stop.status);
	bool is_command = journal_process_of(&tracer->journal, stop.stamp.tid) == tracer->job->command;
	watcher_note_stop(tracer->journal.watcher, stop.stamp, signal_number != SIGTRAP);
	if (signal_number == SIGTRAP) {
		if (is_command)
			note_command_running(tracer);
		request(PTRACE_CONT, stop.stamp.tid, 0);
		return;
	}
	if (tracer->journal.has_begun)
		log_lines_add_stop(&tracer->journal.lines, stop.stamp, signal_number);
	if (is_command && !tracer->command_is_stopped) {
		tracer->command_is_stopped = true;
		relay_command_stopped(tracer->job->supervisor, signal_number);
	}
	request(PTRACE_LISTEN, stop.stamp.tid, 0);
}

static bool take_held(struct tracer *tracer, pid_t tid, struct stop *stop)
{
	for (size_t i = 0; i < tracer->held.count; i++) {
		if (tracer->held.items[i].stamp.tid == tid) {
			*stop = tracer->held.items[i];
			tracer->held.items[i] = tracer->held.items[--tracer->held.count];
			return true;
		}
	}
	return false;
}

static void release_held(struct tracer *tracer, pid_t tid, int64_t epoch_ns)
{
	struct stop stop;
	if (take_held(tracer, tid, &stop))
		handle_event_stop(tracer, (struct stop){{tid, epoch_ns}, stop.status});
}

static void handle_fork(struct tracer *tracer, struct stamp parent, bool is_vfork)
{
	pid_t child = event_message(parent.tid);
	/* The child may have been adopted by now, or be dead and gone. */
	bool is_new = !journal_knows(&tracer->journal, child) && is_traced(child);
	if (is_new)
		journal_note_fork(&tracer->journal, parent, child, is_vfork);
	stops_expect(&tracer->stops, child);
	request(PTRACE_CONT, parent.tid, 0);
	if (is_new)
		release_held(tracer, child, parent.epoch_ns);
}

static void handle_death(struct tracer *tracer, struct stop stop)
{
	journal_note_death(&tracer->journal, stop);
	if (stop.stamp.tid == tracer->job->command && tracer->leave_at_ns == NEVER) {
		note_command_running(tracer);
		tracer->leave_at_ns = stop.stamp.epoch_ns + LINGER_NS;
	}
}

/* A new task can report before its parent does. It is held at its first stop, unless it is being killed. */
static void handle_unknown_task(struct tracer *tracer, struct stop stop)
{
	struct stop earlier;
	take_held(tracer, stop.stamp.tid, &earlier);
	if (stop.status >> 16 == PTRACE_EVENT_STOP)
		VECTOR_PUSH(&tracer->held, stop);
	else if (WIFSTOPPED(stop.status))
		request(PTRACE_CONT, stop.stamp.tid, 0);
}

static bool is_kept_at_exec(const struct tracer *tracer, pid_t pid)
{
	const struct exec_holder *holder = tracer->job->request->holder;
	const struct invocation *call = &tracer->journal.invocation;
	return holder &&
	       holder->holds(holder->context, pid, buffer_slice(&call->path), buffer_slice(&call->arguments));
}

static void release_kept(const struct tracer *tracer)
{
	const struct exec_holder *holder = tracer->job->request->holder;
	for (pid_t pid; holder && (pid = holder->next_to_release(holder->context, &tracer->journal.tasks));)
		request(PTRACE_CONT, pid, 0);
}

static void remove_replaced_logs(const struct strings *paths)
{
	for (size_t i = 0; paths && i < paths->count; i++)
		unlink(paths->items[i]);
}

static void handle(struct tracer *tracer, struct stop stop)
{
	pid_t tid = stop.stamp.tid;
	int event = stop.status >> 16;
	if (!journal_knows(&tracer->journal, tid)) {
		handle_unknown_task(tracer, stop);
	} else if (!WIFSTOPPED(stop.status)) {
		handle_death(tracer, stop);
	} else if (event == PTRACE_EVENT_STOP) {
		handle_event_stop(tracer, stop);
	} else if (event == PTRACE_EVENT_FORK || event == PTRACE_EVENT_VFORK || event == PTRACE_EVENT_CLONE) {
		handle_fork(tracer, stop.stamp, event == PTRACE_EVENT_VFORK);
	} else if (event == PTRACE_EVENT_EXEC) {
		if (!tracer->journal.has_begun)
			remove_replaced_logs(tracer->job->request->replaced_logs);
		journal_note_exec(&tracer->journal, stop, event_message(tid));
		if (!is_kept_at_exec(tracer, tid))
			request(PTRACE_CONT, tid, 0);
	} else if (event == PTRACE_EVENT_EXIT) {
		journal_note_exit(&tracer->journal, stop.stamp, event_message(tid));
		request(PTRACE_CONT, tid, 0);
	} else {
		journal_note_signal(&tracer->journal, stop.stamp, WSTOPSIG(stop.status));
		request(PTRACE_CONT, tid, (unsigned long)WSTOPSIG(stop.status));
	}
}

static void adopt_overdue(struct tracer *tracer, int64_t epoch_ns)
{
	for (size_t i = tracer->held.count; i-- > 0;) {
		struct stamp held = tracer->held.items[i].stamp;
		if (epoch_ns - held.epoch_ns >= HOLD_NS) {
			journal_adopt(&tracer->journal, (struct stamp){held.tid, epoch_ns});
			release_held(tracer, held.tid, epoch_ns);
		}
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
	for (bool goes_on = true; goes_on;) {
		bool has_tasks = stops_collect(&tracer->stops, tracer->journal.tasks.count);
		VECTOR_EACH(stop, &tracer->stops.batch)
			handle(tracer, *stop);

		int64_t epoch_ns = now(tracer);
		adopt_overdue(tracer, epoch_ns);
		if (atomic_exchange(&tracer->has_ticked, false))
			watcher_tick(tracer->journal.watcher, epoch_ns);
		/* A write for each line would add 4% to a loop of short execs. */
		if (tracer->journal.lines.length && epoch_ns - written_at_ns >= TICK_NS) {
			write_lines(tracer);
			written_at_ns = epoch_ns;
		}
		release_kept(tracer);
		goes_on = has_tasks && epoch_ns < tracer->leave_at_ns && !tracer->is_abandoned;
	}
	journal_finish(&tracer->journal, now(tracer), tracer->job->warnings);
	write_lines(tracer);
}

static void *trace(void *argument)
{
	struct tracer *tracer = argument;
	const struct tracer_job *job = tracer->job;
	sigset_t tick = relay_set_of(TICK_SIGNAL);
	pthread_sigmask(SIG_UNBLOCK, &tick, NULL);

	if (request(PTRACE_SEIZE, job->command, EVENTS) == 0) {
		/* What a process waits for means nothing while others are being held. */
		tracer->journal.watcher =
		    job->request->holder ? NULL : watcher_create(&tracer->journal.lines, job->warnings);
		journal_adopt(&tracer->journal, (struct stamp){job->command, now(tracer)});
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
	struct timespec wall;
	clock_gettime(CLOCK_REALTIME, &wall);
	struct tracer tracer = {
	    .job = job,
	    .journal = {.capture = job->capture, .scripts = job->scripts, .millicores = machine_millicores()},
	    .stops = {.epoch_offset_ns = duration_from_timespec(wall) - duration_now()},
	    .leave_at_ns = NEVER,
	    .main_thread = pthread_self(),
	};
	sigaction(TICK_SIGNAL, &(struct sigaction){.sa_handler = interrupt_wait}, NULL);

	/*
	 * The kernel lets go of a thread's tracees when it ends. PTRACE_DETACH would have to stop each daemon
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
	return tracer.error;
}
