#include "proc.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <signal.h>
#include <stdio.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "base/cursor.h"
#include "base/duration.h"

#define READ_SIZE 8192
#define DELETED " (deleted)"
#define SCHEDULE_SIZE 80
/* Older headers lack these. */
#ifndef SYS_pidfd_getfd
#define SYS_pidfd_open 434
#define SYS_pidfd_getfd 438
#endif

/* This does without printf, since every exec needs several paths. */
struct proc_path proc_path(pid_t tid, const char *name)
{
	struct proc_path path = {"/proc/"};
	char *end = path.text + strlen("/proc/");
	for (pid_t rest = tid; rest > 0; rest /= 10)
		end++;
	for (char *digit = end; tid > 0; tid /= 10)
		*--digit = (char)('0' + tid % 10);
	*end++ = '/';
	memccpy(end, name, '\0', sizeof(path.text) - 1 - (size_t)(end - path.text));
	return path;
}

struct proc_path proc_descriptor_path(pid_t tid, const char *folder, int descriptor)
{
	struct proc_path path;
	snprintf(path.text, sizeof(path.text), "/proc/%d/%s/%d", (int)tid, folder, descriptor);
	return path;
}

ssize_t proc_file_read(struct proc_file *file, struct proc_path path, void *out, size_t size, uint64_t offset)
{
	if (strcmp(file->path.text, path.text) == 0) {
		ssize_t count = pread(file->descriptor, out, size, (off_t)offset);
		/* An unmapped address gives EIO. Otherwise the path may now lead to another task or program. */
		if (count > 0 || (count < 0 && errno == EIO))
			return count;
	}
	proc_file_close(file);
	int descriptor = open(path.text, O_RDONLY | O_CLOEXEC);
	if (descriptor < 0)
		return -1;
	*file = (struct proc_file){path, descriptor};
	return pread(descriptor, out, size, (off_t)offset);
}

void proc_file_close(struct proc_file *file)
{
	if (file->path.text[0])
		close(file->descriptor);
	file->path.text[0] = '\0';
}

bool proc_read(pid_t tid, const char *name, struct buffer *out)
{
	return proc_read_path(proc_path(tid, name).text, out);
}

bool proc_read_path(const char *path, struct buffer *out)
{
	out->length = 0;
	AUTO_CLOSE int descriptor = open(path, O_RDONLY | O_CLOEXEC);
	if (descriptor < 0)
		return false;

	ssize_t count;
	while ((count = read(descriptor, buffer_reserve(out, READ_SIZE), READ_SIZE)) > 0)
		out->length += (size_t)count;
	if (count < 0)
		out->length = 0;
	return count == 0;
}

bool proc_read_link(struct proc_path link, struct buffer *out)
{
	char target[PATH_MAX];
	ssize_t length = readlink(link.text, target, sizeof(target));
	out->length = 0;
	if (length > 0 && length < PATH_MAX && target[0] == '/')
		buffer_add(out, (struct slice){target, (size_t)length});
	return out->length;
}

void proc_read_folder(pid_t tid, struct buffer *out)
{
	proc_read_link(proc_path(tid, "cwd"), out);
	if (slice_ends_with(buffer_slice(out), DELETED) && access(buffer_string(out), F_OK) != 0)
		out->length -= strlen(DELETED);
}

/* The text after "KEY:", or an empty cursor. */
static struct cursor find_status_line(struct slice status, const char *key)
{
	for (const char *at, *from = status.data; (at = slice_find(slice_between(from, slice_end(status)), key));
	     from = at + 1) {
		struct cursor cur = {at + strlen(key), slice_end(status)};
		if ((at == status.data || at[-1] == '\n') && cursor_skip_char(&cur, ':'))
			return cur;
	}
	return cursor_from_slice(SLICE(""));
}

int64_t proc_status_number(struct slice status, const char *key)
{
	struct cursor cur = find_status_line(status, key);
	int64_t value = UNKNOWN;
	while (cursor_skip_blanks(&cur) && cursor_decimal(&cur, &value))
		continue;
	return value;
}

uint64_t proc_status_mask(struct slice status, const char *key)
{
	struct cursor cur = find_status_line(status, key);
	uint64_t mask;
	return cursor_skip_blanks(&cur) && cursor_hex(&cur, &mask) ? mask : 0;
}

int64_t proc_stat_number(struct slice stat, enum proc_stat_field field)
{
	/* The second field is the program's name, which can hold spaces and parentheses. */
	const char *name_end = slice_find_last(stat, ")");
	if (!name_end)
		return UNKNOWN;
	struct cursor cur = {name_end, slice_end(stat)};
	for (unsigned skipped = 2; skipped < field; skipped++)
		if (!cursor_skip_past(&cur, ' '))
			return UNKNOWN;
	int64_t number;
	return cursor_decimal(&cur, &number) ? number : UNKNOWN;
}

struct slice proc_environment_value(struct slice environment, const char *name)
{
	for (struct slice entry; name && slice_split(&environment, '\0', &entry);)
		if (slice_starts_with(entry, name) && slice_starts_with(slice_drop(entry, strlen(name)), "="))
			return slice_drop(entry, strlen(name) + 1);
	return SLICE("");
}

bool proc_ignores_signal(pid_t tid, int signal_number)
{
	AUTO_BUFFER struct buffer status = {0};
	proc_read(tid, "status", &status);
	uint64_t bit = UINT64_C(1) << (signal_number - 1);
	bool is_ignored_by_default = signal_number == SIGCHLD || signal_number == SIGURG ||
	                             signal_number == SIGWINCH || signal_number == SIGCONT;
	return proc_status_mask(buffer_slice(&status), "SigIgn") & bit ||
	       (is_ignored_by_default && !(proc_status_mask(buffer_slice(&status), "SigCgt") & bit));
}

int proc_open_pidfd(pid_t pid)
{
	return (int)syscall(SYS_pidfd_open, pid, 0);
}

int proc_copy_descriptor(pid_t pid, int descriptor)
{
	AUTO_CLOSE int pidfd = proc_open_pidfd(pid);
	return (int)syscall(SYS_pidfd_getfd, pidfd, descriptor, 0);
}

int64_t proc_cpu_ns(pid_t pid)
{
	/* This is the kernel's numbering. clock_getcpuclockid() would spend a system call on checking it. */
	return duration_on_clock((clockid_t)(~(unsigned)pid << 3 | 2));
}

/* This is read twice for each exec, so it does without the second read that would find the file's end. */
struct thread_schedule proc_read_schedule(pid_t tid)
{
	char text[SCHEDULE_SIZE];
	AUTO_CLOSE int descriptor = open(proc_path(tid, "schedstat").text, O_RDONLY | O_CLOEXEC);
	ssize_t length = descriptor < 0 ? 0 : read(descriptor, text, sizeof(text));
	struct cursor cur = cursor_from_slice((struct slice){text, (size_t)MAX(length, 0)});
	struct thread_schedule schedule;
	/* A kernel that does not count prints zeroes. */
	bool is_counted = cursor_decimal(&cur, &schedule.cpu_ns) && cursor_skip_blanks(&cur) &&
	                  cursor_decimal(&cur, &schedule.core_wait_ns) && cursor_skip_blanks(&cur) &&
	                  cursor_decimal(&cur, &schedule.wakeups) && schedule.wakeups;
	return is_counted ? schedule : (struct thread_schedule){UNKNOWN, UNKNOWN, UNKNOWN};
}

char proc_state(pid_t tid, struct buffer *scratch)
{
	proc_read(tid, "stat", scratch);
	struct slice stat = buffer_slice(scratch);
	const char *name_end = slice_find_last(stat, ") ");
	return name_end ? cursor_peek(&(struct cursor){name_end + strlen(") "), slice_end(stat)}) : '\0';
}

size_t proc_list_numbers(pid_t pid, const char *folder, int *out, size_t capacity)
{
	DIR *entries = opendir(proc_path(pid, folder).text);
	if (!entries)
		return 0;
	size_t count = 0;
	for (const struct dirent *entry; count < capacity && (entry = readdir(entries));) {
		struct cursor name = cursor_from_slice(slice_from_string(entry->d_name));
		int64_t number;
		if (cursor_decimal(&name, &number))
			out[count++] = (int)number;
	}
	closedir(entries);
	return count;
}

/* Signal 0 finds a task only within its own thread group. */
bool proc_is_thread_of(pid_t pid, pid_t tid)
{
	return syscall(SYS_tgkill, pid, tid, 0) == 0 || errno == EPERM;
}

/* A zombie can still be signalled. */
bool proc_is_reaped(pid_t pid)
{
	return kill(pid, 0) != 0 && errno == ESRCH;
}

bool proc_is_usable(void)
{
	char target[16];
	ssize_t length = readlink("/proc/self", target, sizeof(target));
	struct cursor cur = cursor_from_slice((struct slice){target, (size_t)MAX(length, 0)});
	int64_t pid;
	return cursor_decimal(&cur, &pid) && pid == getpid();
}
