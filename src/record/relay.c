#include "relay.h"

#include <stdbool.h>
#include <sys/wait.h>
#include <unistd.h>

/* Added to a request for which the tracer only clears its own pending copy of the signal, and sends none. */
#define WITHHELD 0x100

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
	 * A stop signal wipes out the tracer's pending SIGCONT, and a second SIGCONT would then undo that stop. So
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

void relay_serve(const siginfo_t *request, pid_t supervisor, pid_t command)
{
	if (request->si_code != SI_QUEUE || request->si_pid != supervisor)
		return;
	int signal_number = request->si_value.sival_int & ~WITHHELD;
	bool went_to_group = take_pending(signal_number);
	/* A SIGCONT to the group has wiped out the evidence of a stop signal, and its point as well. */
	bool is_overtaken = !went_to_group && is_stop_signal(signal_number) && take_pending(SIGCONT);
	if (is_overtaken || request->si_value.sival_int & WITHHELD)
		return;
	if (!went_to_group)
		kill(command, signal_number);
	/* timeout(1) makes a group of its own. Run alone, it would have led this one, and stayed in it. */
	else if (getpgrp() == supervisor && getpgid(command) == command)
		kill(-command, signal_number);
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
