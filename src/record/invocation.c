#include "invocation.h"

#include <elf.h>
#include <limits.h>
#include <sys/stat.h>

#include "memory.h"
#include "proc.h"

/* Interpreters nest five deep, and each puts its own path and at most one option in front. */
#define MOST_INTERPRETER_WORDS 10
/* A bit of AT_FLAGS: binfmt_misc kept the original argv[0], after the path. */
#define KEPT_ARGV0 1
/* The kernel puts "/dev/fd/N/" before a path that is relative to a descriptor. */
#define LONGEST_PATH (PATH_MAX + 32)

static uint64_t word_at(const char *bytes, size_t size)
{
	uint32_t narrow;
	uint64_t wide;
	memcpy(size == sizeof(narrow) ? (void *)&narrow : (void *)&wide, bytes, size);
	return size == sizeof(narrow) ? narrow : wide;
}

/* Types are small numbers. Read as 64 bits, a narrow entry has its value in the same word as its type. */
static size_t word_size(struct slice vector)
{
	for (size_t at = 0; at + 8 <= vector.length; at += 16)
		if (word_at(vector.data + at, 8) > UINT16_MAX)
			return 4;
	return 8;
}

unsigned long long invocation_auxiliary_value(struct slice vector, unsigned type)
{
	size_t size = word_size(vector);
	for (size_t at = 0; at + 2 * size <= vector.length; at += 2 * size)
		if (word_at(vector.data + at, size) == type)
			return word_at(vector.data + at + size, size);
	return 0;
}

/* The arguments from where the path recurs among them, as it does after an interpreter; or nothing. */
static struct slice from_repeated_path(const struct invocation *invocation)
{
	struct slice all = buffer_slice(&invocation->arguments), rest = all, argument;
	for (int i = 0; i <= MOST_INTERPRETER_WORDS && slice_split(&rest, '\0', &argument); i++)
		if (i > 0 && slice_equals(argument, buffer_slice(&invocation->path)))
			return slice_between(argument.data, slice_end(all));
	return (struct slice){0};
}

/* Tells `/bin/echo /bin/echo` from a script, whose path does not lead to the program that now runs. */
static bool is_interpreted(struct invocation *invocation, pid_t pid)
{
	const char *path = buffer_string(&invocation->path);
	if (strcmp(path, buffer_string(&invocation->arguments)) == 0)
		return false;
	AUTO_FREE char *named_path = xasprintf("/proc/%d/%s/%s", (int)pid, path[0] == '/' ? "root" : "cwd", path);
	AUTO_FREE char *running_path = xasprintf("/proc/%d/exe", (int)pid);
	struct stat named, running;
	return stat(named_path, &named) != 0 || stat(running_path, &running) != 0 ||
	       named.st_dev != running.st_dev || named.st_ino != running.st_ino;
}

static void drop_interpreter(struct invocation *invocation, pid_t pid, bool kept_argv0)
{
	if (!from_repeated_path(invocation).length || !is_interpreted(invocation, pid))
		return;
	struct slice original = from_repeated_path(invocation);
	if (kept_argv0)
		original = slice_drop(original, invocation->path.length + 1);
	memmove(invocation->arguments.data, original.data, original.length);
	invocation->arguments.length = original.length;
}

void invocation_read(struct invocation *invocation, pid_t pid)
{
	proc_read(pid, "cmdline", &invocation->arguments);
	proc_read(pid, "auxv", &invocation->scratch);
	struct slice vector = buffer_slice(&invocation->scratch);
	uint64_t path_address = invocation_auxiliary_value(vector, AT_EXECFN);
	if (path_address && memory_read_string(pid, path_address, LONGEST_PATH, &invocation->path)) {
		drop_interpreter(invocation, pid, invocation_auxiliary_value(vector, AT_FLAGS) & KEPT_ARGV0);
		return;
	}
	invocation->path.length = 0;
	buffer_add_string(&invocation->path, buffer_string(&invocation->arguments));
}

void invocation_deinit(struct invocation *invocation)
{
	buffer_deinit(&invocation->path);
	buffer_deinit(&invocation->arguments);
	buffer_deinit(&invocation->scratch);
}
