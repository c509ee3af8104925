#include "tracer_stops.h"

#include <sys/ptrace.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/signals.h"

/* No PTRACE_O_EXITKILL: the command and its daemons outlive a tracer that leaves or is killed. */
#define EVENTS                                                                                                 \
	(PTRACE_O_TRACEFORK | PTRACE_O_TRACEVFORK | PTRACE_O_TRACECLONE | PTRACE_O_TRACEEXEC |                     \
	 PTRACE_O_TRACEEXIT | PTRACE_O_TRACESYSGOOD)
/* How long a new task is kept stopped for the fork event that names its parent. A killed parent sends none. */
#define HOLD_NS (500 * NS_PER_MS)
/* How long other tasks are followed after the command: `daemon &` on a script's last line has yet to exec. */
#define LINGER_NS (100 * NS_PER_MS)

/* A request fails only if the task has been killed meanwhile, and then its death is on its way. */
static long request(int what, pid_t tid, unsigned long data)
{
	return syscall(SYS_ptrace, (long)what, (long)tid, 0L, data);
}

/* Returns the new task of a fork, the former thread id of an exec, or the wait status of an exit. */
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
	/* The child may have been adopted by now, or have died and been reaped. */
	bool is_new = !journal_knows(&tracer->journal, child) && is_traced(child);
	if (is_new)
		journal_note_fork(&tracer->journal, parent, child, is_vfork);
	stops_expect(&tracer->stops, child);
	request(PTRACE_CONT, parent.tid, 0);
	if (is_new)
		release_held(tracer, child, parent.epoch_ns);
}

void tracer_take_cancel_signal(struct tracer *tracer)
{
	struct tracer_link *link = tracer->job->link;
	int signal_number = atomic_exchange(&link->cancel_signal, 0);
	if (signal_number)
		cancellation_note_signal(&tracer->cancellation, link->cancel_ns + tracer->stops.epoch_offset_ns,
		                         signal_number, true);
}

static void handle_death(struct tracer *tracer, struct stop stop)
{
	journal_note_death(&tracer->journal, stop);
	if (stop.stamp.tid == tracer->job->command && tracer->leave_at_ns == NEVER) {
		note_command_running(tracer);
		tracer_take_cancel_signal(tracer);
		cancellation_note_command_end(&tracer->cancellation, &tracer->journal, stop);
		tracer->timeout_at_ns = NEVER;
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

static bool is_held_by_caller(const struct tracer *tracer, pid_t pid)
{
	const struct exec_holder *holder = tracer->job->request->holder;
	const struct invocation *call = &tracer->journal.invocation;
	return holder &&
	       holder->holds(holder->context, pid, buffer_slice(&call->path), buffer_slice(&call->arguments));
}

static void resume_after_exec(const struct tracer *tracer, pid_t pid)
{
	request(untraced_find(&tracer->untraced, pid) ? PTRACE_DETACH : PTRACE_CONT, pid, 0);
}

void tracer_release_held_by_caller(const struct tracer *tracer)
{
	const struct exec_holder *holder = tracer->job->request->holder;
	for (pid_t pid; holder && (pid = holder->next_to_release(holder->context, &tracer->journal.tasks));)
		resume_after_exec(tracer, pid);
}

/* The command has been executed, and has yet to run. */
static void begin(struct tracer *tracer, int64_t epoch_ns)
{
	const struct record_request *asked = tracer->job->request;
	for (size_t i = 0; asked->replaced_logs && i < asked->replaced_logs->count; i++)
		unlink(asked->replaced_logs->items[i]);
	tracer->timeout_at_ns = asked->timeout_ns ? duration_add(epoch_ns, asked->timeout_ns) : NEVER;
	tracer->heartbeat_at_ns = epoch_ns + HEARTBEAT_NS;
}

static void handle_exec(struct tracer *tracer, struct stop stop)
{
	pid_t pid = stop.stamp.tid;
	if (!tracer->journal.has_begun)
		begin(tracer, stop.stamp.epoch_ns);
	journal_note_exec(&tracer->journal, stop, event_message(pid));
	enum let_go reason = let_go_decide(&tracer->decider, pid, &tracer->journal.invocation);
	if (reason) {
		log_lines_add_let_go(&tracer->journal.lines, pid, reason);
		untraced_add(&tracer->untraced, pid);
	}
	if (!is_held_by_caller(tracer, pid))
		resume_after_exec(tracer, pid);
}

static void note_untraced_deaths(struct tracer *tracer, int64_t epoch_ns)
{
	struct untraced_process *command = untraced_find(&tracer->untraced, tracer->job->command);
	if (command && command->status == STATUS_NOT_KNOWN)
		command->status = tracer->job->link->command_status;
	for (struct stop death; untraced_take_death(&tracer->untraced, epoch_ns, &death);) {
		/* Its stops were not seen, so the supervisor may be stopped on its behalf. */
		tracer->command_is_stopped |= death.stamp.tid == tracer->job->command;
		handle_death(tracer, death);
	}
}

static bool is_signal_from_outside(const struct tracer *tracer, pid_t tid)
{
	siginfo_t signal;
	return request(PTRACE_GETSIGINFO, tid, (unsigned long)&signal) == 0 &&
	       (signal.si_code > SI_USER || !journal_knows(&tracer->journal, signal.si_pid));
}

static void handle_signal(struct tracer *tracer, struct stop stop)
{
	pid_t tid = stop.stamp.tid, pid = journal_process_of(&tracer->journal, tid);
	int signal_number = WSTOPSIG(stop.status);
	journal_note_signal(&tracer->journal, stop.stamp, signal_number);
	if (signal_number == SIGCHLD && tracer->untraced.count) {
		untraced_note_sigchld(&tracer->untraced, pid, tid);
		note_untraced_deaths(tracer, stop.stamp.epoch_ns);
	}
	if (signal_asks_to_end(signal_number) && is_signal_from_outside(tracer, tid))
		cancellation_note_signal(&tracer->cancellation, stop.stamp.epoch_ns, signal_number,
		                         pid == tracer->job->command);
	if (relay_lend_terminal(pid, signal_number, tracer->job->supervisor, tracer->job->command))
		signal_number = 0;
	bool follows_call = transfers_note_signal(&tracer->transfers, stop, pid, tracer->journal.watcher) ||
	                    restarts_note_signal(&tracer->restarts, stop, pid, tracer->journal.watcher);
	request(follows_call ? PTRACE_SYSCALL : PTRACE_CONT, tid, (unsigned long)signal_number);
}

static void handle(struct tracer *tracer, struct stop stop)
{
	pid_t tid = stop.stamp.tid;
	int event = stop.status >> 16;
	if (event || !WIFSTOPPED(stop.status)) {
		restarts_forget(&tracer->restarts, tid);
		transfers_abandon(&tracer->transfers, tid);
	}
	if (!journal_knows(&tracer->journal, tid)) {
		handle_unknown_task(tracer, stop);
	} else if (!WIFSTOPPED(stop.status)) {
		handle_death(tracer, stop);
	} else if (event == PTRACE_EVENT_STOP) {
		handle_event_stop(tracer, stop);
	} else if (event == PTRACE_EVENT_FORK || event == PTRACE_EVENT_VFORK || event == PTRACE_EVENT_CLONE) {
		handle_fork(tracer, stop.stamp, event == PTRACE_EVENT_VFORK);
	} else if (event == PTRACE_EVENT_EXEC) {
		handle_exec(tracer, stop);
	} else if (event == PTRACE_EVENT_EXIT) {
		tracer->stops.brief_task = journal_is_brief(&tracer->journal, stop.stamp) ? tid : 0;
		journal_note_exit(&tracer->journal, stop.stamp, event_message(tid));
		request(PTRACE_CONT, tid, 0);
	} else if (WSTOPSIG(stop.status) == STOPS_SYSCALL) {
		bool follows_call = transfers_note_syscall(&tracer->transfers, tid) ||
		                    restarts_note_syscall(&tracer->restarts, stop.stamp);
		request(follows_call ? PTRACE_SYSCALL : PTRACE_CONT, tid, 0);
	} else {
		handle_signal(tracer, stop);
	}
}

bool tracer_handle_next_stops(struct tracer *tracer)
{
	bool has_tracees = stops_collect(&tracer->stops, tracer->journal.tasks.count);
	if (!has_tracees && (tracer->untraced.count || tracer->cancellation.unseen.count))
		untraced_wait(&tracer->untraced);
	/* A death goes into the log before what the parent did next. */
	if (tracer->untraced.count)
		note_untraced_deaths(tracer, tracer->stops.batch.count ? tracer->stops.batch.items[0].stamp.epoch_ns
		                                                       : tracer_now(tracer));
	VECTOR_EACH(stop, &tracer->stops.batch)
		handle(tracer, *stop);
	return has_tracees || tracer->untraced.count;
}

void tracer_adopt_overdue(struct tracer *tracer, int64_t epoch_ns)
{
	for (size_t i = tracer->held.count; i-- > 0;) {
		struct stamp held = tracer->held.items[i].stamp;
		if (epoch_ns - held.epoch_ns >= HOLD_NS) {
			journal_adopt(&tracer->journal, (struct stamp){held.tid, epoch_ns});
			release_held(tracer, held.tid, epoch_ns);
		}
	}
}

bool tracer_seize(pid_t command)
{
	return request(PTRACE_SEIZE, command, EVENTS) == 0;
}
