/* What /proc and the process clocks tell about a task. Any of it can fail: tasks die, and some are private. */
#pragma once
#include <stdint.h>
#include <sys/types.h>

#include "base/buffer.h"

/** Replaces the buffer's contents with /proc/TID/NAME. Leaves it empty on failure. */
bool proc_read(pid_t tid, const char *name, struct buffer *out);
/** Likewise for any file of the kernel's. */
bool proc_read_path(const char *path, struct buffer *out);
/** Replaces the buffer's contents with the task's working folder. Leaves it empty on failure. */
void proc_read_folder(pid_t tid, struct buffer *out);
/** The last number on the line of a status file that starts with `key`; or UNKNOWN. */
int64_t proc_status_number(struct slice status, const char *key);
/** Where a stat file says that the stack began, which is at argc; or 0. */
uint64_t proc_stat_stack_start(struct slice stat);
/** The CPU time so far of all the threads of a process, without its children; or UNKNOWN. */
int64_t proc_cpu_ns(pid_t pid);
/** Whether /proc is mounted and numbers tasks as this process does. */
bool proc_is_usable(void);
