#include "invocation.h"

#include <elf.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "base/hash.h"
#include "proc.h"
#include "secret/redact.h"

/* Interpreters nest five deep, and each puts its own path and at most one option in front. */
#define MAX_INTERPRETER_WORDS 10
/* A bit of AT_FLAGS: binfmt_misc kept the original argv[0], after the path. */
#define KEPT_ARGV0 1
/* No package or script has a longer name. */
#define LONGEST_VALUE 256

/* PTRACE_GET_SYSCALL_INFO and the start of its answer, which glibc declares only from 2.31 on. */
#define GET_CALL_INFO 0x420eL
struct call_info {
	uint32_t kind, architecture;
	uint64_t instruction_pointer, stack_pointer;
};

/* The stack holds argc, argv, a null, envp, a null and the auxiliary vector, in words of the program's size. */
struct stack_reader {
	struct memory *memory;
	uint64_t at;
	size_t word_size;
	bool failed;
};

/* Returns 0 on failure. /proc is slower, but answers before Linux 5.3 and for a task that is being killed. */
static uint64_t find_stack_pointer(pid_t pid)
{
	struct call_info info;
	if (syscall(SYS_ptrace, GET_CALL_INFO, (long)pid, sizeof(info), &info) >= (long)sizeof(info))
		return info.stack_pointer;

	AUTO_BUFFER struct buffer stat = {0};
	proc_read(pid, "stat", &stat);
	int64_t start = proc_stat_number(buffer_slice(&stat), PROC_STAT_STACK_START);
	return start == UNKNOWN ? 0 : (uint64_t)start;
}

static uint64_t take_word(struct stack_reader *reader)
{
	uint32_t narrow = 0;
	uint64_t wide = 0;
	void *word = reader->word_size == sizeof(narrow) ? (void *)&narrow : (void *)&wide;
	reader->failed |= !memory_read(reader->memory, reader->at, word, reader->word_size);
	reader->at += reader->word_size;
	return narrow | wide;
}

/* Shells and make change these by themselves from one command to the next. */
static bool is_bookkeeping(struct slice variable)
{
	return variable.length && is_one_of(variable.data[0], "_OSM") &&
	       slice_is_in_list(slice_until(variable, "="), "_ OLDPWD SHLVL MAKELEVEL MAKEFLAGS MFLAGS");
}

static void note_variable(struct invocation *invocation, struct memory *memory, uint64_t address)
{
	invocation->variable.length = 0;
	if (!memory_add_string(memory, address, &invocation->variable))
		return;
	struct slice variable = buffer_slice(&invocation->variable);
	uint64_t hash = hash_add(0, variable);
	uint64_t *before =
	    &invocation->last_hashes[invocation->environment_count % COUNT_OF(invocation->last_hashes)];
	if (*before != hash)
		redact_learn_variable(variable);
	*before = hash;
	if (!is_bookkeeping(variable))
		invocation->environment_hash += hash;
	for (size_t i = 0; variable.length && i < VARIABLE_COUNT; i++) {
		const char *name = i == VARIABLE_PRELOAD ? "LD_PRELOAD=" : package_variables[i];
		if (variable.data[0] != name[0] || !slice_starts_with(variable, name))
			continue;
		struct slice value = slice_drop(variable, strlen(name));
		if (!invocation->variables[i].length && value.length <= LONGEST_VALUE)
			buffer_add(&invocation->variables[i], value);
	}
}

static bool read_stack(struct invocation *invocation, struct memory *memory, uint64_t *flags)
{
	uint64_t start = find_stack_pointer(memory->tid);
	struct stack_reader reader = {memory, start, sizeof(uint64_t), false};
	/* In a 32-bit program, that word is argc together with argv[0]. */
	if (take_word(&reader) > INT32_MAX)
		reader = (struct stack_reader){memory, start + sizeof(uint32_t), sizeof(uint32_t), false};

	for (uint64_t argument; (argument = take_word(&reader));) {
		reader.failed |= !memory_add_string(memory, argument, &invocation->arguments);
		buffer_add_char(&invocation->arguments, '\0');
	}
	uint64_t environment = reader.at, path = 0;
	for (uint64_t variable; (variable = take_word(&reader)); invocation->environment_count++)
		note_variable(invocation, memory, variable);
	for (uint64_t type; (type = take_word(&reader)) != AT_NULL;) {
		uint64_t value = take_word(&reader);
		path = type == AT_EXECFN ? value : path;
		*flags = type == AT_FLAGS ? value : *flags;
	}
	if (reader.failed || !memory_add_string(memory, path, &invocation->path))
		return false;
	invocation->path_address = path;
	invocation->environment_address = environment;
	invocation->word_size = reader.word_size;
	return true;
}

/* The arguments from the one that repeats the path, as happens after an interpreter; or an empty slice. */
static struct slice from_repeated_path(const struct invocation *invocation)
{
	struct slice all = buffer_slice(&invocation->arguments), rest = all, argument;
	for (int i = 0; i <= MAX_INTERPRETER_WORDS && slice_split(&rest, '\0', &argument); i++)
		if (i > 0 && slice_equals(argument, buffer_slice(&invocation->path)))
			return slice_between(argument.data, slice_end(all));
	return SLICE("");
}

/* Distinguishes `/bin/echo /bin/echo` from a script, whose path does not lead to the program that now runs. */
static bool is_interpreted(struct invocation *invocation, pid_t pid)
{
	const char *path = buffer_string(&invocation->path);
	if (strcmp(path, buffer_string(&invocation->arguments)) == 0)
		return false;
	AUTO_FREE char *named_path = xasprintf("/proc/%d/%s/%s", (int)pid, path[0] == '/' ? "root" : "cwd", path);
	struct stat named, running;
	return stat(named_path, &named) != 0 || stat(proc_path(pid, "exe").text, &running) != 0 ||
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

void invocation_read(struct invocation *invocation, struct memory *memory)
{
	invocation->path.length = invocation->arguments.length = 0;
	invocation->path_address = invocation->environment_address = invocation->environment_count =
	    invocation->word_size = 0;
	for (size_t i = 0; i < VARIABLE_COUNT; i++)
		invocation->variables[i].length = 0;
	invocation->environment_hash = 0;
	uint64_t flags = 0;
	if (read_stack(invocation, memory, &flags)) {
		drop_interpreter(invocation, memory->tid, flags & KEPT_ARGV0);
		return;
	}
	proc_read(memory->tid, "cmdline", &invocation->arguments);
	invocation->path.length = 0;
	buffer_add_string(&invocation->path, buffer_string(&invocation->arguments));
}

void invocation_deinit(struct invocation *invocation)
{
	buffer_deinit(&invocation->path);
	buffer_deinit(&invocation->variable);
	buffer_deinit(&invocation->arguments);
	for (size_t i = 0; i < VARIABLE_COUNT; i++)
		buffer_deinit(&invocation->variables[i]);
}
