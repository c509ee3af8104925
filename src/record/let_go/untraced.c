#include "untraced.h"

#include <errno.h>
#include <poll.h>
#include <signal.h>
#include <sys/ioctl.h>
#include <sys/ptrace.h>
#include <sys/wait.h>
#include <unistd.h>

#include "../proc.h"

/* How long after a process was reaped its parent's SIGCHLD may still bring the status. */
#define STATUS_WAIT_NS (50 * NS_PER_MS)

/* From <linux/pidfd.h> of Linux 6.15. */
struct pidfd_exit_info {
	uint64_t mask, cgroup;
	uint32_t ids[11];
	int32_t status;
};
#define PIDFD_GET_EXIT_INFO _IOWR(0xFF, 11, struct pidfd_exit_info)
#define PIDFD_HAS_EXIT (UINT64_C(1) << 3)

void untraced_deinit(struct untraced_processes *processes)
{
	VECTOR_EACH(process, processes)
		close_pointee(&process->pidfd);
	VECTOR_FREE(processes);
}

void untraced_add(struct untraced_processes *processes, pid_t pid)
{
	AUTO_BUFFER struct buffer status = {0};
	proc_read(pid, "status", &status);
	VECTOR_PUSH(processes, {.pid = pid,
	                        .inner_pid = (pid_t)proc_status_number(buffer_slice(&status), "NStgid"),
	                        .parent = (pid_t)proc_status_number(buffer_slice(&status), "PPid"),
	                        .pidfd = proc_open_pidfd(pid),
	                        .status = STATUS_NOT_KNOWN,
	                        .cpu_ns = UNKNOWN});
}

struct untraced_process *untraced_find(const struct untraced_processes *processes, pid_t pid)
{
	VECTOR_EACH(process, processes)
		if (process->pid == pid)
			return process;
	return NULL;
}

void untraced_note_sigchld(struct untraced_processes *processes, pid_t parent, pid_t tid)
{
	siginfo_t signal;
	if (ptrace(PTRACE_GETSIGINFO, tid, 0L, &signal) != 0 ||
	    (signal.si_code != CLD_EXITED && signal.si_code != CLD_KILLED && signal.si_code != CLD_DUMPED))
		return;
	VECTOR_EACH(process, processes) {
		if (process->parent != parent || (process->pid != signal.si_pid && process->inner_pid != signal.si_pid))
			continue;
		process->status = signal.si_code == CLD_EXITED
		                      ? W_EXITCODE(signal.si_status, 0)
		                      : signal.si_status | (signal.si_code == CLD_DUMPED ? WCOREFLAG : 0);
		int64_t cpu_ns = (signal.si_utime + signal.si_stime) * (NS_PER_SECOND / sysconf(_SC_CLK_TCK));
		process->cpu_ns = MAX(process->cpu_ns, cpu_ns);
	}
}

static void read_clock(struct untraced_process *process)
{
	int64_t cpu_ns = proc_cpu_ns(process->pid);
	process->cpu_ns = MAX(process->cpu_ns, cpu_ns);
}

void untraced_sample(struct untraced_processes *processes, struct journal *journal)
{
	VECTOR_EACH(process, processes) {
		if (process->gone_ns)
			continue;
		read_clock(process);
		journal_sample_untraced(journal, process->pid);
	}
}

static bool has_exited(const struct untraced_process *process)
{
	return process->pidfd < 0 ? proc_is_reaped(process->pid)
	                          : poll(&(struct pollfd){process->pidfd, POLLIN}, 1, 0) > 0;
}

/* /proc shows 0 to a reader that may not trace the process. Only such a reader gets EACCES from its links. */
static int read_zombie_status(pid_t pid)
{
	AUTO_BUFFER struct buffer stat = {0};
	if (readlink(proc_path(pid, "cwd").text, buffer_reserve(&stat, 1), 1) >= 0 || errno != ENOENT ||
	    !proc_read(pid, "stat", &stat))
		return STATUS_NOT_KNOWN;
	int64_t status = proc_stat_number(buffer_slice(&stat), PROC_STAT_EXIT_STATUS);
	return status == UNKNOWN ? STATUS_NOT_KNOWN : (int)status;
}

static void find_status(struct untraced_process *process)
{
	struct pidfd_exit_info info = {.mask = PIDFD_HAS_EXIT};
	if (ioctl(process->pidfd, PIDFD_GET_EXIT_INFO, &info) == 0 && info.mask & PIDFD_HAS_EXIT) {
		process->status = info.status;
		return;
	}
	read_clock(process);
	process->status = read_zombie_status(process->pid);
}

static bool is_settled(struct untraced_process *process, int64_t epoch_ns)
{
	if (process->status != STATUS_NOT_KNOWN)
		return true;
	if (!has_exited(process))
		return false;
	if (!process->gone_ns && proc_is_reaped(process->pid))
		process->gone_ns = epoch_ns;
	find_status(process);
	return process->status != STATUS_NOT_KNOWN ||
	       (process->gone_ns && epoch_ns - process->gone_ns >= STATUS_WAIT_NS);
}

bool untraced_take_death(struct untraced_processes *processes, int64_t epoch_ns, struct stop *death)
{
	VECTOR_EACH(process, processes) {
		if (!is_settled(process, epoch_ns))
			continue;
		*death = (struct stop){{process->pid, process->gone_ns ? process->gone_ns : epoch_ns},
		                       process->status,
		                       .cpu_ns = process->cpu_ns,
		                       .peak_bytes = UNKNOWN,
		                       .core_wait_ns = UNKNOWN};
		close_pointee(&process->pidfd);
		*process = processes->items[--processes->count];
		return true;
	}
	return false;
}

void untraced_wait(const struct untraced_processes *processes)
{
	AUTO_FREE struct pollfd *polled = xcalloc(processes->count, sizeof(*polled));
	for (size_t i = 0; i < processes->count; i++)
		polled[i] = (struct pollfd){has_exited(&processes->items[i]) ? -1 : processes->items[i].pidfd, POLLIN};
	poll(polled, processes->count, -1);
}
