#include "decision.h"

#include <endian.h>
#include <fcntl.h>
#include <linux/capability.h>
#include <sys/fsuid.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <sys/xattr.h>
#include <unistd.h>

#include "../elf_lookup.h"
#include "../proc.h"
#include "base/regex.h"
#include "repeat_exec.h"
#include "tools/tool.h"

/* What is known about an executable file. */
struct program_traits {
	uint64_t capabilities; /* the permitted ones that it asks for */
	bool checks_leaks, is_tracer;
	bool was_reported; /* a warning has said that it runs without its privileges */
};

void let_go_decider_deinit(struct let_go_decider *decider)
{
	map_deinit(&decider->programs);
	buffer_deinit(&decider->scratch);
}

static bool names_leak_checker(struct slice libraries)
{
	static const char *const runtimes[] = {"libasan.so",       "liblsan.so",       "libhwasan.so",
	                                       "libclang_rt.asan", "libclang_rt.lsan", "libclang_rt.hwasan"};
	for (size_t i = 0; libraries.length && i < COUNT_OF(runtimes); i++)
		if (slice_find(libraries, runtimes[i]))
			return true;
	return false;
}

/* A runtime that is linked in starts from .preinit_array, which few other programs have. */
static bool links_leak_checker(struct elf_tables *file)
{
	AUTO_BUFFER struct buffer libraries = {0};
	elf_tables_add_needed(file, &libraries);
	return names_leak_checker(buffer_slice(&libraries)) ||
	       (elf_tables_section(file, ".preinit_array").size &&
	        elf_tables_find_text(file, "LeakSanitizer has encountered a fatal error"));
}

/* A program that is linked statically imports nothing, so known debuggers are also found by name. */
static bool is_tracer(struct elf_tables *file, const char *path)
{
	AUTO_FREE char *real_path = realpath(path, NULL);
	struct slice name = slice_basename(slice_from_string(real_path ? real_path : path));
	const struct tool *tool = tool_find(slice_starts_with(name, "qemu-") ? SLICE("qemu") : name);
	return tool_has_role(tool, ROLE_DEBUGGER) ||
	       (!tool_has_role(tool, ROLE_SELDOM_TRACES) && elf_tables_imports(file, "ptrace"));
}

static uint64_t read_file_capabilities(const char *path)
{
	struct vfs_ns_cap_data stored = {0};
	if (getxattr(path, "security.capability", &stored, sizeof(stored)) < 0)
		return 0;
	return (uint64_t)le32toh(stored.data[1].permitted) << 32 | le32toh(stored.data[0].permitted);
}

static struct program_traits *inspect(struct let_go_decider *decider, const char *path, const struct stat *file)
{
	/* The time of the last change of status also moves when capabilities are set. */
	uint64_t identity[] = {file->st_dev, file->st_ino, (uint64_t)file->st_size, (uint64_t)file->st_ctim.tv_sec,
	                       (uint64_t)file->st_ctim.tv_nsec};
	size_t known_count = map_count(&decider->programs);
	struct program_traits *traits = map_obtain(&decider->programs, SLICE_OF_BYTES(identity), sizeof(*traits));
	if (map_count(&decider->programs) > known_count) {
		AUTO_ELF_TABLES struct elf_tables *tables = elf_tables_open(path);
		*traits = (struct program_traits){read_file_capabilities(path), links_leak_checker(tables),
		                                  is_tracer(tables, path)};
	}
	return traits;
}

/* Compares what the file asks for with what the process got, since a tracer with enough rights changes nothing.
 */
static bool was_denied_privileges(struct let_go_decider *decider, pid_t pid, const char *path,
                                  const struct stat *file, uint64_t capabilities)
{
	bool sets_user = file->st_mode & S_ISUID;
	bool sets_group = (file->st_mode & S_ISGID) && (file->st_mode & S_IXGRP);
	struct statvfs mount;
	if ((!sets_user && !sets_group && !capabilities) ||
	    (statvfs(path, &mount) == 0 && mount.f_flag & ST_NOSUID))
		return false;
	proc_read(pid, "status", &decider->scratch);
	struct slice status = buffer_slice(&decider->scratch);
	if (proc_status_number(status, "NoNewPrivs") == 1)
		return false;
	/* The last id on these lines is the file system's, which an exec sets to the effective one. */
	return (sets_user && proc_status_number(status, "Uid") != file->st_uid) ||
	       (sets_group && proc_status_number(status, "Gid") != file->st_gid) ||
	       (capabilities & proc_status_mask(status, "CapBnd") & ~proc_status_mask(status, "CapPrm"));
}

/* The last setting counts, and LSAN_OPTIONS is read after ASAN_OPTIONS. */
static bool turns_leak_check_off(struct let_go_decider *decider, pid_t pid)
{
	static const char *const variables[] = {"LSAN_OPTIONS", "ASAN_OPTIONS"};
	proc_read(pid, "environ", &decider->scratch);
	for (size_t i = 0; i < COUNT_OF(variables); i++) {
		struct slice options = proc_environment_value(buffer_slice(&decider->scratch), variables[i]);
		const char *found = slice_find_last(options, "detect_leaks=");
		if (!found)
			continue;
		struct slice value = slice_between(found + strlen("detect_leaks="), slice_end(options));
		return slice_is_in_list(slice_until(value, ":, "), "0 false no");
	}
	return false;
}

static bool was_asked_for(struct let_go_decider *decider, const struct invocation *invocation)
{
	const struct record_request *request = decider->request;
	if (!request->untraced.count)
		return false;
	struct buffer *line = &decider->scratch;
	line->length = 0;
	for (struct slice rest = buffer_slice(&invocation->arguments), word; slice_split(&rest, '\0', &word);)
		buffer_addf(line, "%s%.*s", line->length ? " " : "", SLICE_ARGS(word));
	VECTOR_EACH(pattern, &request->untraced)
		if (regex_matches(*pattern, buffer_slice(&invocation->path)) ||
		    regex_matches(*pattern, buffer_slice(line)))
			return true;
	return false;
}

/* /proc hides the file of a program that the recorder may not read, so its name is looked up as a shell would.
 */
static char *guess_path(const struct invocation *invocation)
{
	struct slice name = buffer_slice(&invocation->path);
	const char *folders = getenv("PATH");
	if (folders && !slice_find(name, "/")) {
		for (struct slice rest = slice_from_string(folders), folder; slice_split(&rest, ':', &folder);) {
			char *path = xasprintf("%.*s/%.*s", SLICE_ARGS(folder), SLICE_ARGS(name));
			if (access(path, X_OK) == 0)
				return path;
			free(path);
		}
	}
	return slice_dup(name);
}

/* Without CAP_SYS_PTRACE, as in Docker, root can follow a process's links in /proc only under that process's
 * ids. */
static int open_as_its_user(struct let_go_decider *decider, pid_t pid, const char *exe)
{
	proc_read(pid, "status", &decider->scratch);
	int group = setfsgid((gid_t)proc_status_number(buffer_slice(&decider->scratch), "Gid"));
	int user = setfsuid((uid_t)proc_status_number(buffer_slice(&decider->scratch), "Uid"));
	int descriptor = open(exe, O_PATH | O_CLOEXEC);
	setfsuid((uid_t)user);
	setfsgid((gid_t)group);
	return descriptor;
}

static void warn_of_lost_privileges(const struct let_go_decider *decider, struct program_traits *traits,
                                    const struct invocation *invocation, const char *obstacle)
{
	if (traits->was_reported)
		return;
	traits->was_reported = true;
	AUTO_FREE char *message =
	    xasprintf("'%.*s' runs without its privileges: the recorder cannot let go of it, because %s; record as "
	              "root, or give --untraced a pattern for the program that starts it",
	              SLICE_ARGS(buffer_slice(&invocation->path)), obstacle);
	decider->request->warn(message);
}

static enum let_go decide_by_file(struct let_go_decider *decider, pid_t pid,
                                  const struct invocation *invocation, const char *path,
                                  const struct stat *file)
{
	struct program_traits *traits = inspect(decider, path, file);
	if (was_denied_privileges(decider, pid, path, file, traits->capabilities)) {
		const char *obstacle = repeat_exec_prepare(pid, invocation);
		if (!obstacle)
			return LET_GO_PRIVILEGES;
		warn_of_lost_privileges(decider, traits, invocation, obstacle);
	}
	if (traits->is_tracer)
		return LET_GO_DEBUGGER;
	bool checks_leaks =
	    traits->checks_leaks || names_leak_checker(buffer_slice(&invocation->variables[VARIABLE_PRELOAD]));
	return checks_leaks && !turns_leak_check_off(decider, pid) ? LET_GO_SANITIZER : LET_GO_NO;
}

enum let_go let_go_decide(struct let_go_decider *decider, pid_t pid, const struct invocation *invocation)
{
	struct proc_path exe = proc_path(pid, "exe");
	struct stat file;
	enum let_go reason = LET_GO_NO;
	if (stat(exe.text, &file) == 0) {
		reason = decide_by_file(decider, pid, invocation, exe.text, &file);
	} else {
		AUTO_CLOSE int opened = geteuid() == 0 ? open_as_its_user(decider, pid, exe.text) : -1;
		AUTO_FREE char *path = opened < 0 ? guess_path(invocation) : xasprintf("/proc/self/fd/%d", opened);
		if (stat(path, &file) == 0)
			reason = decide_by_file(decider, pid, invocation, path, &file);
	}
	return !reason && was_asked_for(decider, invocation) ? LET_GO_ASKED : reason;
}
