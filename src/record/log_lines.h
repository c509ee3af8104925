/* The text of a recorded log: strace's `-f -ttt` syntax, and the extra lines of docs/recorded-log.md. */
#pragma once
#include <stdint.h>
#include <sys/types.h>

#include "base/buffer.h"
#include "event/event.h"
#include "event/wait_evidence.h"
#include "invocation.h"

/** No wait status has this value. */
#define STATUS_NOT_KNOWN (-1)

/** The columns that start a line. */
struct stamp {
	pid_t tid;
	int64_t epoch_ns;
};

enum fork_kind {
	FORK_PROCESS,
	FORK_VFORK,
	FORK_THREAD,
};

/** `caller` is the thread that made the call. Returns the fingerprint of what was masked: see redact_argv(). */
uint64_t log_lines_add_exec(struct buffer *out, struct stamp stamp, pid_t caller,
                            const struct invocation *invocation);
void log_lines_add_fork(struct buffer *out, struct stamp stamp, enum fork_kind kind, pid_t child);
void log_lines_add_stop(struct buffer *out, struct stamp stamp, int signal_number);
/** `wait_status` may be STATUS_NOT_KNOWN. */
void log_lines_add_signal(struct buffer *out, struct stamp stamp, int signal_number);
void log_lines_add_death(struct buffer *out, struct stamp stamp, int wait_status);
void log_lines_add_wait(struct buffer *out, struct stamp stamp, pid_t child, int wait_status);

void log_lines_add_format(struct buffer *out);
/** Shows that the recording has lasted until then. */
void log_lines_add_time(struct buffer *out, int64_t epoch_ns);
/** `signal_number` is 0 for a timeout. */
void log_lines_add_cancellation(struct buffer *out, int64_t epoch_ns, int signal_number);
void log_lines_add_machine(struct buffer *out, int64_t millicores);
/** Leaves out what is empty, and the line if all is. */
void log_lines_add_context(struct buffer *out, pid_t pid, struct slice cwd, struct slice package,
                           struct slice hook, uint32_t secrets_id);
/** Leaves out the amounts that are UNKNOWN, and the line if all are. */
void log_lines_add_usage(struct buffer *out, pid_t pid, struct event_usage usage);
void log_lines_add_let_go(struct buffer *out, pid_t pid, enum let_go reason);
void log_lines_add_evidence(struct buffer *out, pid_t pid, struct wait_evidence evidence);
/** Its times count from the start of the process. */
void log_lines_add_blocked(struct buffer *out, pid_t pid, const struct blocked_time *time);
void log_lines_add_other_cpu(struct buffer *out, int64_t cpu_ns);
/** Appends the end of a `script` line. The caller keeps it until the exec that it describes. */
void log_lines_describe_script_frame(struct buffer *out, const struct script_frame *frame);
void log_lines_add_script(struct buffer *out, pid_t pid, struct slice described_frames);
void log_lines_add_file(struct buffer *out, pid_t pid, struct file_version file);
void log_lines_add_object(struct buffer *out, struct slice build_id, struct slice path);

void log_lines_add_frame(struct buffer *out, struct slice object, uint64_t offset);
void log_lines_add_generated_frame(struct buffer *out, uint32_t jit_number, uint64_t address);
void log_lines_add_frames_cut(struct buffer *out);
void log_lines_add_generated_name(struct buffer *out, uint32_t jit_number, uint64_t address,
                                  const struct source_location *location);
