#include "proc.h"

#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <time.h>
#include <unistd.h>

#include "base/cursor.h"
#include "base/duration.h"

#define READ_SIZE 8192
#define DELETED " (deleted)"
#define STACK_START_FIELD 28

bool proc_read(pid_t tid, const char *name, struct buffer *out)
{
	char path[64];
	snprintf(path, sizeof(path), "/proc/%d/%s", (int)tid, name);
	return proc_read_path(path, out);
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

void proc_read_folder(pid_t tid, struct buffer *out)
{
	char path[64];
	snprintf(path, sizeof(path), "/proc/%d/cwd", (int)tid);
	out->length = 0;
	ssize_t length = readlink(path, buffer_reserve(out, PATH_MAX), PATH_MAX);
	if (length > 0 && length < PATH_MAX && out->data[0] == '/')
		out->length = (size_t)length;
	if (slice_ends_with(buffer_slice(out), DELETED) && access(buffer_string(out), F_OK) != 0)
		out->length -= strlen(DELETED);
}

int64_t proc_status_number(struct slice status, const char *key)
{
	for (const char *at, *from = status.data; (at = slice_find(slice_between(from, slice_end(status)), key));
	     from = at + 1) {
		struct cursor cur = {at + strlen(key), slice_end(status)};
		if ((at > status.data && at[-1] != '\n') || !cursor_skip_char(&cur, ':'))
			continue;
		int64_t value = UNKNOWN;
		while (cursor_skip_blanks(&cur) && cursor_decimal(&cur, &value))
			continue;
		return value;
	}
	return UNKNOWN;
}

uint64_t proc_stat_stack_start(struct slice stat)
{
	/* The second field is the program's name, which can hold spaces and parentheses. */
	const char *name_end = slice_find_last(stat, ")");
	if (!name_end)
		return 0;
	struct cursor cur = {name_end, slice_end(stat)};
	for (int field = 2; field < STACK_START_FIELD; field++)
		if (!cursor_skip_past(&cur, ' '))
			return 0;
	int64_t address;
	return cursor_decimal(&cur, &address) ? (uint64_t)address : 0;
}

int64_t proc_cpu_ns(pid_t pid)
{
	clockid_t clock;
	struct timespec used;
	if (clock_getcpuclockid(pid, &clock) != 0 || clock_gettime(clock, &used) != 0)
		return UNKNOWN;
	return duration_from_timespec(used);
}

bool proc_is_usable(void)
{
	char target[16];
	ssize_t length = readlink("/proc/self", target, sizeof(target));
	struct cursor cur = cursor_from_slice((struct slice){target, (size_t)MAX(length, 0)});
	int64_t pid;
	return cursor_decimal(&cur, &pid) && pid == getpid();
}
