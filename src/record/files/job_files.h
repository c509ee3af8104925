/*
 * Logs which of the files that a job names were written during the build, so that `predict` can tell which job
 * needs which. A job is a child of a job runner, with all that it starts. No process is stopped for this: the
 * names come from arguments and dependency files, and are looked up once, when the job exits.
 */
#pragma once
#include "../invocation.h"
#include "../log_lines.h"
#include "base/idmap.h"

/** All zeroes is ready for use. */
struct file_tracker {
	struct idmap processes; /* by pid: only runners and what they started */
	struct buffer scratch;
};

void job_files_deinit(struct file_tracker *files);

void job_files_note_fork(struct file_tracker *files, pid_t parent, pid_t child);
/** `folder` is the working folder, or empty if it is not known. */
void job_files_note_exec(struct file_tracker *files, struct stamp stamp, const struct invocation *invocation,
                         struct slice folder);
/** Call it while the process is stopped at its exit, before its parent can remove any file. */
void job_files_note_exit(struct file_tracker *files, pid_t pid, struct buffer *lines);
void job_files_note_death(struct file_tracker *files, pid_t pid);
