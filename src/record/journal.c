#include "journal.h"

#include <signal.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/duration.h"
#include "base/hash.h"
#include "job_variables.h"
#include "machine.h"
#include "proc.h"
#include "traced_tasks.h"
#include "waits/blocked_call.h"

/*
 * Looking at one thread of the parent takes about 1% of this, so one thread is inspected for each such span of
 * the child's life.
 */
#define LIFETIME_PER_LOOK_NS (2 * NS_PER_MS)
/* How many threads of its parent are looked at, at each tick, for a process that was let go. */
#define UNTRACED_LOOKS 8
/* A fork that was off its core for less is not worth a read of /proc. Its wait counts toward its first exec. */
#define BRIEF_LAUNCH_NS (500 * NS_PER_US)

bool journal_knows(const struct journal *journal, pid_t tid)
{
	return traced_find(&journal->tasks, tid);
}

pid_t journal_process_of(const struct journal *journal, pid_t tid)
{
	return traced_find(&journal->tasks, tid)->pid;
}

/* Hashes of a command and of the environment that it first ran with. A later command may take its slot. */
struct first_run {
	uint32_t command, environment;
};

#define FIRST_RUN_SLOTS 65536

/* An exec and a death both end the other threads and the address space. */
static void end_program(struct journal *journal, struct traced_process *process)
{
	VECTOR_EACH(thread, &process->threads)
		free(idmap_remove(&journal->tasks, (*thread)->tid));
	VECTOR_FREE(&process->threads);
	if (process->space)
		capture_close_space(journal->capture, process->space);
	process->space = NULL;
}

static void remove_process(struct journal *journal, struct traced_process *process)
{
	end_program(journal, process);
	idmap_remove(&journal->tasks, process->pid);
	free(process);
}

void journal_deinit(struct journal *journal)
{
	struct traced_processes processes = traced_list(&journal->tasks);
	VECTOR_EACH(process, &processes)
		remove_process(journal, *process);
	VECTOR_FREE(&processes);

	idmap_deinit(&journal->tasks, NULL);
	idmap_deinit(&journal->secrets_ids, free);
	free(journal->first_runs);
	job_files_deinit(&journal->files);
	invocation_deinit(&journal->invocation);
	memory_deinit(&journal->memory);
	buffer_deinit(&journal->scratch);
	buffer_deinit(&journal->lines);
}

/* `frames` is the fork's stack, which must follow its line before any other. */
static void add_child(struct journal *journal, struct stamp stamp, pid_t child, enum fork_kind kind,
                      struct slice frames)
{
	struct traced_process *parent = traced_find(&journal->tasks, stamp.tid);
	log_lines_add_fork(&journal->lines, stamp, kind, child);
	buffer_add(&journal->lines, frames);
	if (kind == FORK_THREAD) {
		traced_add_thread(&journal->tasks, parent, child);
		watcher_note_thread(journal->watcher, parent->pid);
		return;
	}
	struct traced_process *process = traced_add_process(&journal->tasks, child, stamp.epoch_ns);
	process->forker = stamp.tid;
	process->origin = parent->origin;
	process->package_order = parent->package_order;
	process->is_vforked = kind == FORK_VFORK;
	job_files_note_fork(&journal->files, parent->pid, child);
	watcher_note_fork(journal->watcher, parent->pid, stamp, child);
}

void journal_adopt(struct journal *journal, struct stamp task)
{
	proc_read(task.tid, "status", &journal->scratch);
	int64_t group = proc_status_number(buffer_slice(&journal->scratch), "Tgid");
	int64_t creator = group != task.tid ? group : proc_status_number(buffer_slice(&journal->scratch), "PPid");
	if (creator != UNKNOWN && traced_find(&journal->tasks, (pid_t)creator)) {
		add_child(journal, (struct stamp){(pid_t)creator, task.epoch_ns}, task.tid,
		          group != task.tid ? FORK_THREAD : FORK_PROCESS, SLICE(""));
		return;
	}
	traced_add_process(&journal->tasks, task.tid, task.epoch_ns)->origin =
	    (struct program_origin){task.tid, task.epoch_ns};
	watcher_note_fork(journal->watcher, 0, task, task.tid);
}

void journal_note_fork(struct journal *journal, struct stamp parent, pid_t child, bool is_vfork)
{
	struct traced_process *process = traced_find(&journal->tasks, parent.tid);
	/* The event does not say what a clone made. */
	enum fork_kind kind = proc_is_thread_of(process->pid, child) ? FORK_THREAD
	                      : is_vfork                             ? FORK_VFORK
	                                                             : FORK_PROCESS;
	struct slice frames = SLICE("");
	if (journal->capture && kind != FORK_THREAD) {
		if (!process->space)
			process->space = capture_open_space(journal->capture, process->origin);
		frames = capture_stack(journal->capture, process->space, parent.tid, &journal->lines);
	}
	if (kind != FORK_THREAD)
		script_sites_note_fork(journal->scripts, process->pid, parent.tid, child, is_vfork);
	add_child(journal, parent, child, kind, frames);
}

/* Writes what the program that is ending has used. The figures are those of a struct stop. */
static void add_usage(struct journal *journal, struct traced_process *process, int64_t cpu_ns,
                      int64_t core_wait_ns)
{
	if (core_wait_ns != UNKNOWN)
		process->usage.core_wait_ns = MAX(process->core_wait_ns + core_wait_ns, 0);
	if (cpu_ns != UNKNOWN && process->cpu_at_exec_ns != UNKNOWN)
		process->usage.cpu_ns = cpu_ns - process->cpu_at_exec_ns;
	journal->cpu_ns += MAX(process->usage.cpu_ns, 0);
	log_lines_add_usage(&journal->lines, process->pid, process->usage);
}

/*
 * `CC=clang ./test` does not repeat `CC=gcc ./test`, though the log shows no difference. Returns a hash of the
 * environment if the same command first ran with another one, and otherwise 0.
 */
static uint64_t find_other_environment(struct journal *journal)
{
	const struct invocation *invocation = &journal->invocation;
	if (!journal->first_runs)
		journal->first_runs = xcalloc(FIRST_RUN_SLOTS, sizeof(*journal->first_runs));
	uint64_t command = hash_add(0, buffer_slice(&invocation->arguments));
	struct first_run now = {(uint32_t)(command >> 32), (uint32_t)invocation->environment_hash};
	struct first_run *first = &journal->first_runs[command % FIRST_RUN_SLOTS];
	if (first->command != now.command)
		*first = now;
	return first->environment == now.environment ? 0 : invocation->environment_hash;
}

/* A serial number tells masked commands apart, and unlike a hash it reveals nothing about them. */
static uint32_t number_secrets(struct journal *journal, uint64_t fingerprint)
{
	if (!fingerprint)
		return 0;
	uint32_t *id = idmap_get(&journal->secrets_ids, (int64_t)fingerprint);
	if (!id) {
		idmap_put(&journal->secrets_ids, (int64_t)fingerprint, id = xmalloc(sizeof(*id)));
		*id = (uint32_t)journal->secrets_ids.count;
	}
	return *id;
}

static void add_context(struct journal *journal, struct traced_process *process, int64_t epoch_ns,
                        struct slice folder, uint32_t secrets_id)
{
	struct package package = package_of_variables(journal->invocation.variables, &process->package_order);

	job_files_note_exec(&journal->files, (struct stamp){process->pid, epoch_ns}, &journal->invocation, folder);
	log_lines_add_context(&journal->lines, process->pid, folder, package.name, package.hook, secrets_id);
}

/*
 * After an exec the kernel keeps only the highest memory peak so far. If that exceeds every known peak, it
 * belongs to the program that was replaced. A vforked process reports its parent's peak.
 */
static void note_replaced_peak(struct traced_process *process, int64_t peak_bytes)
{
	bool is_own = peak_bytes > process->known_peak_bytes && (process->has_exec || !process->is_vforked);
	process->usage.max_rss_bytes = is_own ? peak_bytes : UNKNOWN;
	process->known_peak_bytes = peak_bytes == UNKNOWN ? INT64_MAX : MAX(peak_bytes, process->known_peak_bytes);
}

/* With hidepid, /proc has no entry for a process that runs a program which its user may not read. */
static bool is_hidden(struct journal *journal, pid_t pid)
{
	return !journal->invocation.arguments.length && !proc_read(pid, "status", &journal->scratch);
}

void journal_note_exec(struct journal *journal, struct stop stop, pid_t caller)
{
	struct stamp leader = stop.stamp;
	struct traced_process *process = traced_find(&journal->tasks, leader.tid);
	if (process->has_exec || leader.epoch_ns - process->forked_at_ns - MAX(stop.cpu_ns, 0) > BRIEF_LAUNCH_NS)
		stop.core_wait_ns = proc_read_schedule(process->pid).core_wait_ns;
	note_replaced_peak(process, stop.peak_bytes);
	watcher_note_replacement(journal->watcher, leader);
	if (journal->has_begun)
		add_usage(journal, process, stop.cpu_ns, stop.core_wait_ns);
	else
		journal->busy_at_start_ns = machine_busy_ns();

	memory_reset(&journal->memory, process->pid);
	invocation_read(&journal->invocation, &journal->memory);
	journal->hidden_count += is_hidden(journal, process->pid);
	uint64_t fingerprint = log_lines_add_exec(
	    &journal->lines, leader, traced_find(&journal->tasks, caller) == process ? caller : leader.tid,
	    &journal->invocation);
	if (!journal->has_begun) {
		log_lines_add_format(&journal->lines);
		log_lines_add_machine(&journal->lines, journal->millicores);
	}
	journal->has_begun = true;
	fingerprint ^= find_other_environment(journal);
	proc_read_folder(process->pid, &journal->scratch);
	struct slice folder = buffer_slice(&journal->scratch);
	add_context(journal, process, leader.epoch_ns, folder, number_secrets(journal, fingerprint));
	job_variables_add_line(&journal->lines, process->pid, buffer_slice(&journal->invocation.path));
	script_sites_note_exec(journal->scripts, process->pid, &journal->invocation, folder, &journal->lines);
	watcher_note_exec(journal->watcher, leader, journal->invocation.word_size);

	end_program(journal, process);
	process->origin = (struct program_origin){process->pid, leader.epoch_ns};
	process->has_exec = true;
	process->leader.has_exited = false;
	process->running_count = 1;
	process->waiter = 0;
	process->cpu_at_exec_ns = stop.cpu_ns;
	process->core_wait_ns = -MAX(stop.core_wait_ns, 0);
	usage_set_unknown(process->usage.usage);
}

static bool is_waiting(struct journal *journal, pid_t tid, pid_t child)
{
	struct blocked_call call = blocked_call_read(tid, &journal->scratch);
	return blocked_call_awaits(&call, child);
}

/* Most parents wait in the thread that forked. Go and the JVM use whichever they like. */
static pid_t find_waiter(struct journal *journal, const struct traced_process *process, struct slice status,
                         int64_t looks)
{
	const struct traced_process *parent = looks < 1 ? NULL : traced_find(&journal->tasks, process->reaper);
	if (!parent)
		return 0;
	int64_t inner_pid = proc_status_number(status, "NStgid");
	/* The first process of a PID namespace has a parent outside it. */
	pid_t child = inner_pid > 1 ? (pid_t)inner_pid : process->pid;

	pid_t likeliest = traced_find(&journal->tasks, process->forker) == parent ? process->forker : parent->pid;
	if (is_waiting(journal, likeliest, child))
		return likeliest;
	for (size_t i = 0; i <= parent->threads.count && (int64_t)i + 1 < looks; i++) {
		pid_t tid = i == 0 ? parent->pid : parent->threads.items[parent->threads.count - i]->tid;
		if (tid != likeliest && is_waiting(journal, tid, child))
			return tid;
	}
	return 0;
}

/* Leaves the text of the status file in `scratch`. */
static void read_status(struct journal *journal, struct traced_process *process, pid_t tid)
{
	proc_read(tid, "status", &journal->scratch);
	int64_t peak_kb = proc_status_number(buffer_slice(&journal->scratch), "VmHWM");
	if (peak_kb != UNKNOWN)
		process->usage.max_rss_bytes = peak_kb * 1024;
	process->reaper = (pid_t)proc_status_number(buffer_slice(&journal->scratch), "PPid");
}

bool journal_is_brief(const struct journal *journal, struct stamp task)
{
	return task.epoch_ns - traced_find(&journal->tasks, task.tid)->forked_at_ns < LIFETIME_PER_LOOK_NS;
}

void journal_note_exit(struct journal *journal, struct stamp task, int wait_status)
{
	struct traced_process *process = traced_find(&journal->tasks, task.tid);
	traced_mark_exited(idmap_get(&journal->tasks, task.tid));
	/* A thread that is killed while it exits has no exit stop, so the last thread may never be seen. */
	if (task.tid != process->pid && process->running_count)
		return;

	read_status(journal, process, task.tid);
	if (!process->waiter)
		process->waiter = find_waiter(journal, process, buffer_slice(&journal->scratch),
		                              (task.epoch_ns - process->forked_at_ns) / LIFETIME_PER_LOOK_NS);
	struct stamp leader = {process->pid, task.epoch_ns};
	if (WIFSIGNALED(wait_status) && WTERMSIG(wait_status) == SIGKILL)
		watcher_note_signal(journal->watcher, leader, SIGKILL);
	if (process->running_count)
		return;
	watcher_note_exit(journal->watcher, leader, process->waiter);
	job_files_note_exit(&journal->files, process->pid, &journal->lines);
}

void journal_sample_untraced(struct journal *journal, pid_t pid)
{
	struct traced_process *process = traced_find(&journal->tasks, pid);
	read_status(journal, process, pid);
	/* A zombie has no memory, and its parent has been woken. */
	if (proc_status_number(buffer_slice(&journal->scratch), "VmHWM") != UNKNOWN)
		process->waiter = find_waiter(journal, process, buffer_slice(&journal->scratch), UNTRACED_LOOKS);
}

void journal_note_signal(struct journal *journal, struct stamp task, int signal_number)
{
	watcher_note_signal(journal->watcher, (struct stamp){journal_process_of(journal, task.tid), task.epoch_ns},
	                    signal_number);
}

void journal_note_death(struct journal *journal, struct stop stop)
{
	struct stamp task = stop.stamp;
	struct traced_process *process = traced_find(&journal->tasks, task.tid);
	watcher_note_death(journal->watcher, task);
	if (task.tid != process->pid) {
		process->core_wait_ns += MAX(stop.core_wait_ns, 0);
		log_lines_add_death(&journal->lines, task, stop.status);
		traced_remove_thread(&journal->tasks, idmap_get(&journal->tasks, task.tid));
		return;
	}
	if (journal->has_begun) {
		add_usage(journal, process, stop.cpu_ns, stop.core_wait_ns);
		log_lines_add_death(&journal->lines, task, stop.status);
	}
	if (process->waiter && traced_find(&journal->tasks, process->waiter) && stop.status != STATUS_NOT_KNOWN)
		log_lines_add_wait(&journal->lines, (struct stamp){process->waiter, task.epoch_ns}, task.tid,
		                   stop.status);
	struct traced_process *parent =
	    traced_find(&journal->tasks, process->reaper > 0 ? process->reaper : process->forker);
	if (parent)
		parent->known_peak_bytes = MAX(parent->known_peak_bytes, stop.peak_bytes);
	job_files_note_death(&journal->files, process->pid);
	script_sites_note_death(journal->scripts, process->pid);
	remove_process(journal, process);
}

void journal_signal_all(const struct journal *journal, int signal_number)
{
	struct traced_processes processes = traced_list(&journal->tasks);
	VECTOR_EACH(process, &processes)
		kill((*process)->pid, signal_number);
	VECTOR_FREE(&processes);
}

void journal_finish(struct journal *journal, int64_t epoch_ns, struct strings *warnings)
{
	if (!journal->has_begun)
		return;
	watcher_flush(journal->watcher, epoch_ns);
	struct traced_processes processes = traced_list(&journal->tasks);
	VECTOR_EACH(process, &processes) {
		read_status(journal, *process, (*process)->pid);
		add_usage(journal, *process, proc_cpu_ns((*process)->pid),
		          proc_read_schedule((*process)->pid).core_wait_ns);
	}
	VECTOR_FREE(&processes);
	int64_t busy_ns = machine_busy_ns();
	if (busy_ns != UNKNOWN && journal->busy_at_start_ns != UNKNOWN)
		log_lines_add_other_cpu(&journal->lines, MAX(busy_ns - journal->busy_at_start_ns - journal->cpu_ns, 0));
	if (journal->hidden_count)
		strings_addf(
		    warnings,
		    "the log cannot name %zu program%s that you may run but not read, since /proc is mounted with "
		    "hidepid; record as root, or in the group that its gid option names",
		    journal->hidden_count, plural(journal->hidden_count));
}
