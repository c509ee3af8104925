/* Notes when a command is told to end from outside, and ends it when `record --timeout` runs out. */
#pragma once
#include "journal.h"

/** A zeroed struct means that the command has not been cancelled. */
struct cancellation {
	int64_t first_signal_ns, last_signal_ns; /* of the latest burst of signals from outside */
	int64_t cancelled_ns;
	int signal_number;

	int64_t timed_out_ns;
	VECTOR(pid_t) unseen; /* descendants of the processes that were let go */
};

/**
 * A signal that asks a program to end has come from outside the recording. Those that reach other processes
 * only help to date the cancellation, since a signal to the whole group can end a child before the command sees
 * it.
 */
void cancellation_note_signal(struct cancellation *cancellation, int64_t epoch_ns, int signal_number,
                              bool is_for_command);
/** Logs the cancellation by a signal, unless the command seems to have recovered from it. */
void cancellation_note_command_end(const struct cancellation *cancellation, struct journal *journal,
                                   struct stop death);

/** Logs the timeout, and sends SIGTERM to every process. */
void cancellation_time_out(struct cancellation *cancellation, struct journal *journal, int64_t epoch_ns);
/** Call this regularly after that. Sends SIGKILL once it is time, and returns whether to keep waiting. */
bool cancellation_follow_up(struct cancellation *cancellation, const struct journal *journal, int64_t epoch_ns);
