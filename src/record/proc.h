/*
 * Reads facts about a task from /proc and the process clocks. Any read can fail: tasks die, and some are
 * private.
 */
#pragma once
#include <stdint.h>
#include <sys/types.h>

#include "base/buffer.h"
#include "base/duration.h"

struct proc_path {
	char text[64];
};

/** "/proc/TID/NAME", for a short name. */
struct proc_path proc_path(pid_t tid, const char *name);
/** "/proc/TID/FOLDER/DESCRIPTOR", where the folder is "fd" or "fdinfo". */
struct proc_path proc_descriptor_path(pid_t tid, const char *folder, int descriptor);

/** A file that stays open for as long as the same one is asked for, since opening costs more than reading. */
struct proc_file {
	struct proc_path path; /* empty if none is open */
	int descriptor;
};

/** As pread() on that path. */
ssize_t proc_file_read(struct proc_file *file, struct proc_path path, void *out, size_t size, uint64_t offset);
void proc_file_close(struct proc_file *file);

/** Replaces the buffer's contents with /proc/TID/NAME. Leaves it empty on failure. */
bool proc_read(pid_t tid, const char *name, struct buffer *out);
/** Likewise for any file of the kernel's. */
bool proc_read_path(const char *path, struct buffer *out);
/** Likewise with the target of a link. Fails unless that is an absolute path. */
bool proc_read_link(struct proc_path link, struct buffer *out);
/** Likewise with the task's working folder. */
void proc_read_folder(pid_t tid, struct buffer *out);
/** The last number on the line of a status file that starts with `key`; or UNKNOWN. */
int64_t proc_status_number(struct slice status, const char *key);
/** The hexadecimal mask on such a line; or 0. */
uint64_t proc_status_mask(struct slice status, const char *key);

/** Fields of /proc/PID/stat, numbered as in proc(5). */
enum proc_stat_field {
	PROC_STAT_PARENT = 4,
	PROC_STAT_STACK_START = 28, /* the address of argc */
	PROC_STAT_EXIT_STATUS = 52,
};

/** UNKNOWN if the text of the stat file lacks the field. */
int64_t proc_stat_number(struct slice stat, enum proc_stat_field field);
/** The value of a variable in the text of an environ file. Empty if it is unset, or if `name` is NULL. */
struct slice proc_environment_value(struct slice environment, const char *name);
/** Whether the task has the signal set to be ignored, or ignores it by default and has no handler. */
bool proc_ignores_signal(pid_t tid, int signal_number);
/** Returns a pidfd, or -1 as before Linux 5.3. */
int proc_open_pidfd(pid_t pid);
/** Returns a duplicate of another process's descriptor, or -1. */
int proc_copy_descriptor(pid_t pid, int descriptor);
/** The CPU time so far of all the threads of a process, without its children; or UNKNOWN. */
int64_t proc_cpu_ns(pid_t pid);

/** Of one thread so far. All are UNKNOWN if the kernel does not count them. */
struct thread_schedule {
	int64_t cpu_ns, core_wait_ns;
	int64_t wakeups; /* how often it was given a core */
};

struct thread_schedule proc_read_schedule(pid_t tid);
/** The letter by which ps shows the task's state, or 0. */
char proc_state(pid_t tid, struct buffer *scratch);
/** Fills `out` with the first entries of /proc/PID/fd or /proc/PID/task, and returns their count. */
size_t proc_list_numbers(pid_t pid, const char *folder, int *out, size_t capacity);
bool proc_is_thread_of(pid_t pid, pid_t tid);
bool proc_is_reaped(pid_t pid);
/** Whether /proc is mounted and numbers tasks as this process does. */
bool proc_is_usable(void);
