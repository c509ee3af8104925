#include "repeat_exec.h"

#include <elf.h>
#include <errno.h>
#include <sys/ptrace.h>
#include <sys/stat.h>
#include <sys/uio.h>
#include <sys/user.h>
#include <unistd.h>

#define UNSUPPORTED "that is implemented only for 64-bit x86 and Arm programs"

#if defined(__LP64__) && (defined(__x86_64__) || defined(__aarch64__))

/*
 * The registers hold the arguments of execve, but the interrupted call is yet to overwrite the one for its
 * result. If the exec fails, the code exits with 126, as a shell does.
 */
#ifdef __x86_64__
static const uint8_t code[] = {
    0xb8, 59,   0, 0, 0, /* mov $SYS_execve, %eax */
    0x0f, 0x05,          /* syscall */
    0xbf, 126,  0, 0, 0, /* mov $126, %edi */
    0xb8, 231,  0, 0, 0, /* mov $SYS_exit_group, %eax */
    0x0f, 0x05,          /* syscall */
};

static uint64_t set_arguments(struct user_regs_struct *registers, uint64_t path, uint64_t argv, uint64_t envp)
{
	registers->rdi = path;
	registers->rsi = argv;
	registers->rdx = envp;
	return registers->rip;
}
#else
static const uint32_t code[] = {
    0xaa0303e0, /* mov x0, x3 */
    0xd2801ba8, /* mov x8, SYS_execve */
    0xd4000001, /* svc 0 */
    0xd2800fc0, /* mov x0, 126 */
    0xd2800bc8, /* mov x8, SYS_exit_group */
    0xd4000001, /* svc 0 */
};

static uint64_t set_arguments(struct user_regs_struct *registers, uint64_t path, uint64_t argv, uint64_t envp)
{
	registers->regs[3] = path;
	registers->regs[1] = argv;
	registers->regs[2] = envp;
	return registers->pc;
}
#endif

static bool inject_execve(pid_t pid, uint64_t path, uint64_t argv, uint64_t envp)
{
	struct user_regs_struct registers;
	struct iovec all = {&registers, sizeof(registers)};
	if (ptrace(PTRACE_GETREGSET, pid, (long)NT_PRSTATUS, &all) != 0)
		return false;
	uint64_t entry = set_arguments(&registers, path, argv, envp);
	long words[(sizeof(code) + sizeof(long) - 1) / sizeof(long)] = {0};
	memcpy(words, code, sizeof(code));
	for (size_t i = 0; i < COUNT_OF(words); i++)
		if (ptrace(PTRACE_POKETEXT, pid, entry + i * sizeof(long), words[i]) != 0)
			return false;
	return ptrace(PTRACE_SETREGSET, pid, (long)NT_PRSTATUS, &all) == 0;
}

/* After fexecve(), the path names a descriptor that the exec has usually closed. */
static bool path_is_gone(pid_t pid, struct slice path)
{
	static const char *const own_folders[] = {"/dev", "/proc/self"};
	const char *start = slice_starts_with(path, "/") ? "root" : "cwd";
	for (size_t i = 0; i < COUNT_OF(own_folders); i++) {
		struct slice rest = slice_drop(path, MIN(strlen(own_folders[i]), path.length));
		if (slice_starts_with(path, own_folders[i]) && slice_starts_with(rest, "/fd/")) {
			start = ".";
			path = rest;
		}
	}
	AUTO_FREE char *seen_from_here = xasprintf("/proc/%d/%s/%.*s", (int)pid, start, SLICE_ARGS(path));
	struct stat status;
	/* A link is not followed, since in a chroot it would be resolved from the wrong root. */
	return lstat(seen_from_here, &status) != 0 && errno == ENOENT;
}

const char *repeat_exec_prepare(pid_t pid, const struct invocation *invocation)
{
	if (!invocation->path_address)
		return "its file is not readable";
	if (invocation->word_size != sizeof(uint64_t))
		return UNSUPPORTED;
	if (path_is_gone(pid, buffer_slice(&invocation->path)))
		return "it was not started by a path that still exists";

	/* argv ends just before envp. Counting back from there skips an interpreter that the kernel put in front.
	 */
	size_t count = 0;
	for (struct slice rest = buffer_slice(&invocation->arguments), word; slice_split(&rest, '\0', &word);)
		count++;
	uint64_t envp = invocation->environment_address, argv = envp - (count + 1) * sizeof(uint64_t);
	return inject_execve(pid, invocation->path_address, argv, envp) ? NULL : "its memory cannot be written";
}

#else

const char *repeat_exec_prepare(pid_t pid, const struct invocation *invocation)
{
	(void)pid, (void)invocation;
	return UNSUPPORTED;
}

#endif
