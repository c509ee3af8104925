#include "relay.h"

#include <fcntl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/alloc.h"

/* Added to a request for which the tracer only clears its own pending copy of the signal, and sends none. */
#define WITHHELD 0x100
/* The request to clear a SIGCONT that the supervisor sent to the tracer, and that says nothing of the group. */
#define RESUMED 0x200

sigset_t relay_set_of(int signal_number)
{
	sigset_t set;
	sigemptyset(&set);
	sigaddset(&set, signal_number);
	return set;
}

static bool take_pending(int signal_number)
{
	sigset_t set = relay_set_of(signal_number);
	return sigtimedwait(&set, NULL, &(struct timespec){0}) == signal_number;
}

static bool has_changed(pid_t command, int how)
{
	siginfo_t change = {0};
	waitid(P_PID, (id_t)command, &change, how | WNOHANG);
	return change.si_pid;
}

void relay_forward(const siginfo_t *received, pid_t tracer, pid_t command)
{
	/*
	 * A stop signal clears the tracer's pending SIGCONT, and a second SIGCONT would then undo that stop. So
	 * the command itself is asked whether it has been continued.
	 */
	bool has_arrived = received->si_signo == SIGCONT &&
	                   (has_changed(command, WCONTINUED) || has_changed(command, WSTOPPED | WNOWAIT));
	pid_t sender = received->si_code <= SI_USER ? received->si_pid : 0;
	if (tracer && sender == tracer)
		return;
	/* What the command sends to its parent must not come back to it. */
	bool is_withheld = has_arrived || sender == command;
	union sigval request = {.sival_int = received->si_signo | (is_withheld ? WITHHELD : 0)};
	if (tracer && sigqueue(tracer, RELAY_SIGNAL, request) == 0)
		return;
	/* Without the tracer: what the kernel sends comes from the terminal, and goes to the whole group. */
	if (received->si_code != SI_KERNEL && !is_withheld)
		kill(command, received->si_signo);
}

static bool is_stop_signal(int signal_number)
{
	return signal_number == SIGTSTP || signal_number == SIGTTIN || signal_number == SIGTTOU;
}

static void serve(const siginfo_t *request, pid_t supervisor, pid_t command, bool *group_stopped_or_continued)
{
	if (request->si_code != SI_QUEUE || request->si_pid != supervisor)
		return;
	if (request->si_value.sival_int == RESUMED) {
		take_pending(SIGCONT);
		return;
	}
	int signal_number = request->si_value.sival_int & ~WITHHELD;
	bool went_to_group = take_pending(signal_number);
	if (signal_number == SIGCONT || is_stop_signal(signal_number)) {
		/* A SIGCONT to the group has cleared the pending stop signal, which no longer needs forwarding. */
		*group_stopped_or_continued |= went_to_group || take_pending(SIGCONT);
		if (!went_to_group && *group_stopped_or_continued)
			return;
	}
	if (request->si_value.sival_int & WITHHELD)
		return;
	if (!went_to_group)
		kill(command, signal_number);
	/* timeout(1) makes a group of its own. Run alone, it would have led this one, and stayed in it. */
	else if (getpgrp() == supervisor && getpgid(command) == command)
		kill(-command, signal_number);
}

/*
 * Only the last of a series of stop signals and SIGCONTs stays pending, so it decides all the queued requests.
 */
void relay_serve(siginfo_t request, pid_t supervisor, pid_t command)
{
	sigset_t requests = relay_set_of(RELAY_SIGNAL);
	bool group_stopped_or_continued = false;
	do {
		serve(&request, supervisor, command, &group_stopped_or_continued);
	} while (sigtimedwait(&requests, &request, &(struct timespec){0}) == RELAY_SIGNAL);
}

/*
 * Whoever continues or kills the command by its own pid leaves the supervisor stopped, so the tracer wakes it.
 * That SIGCONT must not come before the stop that it undoes. It cancels a stop signal that is still pending, so
 * the supervisor raises one, and checks on the command before unblocking it. SIGSTOP cannot be blocked, and is
 * therefore sent by the tracer.
 */
void relay_mirror_stop(pid_t command, int signal_number)
{
	if (signal_number == SIGSTOP)
		return;
	struct sigaction inherited;
	sigaction(signal_number, &(struct sigaction){.sa_handler = SIG_DFL}, &inherited);
	raise(signal_number);

	if (has_changed(command, WCONTINUED | WEXITED | WNOWAIT)) {
		take_pending(signal_number);
	} else {
		sigset_t set = relay_set_of(signal_number);
		sigprocmask(SIG_UNBLOCK, &set, NULL);
		sigprocmask(SIG_BLOCK, &set, NULL);
	}
	sigaction(signal_number, &inherited, NULL);
}

/*
 * The tracer's SIGCONT can come so late that it undoes the group's next SIGSTOP, for the supervisor alone. The
 * job would then be frozen without the shell's knowing. Once it runs, the tracer sees the command stop, and
 * stops the supervisor again.
 */
void relay_resume_tracer(pid_t tracer)
{
	sigqueue(tracer, RELAY_SIGNAL, (union sigval){.sival_int = RESUMED});
	kill(tracer, SIGCONT);
}

void relay_command_stopped(pid_t supervisor, int signal_number)
{
	if (signal_number == SIGSTOP && getppid() == supervisor)
		kill(supervisor, SIGSTOP);
}

void relay_command_woke(pid_t supervisor)
{
	if (getppid() == supervisor)
		kill(supervisor, SIGCONT);
}

static bool move_foreground(pid_t from_group, pid_t to_group)
{
	AUTO_CLOSE int terminal = open("/dev/tty", O_RDONLY | O_NONBLOCK | O_CLOEXEC);
	return terminal >= 0 && tcgetpgrp(terminal) == from_group && tcsetpgrp(terminal, to_group) == 0;
}

/*
 * Started by the shell itself, timeout(1) would have led the foreground group already. The terminal is moved
 * only once it is needed, so that a pager at the end of the same pipeline usually keeps it.
 */
bool relay_lend_terminal(pid_t pid, int signal_number, pid_t supervisor, pid_t command)
{
	if ((signal_number != SIGTTIN && signal_number != SIGTTOU) || getpgrp() != supervisor ||
	    getpgid(pid) != command || !move_foreground(supervisor, command))
		return false;
	/* The whole group got the signal. This cancels it, and wakes those that it has stopped. */
	kill(-command, SIGCONT);
	return true;
}

void relay_reclaim_terminal(pid_t command)
{
	move_foreground(command, getpgrp());
}
