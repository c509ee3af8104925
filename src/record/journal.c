#include "journal.h"

#include <errno.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "base/duration.h"
#include "proc.h"
#include "waiting.h"

/* Looking at one thread of the parent takes about 1% of this, so a child earns a look for each such span. */
#define LIFETIME_PER_LOOK_NS (2 * NS_PER_MS)

struct traced_process {
	pid_t pid;
	VECTOR(pid_t) threads; /* besides the leader */
	pid_t forker;          /* the thread that forked it, or 0 */
	pid_t waiter;          /* the thread that was blocked in a wait for it as it exited, or 0 */
	int64_t forked_at_ns;
	struct program_origin origin;
	struct capture_space *space; /* from its first fork until its next exec */
	bool has_exec, leader_has_exited;
	bool cargo_came_first; /* an ancestor had the variables of cargo and not yet those of npm */
	int64_t cpu_at_exec_ns, cpu_at_exit_ns; /* or UNKNOWN */
	struct event_usage usage;               /* of its current program */
};

static struct traced_process *find(const struct journal *journal, pid_t tid)
{
	return idmap_get(&journal->processes, tid);
}

bool journal_knows(const struct journal *journal, pid_t tid)
{
	return find(journal, tid);
}

pid_t journal_process_of(const struct journal *journal, pid_t tid)
{
	return find(journal, tid)->pid;
}

static struct traced_process *add_process(struct journal *journal, pid_t pid, int64_t epoch_ns)
{
	struct traced_process *process = xmalloc(sizeof(*process));
	*process = (struct traced_process){.pid = pid, .forked_at_ns = epoch_ns, .cpu_at_exit_ns = UNKNOWN};
	usage_set_unknown(process->usage.usage);
	idmap_put(&journal->processes, pid, process);
	return process;
}

static void remove_thread(struct journal *journal, struct traced_process *process, pid_t tid)
{
	VECTOR_EACH(thread, &process->threads) {
		if (*thread == tid) {
			*thread = process->threads.items[--process->threads.count];
			idmap_remove(&journal->processes, tid);
			return;
		}
	}
}

/* An exec and a death both end the other threads and the address space. */
static void end_program(struct journal *journal, struct traced_process *process)
{
	VECTOR_EACH(thread, &process->threads)
		idmap_remove(&journal->processes, *thread);
	VECTOR_FREE(&process->threads);
	if (process->space)
		capture_close_space(journal->capture, process->space);
	process->space = NULL;
}

static void remove_process(struct journal *journal, struct traced_process *process)
{
	end_program(journal, process);
	free(idmap_remove(&journal->processes, process->pid));
}

void journal_deinit(struct journal *journal)
{
	VECTOR(pid_t) leaders = {0};
	for (size_t i = 0; i < journal->processes.capacity; i++) {
		const struct traced_process *process = journal->processes.slots[i].value;
		if (process && process->pid == journal->processes.slots[i].key)
			VECTOR_PUSH(&leaders, process->pid);
	}
	VECTOR_EACH(leader, &leaders)
		remove_process(journal, find(journal, *leader));
	VECTOR_FREE(&leaders);

	idmap_deinit(&journal->processes, NULL);
	invocation_deinit(&journal->invocation);
	memory_deinit(&journal->memory);
	buffer_deinit(&journal->scratch);
	buffer_deinit(&journal->lines);
}

/* The event does not say what a clone made. Signal 0 finds a task only within its own thread group. */
static bool is_thread_of(pid_t pid, pid_t tid)
{
	return syscall(SYS_tgkill, pid, tid, 0) == 0 || errno == EPERM;
}

static void add_child(struct journal *journal, struct stamp stamp, pid_t child, enum fork_kind kind)
{
	struct traced_process *parent = find(journal, stamp.tid);
	log_lines_add_fork(&journal->lines, stamp, kind, child);
	if (kind == FORK_THREAD) {
		VECTOR_PUSH(&parent->threads, child);
		idmap_put(&journal->processes, child, parent);
		return;
	}
	struct traced_process *process = add_process(journal, child, stamp.epoch_ns);
	process->forker = stamp.tid;
	process->origin = parent->origin;
	process->cargo_came_first = parent->cargo_came_first;
}

void journal_adopt(struct journal *journal, struct stamp task)
{
	proc_read(task.tid, "status", &journal->scratch);
	int64_t group = proc_status_number(buffer_slice(&journal->scratch), "Tgid");
	int64_t creator = group != task.tid ? group : proc_status_number(buffer_slice(&journal->scratch), "PPid");
	if (creator != UNKNOWN && find(journal, (pid_t)creator))
		add_child(journal, (struct stamp){(pid_t)creator, task.epoch_ns}, task.tid,
		          group != task.tid ? FORK_THREAD : FORK_PROCESS);
	else
		add_process(journal, task.tid, task.epoch_ns)->origin =
		    (struct program_origin){task.tid, task.epoch_ns};
}

void journal_note_fork(struct journal *journal, struct stamp parent, pid_t child, bool is_vfork)
{
	struct traced_process *process = find(journal, parent.tid);
	enum fork_kind kind = is_thread_of(process->pid, child) ? FORK_THREAD
	                      : is_vfork                        ? FORK_VFORK
	                                                        : FORK_PROCESS;
	struct slice frames = SLICE("");
	if (journal->capture && kind != FORK_THREAD) {
		if (!process->space)
			process->space = capture_open_space(journal->capture, process->origin);
		frames = capture_stack(journal->capture, process->space, parent.tid, &journal->lines);
	}
	if (kind != FORK_THREAD)
		script_sites_note_fork(journal->scripts, process->pid, parent.tid, child, is_vfork);
	add_child(journal, parent, child, kind);
	buffer_add(&journal->lines, frames);
}

/* Writes what the program that is ending has used. `cpu_ns` is the reading of its process's clock. */
static void add_usage(struct journal *journal, struct traced_process *process, int64_t cpu_ns)
{
	if (cpu_ns != UNKNOWN && process->cpu_at_exec_ns != UNKNOWN)
		process->usage.cpu_ns = cpu_ns - process->cpu_at_exec_ns;
	log_lines_add_usage(&journal->lines, process->pid, process->usage);
}

/* Each of cargo and npm can run the other, whose variables are then inherited. The later to come is nearer. */
static void add_context(struct journal *journal, struct traced_process *process)
{
	const struct buffer *values = journal->invocation.variables;
	bool has_cargo = values[VARIABLE_CARGO_PACKAGE].length;
	bool has_npm = values[VARIABLE_NPM_PACKAGE].length || values[VARIABLE_NPM_HOOK].length;
	if (!has_cargo || !has_npm)
		process->cargo_came_first = has_cargo;
	bool is_npm = has_npm && (!has_cargo || process->cargo_came_first);

	proc_read_folder(process->pid, &journal->scratch);
	log_lines_add_context(&journal->lines, process->pid, buffer_slice(&journal->scratch),
	                      buffer_slice(&values[is_npm ? VARIABLE_NPM_PACKAGE : VARIABLE_CARGO_PACKAGE]),
	                      is_npm ? buffer_slice(&values[VARIABLE_NPM_HOOK]) : SLICE(""));
}

void journal_note_exec(struct journal *journal, struct stamp leader, pid_t caller)
{
	struct traced_process *process = find(journal, leader.tid);
	int64_t cpu_ns = proc_cpu_ns(process->pid);
	/* The kernel has already forgotten the peak memory of the program that was replaced. */
	if (process->has_exec)
		add_usage(journal, process, cpu_ns);

	memory_reset(&journal->memory, process->pid);
	invocation_read(&journal->invocation, &journal->memory);
	log_lines_add_exec(&journal->lines, leader, find(journal, caller) == process ? caller : leader.tid,
	                   &journal->invocation);
	if (!journal->has_begun) {
		log_lines_add_format(&journal->lines);
		log_lines_add_machine(&journal->lines, journal->millicores);
	}
	journal->has_begun = true;
	add_context(journal, process);
	script_sites_note_exec(journal->scripts, process->pid, &journal->invocation, &journal->lines);

	end_program(journal, process);
	process->origin = (struct program_origin){process->pid, leader.epoch_ns};
	process->has_exec = true;
	process->leader_has_exited = false;
	process->waiter = 0;
	process->cpu_at_exec_ns = cpu_ns;
	process->cpu_at_exit_ns = UNKNOWN;
	usage_set_unknown(process->usage.usage);
}

static bool is_waiting(struct journal *journal, pid_t tid, pid_t child)
{
	return proc_read(tid, "syscall", &journal->scratch) &&
	       waiting_call_awaits(buffer_slice(&journal->scratch), child);
}

/* Most parents wait in the thread that forked. Go and the JVM use whichever they like. */
static pid_t find_waiter(struct journal *journal, const struct traced_process *process, struct slice status,
                         int64_t looks)
{
	const struct traced_process *parent =
	    looks < 1 ? NULL : find(journal, (pid_t)proc_status_number(status, "PPid"));
	if (!parent)
		return 0;
	int64_t inner_pid = proc_status_number(status, "NStgid");
	/* The first process of a PID namespace has a parent outside it. */
	pid_t child = inner_pid > 1 ? (pid_t)inner_pid : process->pid;

	pid_t likeliest = find(journal, process->forker) == parent ? process->forker : parent->pid;
	if (is_waiting(journal, likeliest, child))
		return likeliest;
	for (size_t i = 0; i <= parent->threads.count && (int64_t)i + 1 < looks; i++) {
		pid_t tid = i == 0 ? parent->pid : parent->threads.items[parent->threads.count - i];
		if (tid != likeliest && is_waiting(journal, tid, child))
			return tid;
	}
	return 0;
}

void journal_note_exit(struct journal *journal, struct stamp task)
{
	struct traced_process *process = find(journal, task.tid);
	/* A process ends with its leader, unless that left early. Then any thread may be the last. */
	process->leader_has_exited |= task.tid == process->pid;
	if (!process->leader_has_exited)
		return;

	process->cpu_at_exit_ns = proc_cpu_ns(process->pid);
	proc_read(task.tid, "status", &journal->scratch);
	struct slice status = buffer_slice(&journal->scratch);
	int64_t peak_kb = proc_status_number(status, "VmHWM");
	/* Until it execs, a child's peak is that of its parent. */
	if (process->has_exec && peak_kb != UNKNOWN)
		process->usage.max_rss_bytes = peak_kb * 1024;
	if (!process->waiter)
		process->waiter = find_waiter(journal, process, status,
		                              (task.epoch_ns - process->forked_at_ns) / LIFETIME_PER_LOOK_NS);
}

void journal_note_death(struct journal *journal, struct stamp task, int wait_status)
{
	struct traced_process *process = find(journal, task.tid);
	if (task.tid != process->pid) {
		log_lines_add_death(&journal->lines, task, wait_status);
		remove_thread(journal, process, task.tid);
		return;
	}
	if (journal->has_begun) {
		add_usage(journal, process, process->cpu_at_exit_ns);
		log_lines_add_death(&journal->lines, task, wait_status);
	}
	if (process->waiter && find(journal, process->waiter))
		log_lines_add_wait(&journal->lines, (struct stamp){process->waiter, task.epoch_ns}, task.tid,
		                   wait_status);
	script_sites_note_death(journal->scripts, process->pid);
	remove_process(journal, process);
}
