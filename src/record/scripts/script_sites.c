#include "script_sites.h"

#include <time.h>

#include "../log_lines.h"
#include "base/idmap.h"
#include "interpreters.h"
#include "job_targets.h"

/* One run of a program, shared by the processes that it forks until they exec. */
struct script_run {
	size_t users;
	int64_t started_ns;
	struct buffer first_folder;
	struct ninja_run ninja;

	/* These are set at the program's first fork. */
	bool is_identified;
	struct interpreter *interpreter; /* or NULL */
	uint64_t bias;
	struct buffer root;
	struct script_folders folders;
	struct strings seen_scripts;
	struct map by_script;
};

struct script_process {
	struct script_run *run;
	struct site_candidates candidates; /* kept from the fork until the first exec */
	struct buffer from_parent;
	struct buffer frames; /* kept from the first exec on */
};

struct script_sites {
	struct idmap processes;
	struct interpreters interpreters;
	struct script_files files;
	struct peek peek;
	struct buffer folder;
};

static void release_run(struct script_run *run)
{
	if (!run || --run->users)
		return;
	buffer_deinit(&run->first_folder);
	buffer_deinit(&run->root);
	script_folders_deinit(&run->folders);
	strings_deinit(&run->seen_scripts);
	map_deinit(&run->by_script);
	ninja_run_deinit(&run->ninja);
	free(run);
}

static void destroy_process(void *value)
{
	struct script_process *process = value;
	if (!process)
		return;
	release_run(process->run);
	site_candidates_deinit(&process->candidates);
	buffer_deinit(&process->from_parent);
	buffer_deinit(&process->frames);
	free(process);
}

static struct script_process *add_process(struct script_sites *sites, pid_t pid)
{
	struct script_process *process = xcalloc(1, sizeof(*process));
	destroy_process(idmap_put(&sites->processes, pid, process));
	return process;
}

struct script_sites *script_sites_create(void)
{
	return xcalloc(1, sizeof(struct script_sites));
}

void script_sites_destroy(struct script_sites *sites)
{
	if (!sites)
		return;
	idmap_deinit(&sites->processes, destroy_process);
	interpreters_deinit(&sites->interpreters);
	script_files_deinit(&sites->files);
	peek_deinit(&sites->peek);
	buffer_deinit(&sites->folder);
	free(sites);
}

/* Most programs never fork, so a program is not identified until it does. */
static void identify(struct script_sites *sites, struct script_run *run, pid_t tid)
{
	run->is_identified = true;
	run->interpreter = interpreters_find(&sites->interpreters, tid, &run->bias);
	if (!run->interpreter) {
		interpreters_note_if_unreadable(&sites->interpreters, &sites->files, tid,
		                                buffer_slice(&run->first_folder));
		return;
	}
	proc_read_link(proc_path(tid, "root"), &run->root);
	if (run->first_folder.length)
		script_folders_add(&run->folders,
		                   script_path_under(buffer_slice(&run->root), buffer_slice(&run->first_folder)));
}

static void read_interpreter(struct script_sites *sites, struct script_run *run, struct script_fork *fork)
{
	struct interpreter *interpreter = run->interpreter;
	const struct script_reader *reader = interpreter->reader;
	if (reader->needs_registers && !peek_registers(fork->tid, &fork->registers))
		return;
	if (!proc_read_link(proc_path(fork->tid, "cwd"), &sites->folder))
		return;
	fork->folder = script_path_under(buffer_slice(&run->root), buffer_slice(&sites->folder));
	script_folders_add(&run->folders, fork->folder);
	script_files_trim(&sites->files);
	peek_begin(&sites->peek, fork->tid);
	sites->peek.memory.has_forked = !fork->is_vfork;

	fork->peek = &sites->peek;
	fork->bias = run->bias;
	fork->symbols = interpreter->symbols;
	fork->layout = interpreter->layout;
	fork->files = &sites->files;
	fork->root = buffer_slice(&run->root);
	fork->folders = &run->folders;
	fork->seen_scripts = &run->seen_scripts;
	fork->by_script = &run->by_script;
	fork->started_ns = run->started_ns;
	if (!interpreter->is_checked)
		interpreter->is_checked = !reader->check || reader->check(fork, &interpreter->why_unreadable);
	if (interpreter->is_checked)
		reader->read(fork);
}

void script_sites_note_fork(struct script_sites *sites, pid_t parent, pid_t tid, pid_t child, bool is_vfork)
{
	const struct script_process *forker = sites ? idmap_get(&sites->processes, parent) : NULL;
	if (!forker)
		return;
	struct script_run *run = forker->run;
	if (!run->is_identified)
		identify(sites, run, tid);
	bool is_readable = run->interpreter && !run->interpreter->why_unreadable.length;
	if (!is_readable && !run->ninja.file_name.length)
		return;

	struct script_process *process = add_process(sites, child);
	process->run = run;
	run->users++;
	struct script_fork fork = {.tid = tid,
	                           .is_vfork = is_vfork,
	                           .from_parent = buffer_slice(&forker->from_parent),
	                           .for_child = &process->from_parent,
	                           .candidates = &process->candidates};
	if (is_readable)
		read_interpreter(sites, run, &fork);
}

/* ninja and npm are not read at their forks. Their jobs are recognised by the command that they give to sh. */
static void add_target(struct script_sites *sites, struct script_process *process, pid_t pid,
                       const struct invocation *invocation)
{
	struct slice arguments = buffer_slice(&invocation->arguments);
	struct slice npm_script = buffer_slice(&invocation->variables[VARIABLE_NPM_HOOK]);
	bool is_of_ninja = process->run && process->run->ninja.file_name.length;
	AUTO_BUFFER struct buffer root = {0};
	if ((!is_of_ninja && !npm_script.length) || !proc_read_link(proc_path(pid, "root"), &root) ||
	    !proc_read_link(proc_path(pid, "cwd"), &sites->folder))
		return;
	struct slice folder = script_path_under(buffer_slice(&root), buffer_slice(&sites->folder));
	script_files_trim(&sites->files);
	struct job_files files = {&sites->files, pid};
	if (is_of_ninja)
		job_targets_add_for_ninja(files, &process->run->ninja, folder, arguments, &process->frames);
	else
		job_targets_add_for_npm(files, npm_script, folder, arguments, &process->frames);
}

void script_sites_note_exec(struct script_sites *sites, pid_t pid, const struct invocation *invocation,
                            struct slice folder, struct buffer *lines)
{
	if (!sites)
		return;
	struct script_process *process = idmap_get(&sites->processes, pid);
	if (!process)
		process = add_process(sites, pid);
	struct slice arguments = buffer_slice(&invocation->arguments);
	if (process->candidates.list.count)
		site_candidates_select(&process->candidates, process->run->interpreter->reader->matches, arguments,
		                       &process->frames);
	if (!process->frames.length)
		add_target(sites, process, pid, invocation);
	log_lines_add_script(lines, pid, buffer_slice(&process->frames));
	site_candidates_deinit(&process->candidates);
	process->from_parent.length = 0;

	release_run(process->run);
	struct script_run *run = process->run = xcalloc(1, sizeof(*run));
	run->users = 1;
	ninja_run_init(&run->ninja, buffer_slice(&invocation->path), arguments);
	run->started_ns = duration_on_clock(CLOCK_REALTIME);
	buffer_add(&run->first_folder, folder);
}

void script_sites_note_death(struct script_sites *sites, pid_t pid)
{
	if (sites)
		destroy_process(idmap_remove(&sites->processes, pid));
}

void script_sites_add_notes(struct script_sites *sites, struct strings *notes)
{
	if (sites)
		interpreters_add_notes(&sites->interpreters, notes);
}
