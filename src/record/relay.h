/*
 * Makes the supervisor, which is the process that the shell knows, behave as the command itself would.
 *
 * A signal sent to the supervisor alone must be passed on. One sent to the whole process group, such as Ctrl-C,
 * has reached the command already and must not arrive twice. A signal does not show which kind it is. So the
 * tracer stays in the same group with every signal blocked, and forwards a signal only if it has not received
 * that signal too.
 */
#pragma once
#include <signal.h>
#include <stdbool.h>
#include <sys/types.h>

/** Carries the supervisor's requests to the tracer. */
#define RELAY_SIGNAL SIGRTMAX

sigset_t relay_set_of(int signal_number);

/* In the supervisor, with every signal blocked. `tracer` is 0 once that has ended. */
void relay_forward(const siginfo_t *received, pid_t tracer, pid_t command);
/** Stops as the command has, and returns when either is continued. */
void relay_mirror_stop(pid_t command, int signal_number);
/** Call this if the tracer is found stopped while the supervisor runs. */
void relay_resume_tracer(pid_t tracer);
/** Undoes relay_lend_terminal() once the command has ended. */
void relay_reclaim_terminal(pid_t command);

/* In the tracer, with every signal blocked. */
/** Serves this request and any that are queued after it. */
void relay_serve(siginfo_t request, pid_t supervisor, pid_t command);
void relay_command_stopped(pid_t supervisor, int signal_number);
void relay_command_woke(pid_t supervisor);
/**
 * The process `pid` is stopped on receiving a signal. If that is only because the command has left the
 * supervisor's foreground group, gives its new group the terminal and returns true: the signal must be dropped.
 */
bool relay_lend_terminal(pid_t pid, int signal_number, pid_t supervisor, pid_t command);
