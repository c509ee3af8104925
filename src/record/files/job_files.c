#include "job_files.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "file_names.h"
#include "tools/depfiles.h"

#define MAX_DEPFILE_BYTES (4 << 20)
/* An overlay file system sets the highest bits of an inode's number, which the log's numbers do not have. */
#define INODE_MASK ((UINT64_C(1) << 59) - 1)

struct build_process {
	int64_t build_start_ns; /* when the outermost runner above it started, as Unix time */
	pid_t job;              /* the first process of the innermost job that it is part of, or 0 */
	bool is_runner;
	struct file_names names; /* of the whole job, in its first process */
	char *depfile, *folder;  /* of a compiler that writes one; else NULL */
};

static void release(void *untyped)
{
	struct build_process *process = untyped;
	if (!process)
		return;
	file_names_deinit(&process->names);
	free(process->depfile);
	free(process->folder);
	free(process);
}

void job_files_deinit(struct file_tracker *files)
{
	idmap_deinit(&files->processes, release);
	buffer_deinit(&files->scratch);
}

static struct build_process *add_process(struct file_tracker *files, pid_t pid, int64_t build_start_ns,
                                         pid_t job)
{
	struct build_process *process = xmalloc(sizeof(*process));
	*process = (struct build_process){build_start_ns, job};
	release(idmap_put(&files->processes, pid, process));
	return process;
}

void job_files_note_fork(struct file_tracker *files, pid_t parent, pid_t child)
{
	const struct build_process *above = idmap_get(&files->processes, parent);
	if (above)
		add_process(files, child, above->build_start_ns, above->is_runner ? child : above->job);
}

/* NULL outside a job, and once the job's first process has ended. */
static struct file_names *names_of_job(const struct file_tracker *files, const struct build_process *process)
{
	struct build_process *first = process && process->job ? idmap_get(&files->processes, process->job) : NULL;
	return first ? &first->names : NULL;
}

void job_files_note_exec(struct file_tracker *files, struct stamp stamp, const struct invocation *invocation,
                         struct slice folder)
{
	struct slice program = buffer_slice(&invocation->path), arguments = buffer_slice(&invocation->arguments),
	             name;
	slice_split(&arguments, '\0', &name);
	const struct tool *tool = tool_find(slice_basename(program));
	bool is_runner = tool_has_role(tool, ROLE_RUNS_JOBS);
	struct build_process *process = idmap_get(&files->processes, stamp.tid);
	if (!process && is_runner)
		process = add_process(files, stamp.tid, stamp.epoch_ns - FILE_CLOCK_LAG_NS, 0);
	if (!process)
		return;
	process->is_runner = is_runner;

	struct file_names *names = names_of_job(files, process);
	if (!names || !folder.length)
		return;
	file_names_add_command(names, folder, program, arguments);
	depfile_find(tool, arguments, &files->scratch);
	if (files->scratch.length && !process->depfile) {
		process->depfile = slice_dup(buffer_slice(&files->scratch));
		process->folder = slice_dup(folder);
	}
}

/* A word may name anything, so it must not make the kernel mount a file system. */
static bool is_written_since(const char *path, int64_t start_ns, struct stat *status)
{
	return fstatat(AT_FDCWD, path, status, AT_NO_AUTOMOUNT) == 0 && S_ISREG(status->st_mode) &&
	       duration_from_timespec(status->st_mtim) >= start_ns;
}

static void add_depfile(struct file_tracker *files, const struct build_process *process,
                        struct file_names *names)
{
	struct slice folder = slice_from_string(process->folder);
	file_names_resolve(&files->scratch, folder, slice_from_string(process->depfile));
	const char *path = buffer_string(&files->scratch);
	struct stat status;
	if (!is_written_since(path, process->build_start_ns, &status) || status.st_size > MAX_DEPFILE_BYTES)
		return;
	AUTO_CLOSE int descriptor = open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
	files->scratch.length = 0;
	char *text = buffer_reserve(&files->scratch, (size_t)status.st_size);
	ssize_t length = descriptor < 0 ? -1 : read(descriptor, text, (size_t)status.st_size);
	if (length > 0)
		file_names_add_rules(names, folder, (struct slice){text, (size_t)length});
}

void job_files_note_exit(struct file_tracker *files, pid_t pid, struct buffer *lines)
{
	struct build_process *process = idmap_get(&files->processes, pid);
	struct file_names *names = names_of_job(files, process);
	if (names && process->depfile)
		add_depfile(files, process, names);
	if (!names || process->job != pid)
		return;
	for (const void *entry = map_first(&names->paths); entry; entry = map_next(entry)) {
		struct stat status;
		if (is_written_since(map_key(entry).data, process->build_start_ns, &status))
			log_lines_add_file(lines, pid,
			                   (struct file_version){map_key(entry), (int64_t)(status.st_ino & INODE_MASK),
			                                         duration_from_timespec(status.st_mtim)});
	}
}

void job_files_note_death(struct file_tracker *files, pid_t pid)
{
	release(idmap_remove(&files->processes, pid));
}
