#include "transfers.h"

#include <elf.h>
#include <errno.h>
#include <fcntl.h>
#include <sys/ptrace.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <sys/user.h>
#include <sys/wait.h>

#include "proc.h"

#if defined(__x86_64__) && defined(__LP64__)

#define SYSCALL_INSTRUCTION_SIZE 2
/* The kernel moves no more than about this in one call. */
#define MAX_TRANSFER_BYTES (INT32_MAX / 2)

struct transfer {
	pid_t tid;
	bool has_entered;
	struct user_regs_struct returned; /* as the original call left them */
};

static bool read_registers(pid_t tid, struct user_regs_struct *registers)
{
	struct iovec all = {registers, sizeof(*registers)};
	return ptrace(PTRACE_GETREGSET, tid, (long)NT_PRSTATUS, &all) == 0 && all.iov_len == sizeof(*registers);
}

static bool is_short_transfer(const struct user_regs_struct *r)
{
	bool moves_all = r->orig_rax == SYS_write || (r->orig_rax == SYS_sendto && !(r->r10 & MSG_DONTWAIT)) ||
	                 (r->orig_rax == SYS_recvfrom && (int)r->r10 == MSG_WAITALL);
	return moves_all && (long)r->rax > 0 && r->rax < r->rdx && r->rdx <= MAX_TRANSFER_BYTES;
}

/* On any other descriptor, a short count can have another cause than the signal. */
static bool blocks_until_done(pid_t pid, int descriptor, bool is_receiving)
{
	AUTO_CLOSE int copy = proc_copy_descriptor(pid, descriptor);
	struct stat status;
	if (copy < 0 || fstat(copy, &status) != 0 || fcntl(copy, F_GETFL) & O_NONBLOCK)
		return false;
	if (!S_ISSOCK(status.st_mode))
		return S_ISFIFO(status.st_mode);
	int type = 0;
	struct timeval limit = {0};
	getsockopt(copy, SOL_SOCKET, SO_TYPE, &type, &(socklen_t){sizeof(type)});
	getsockopt(copy, SOL_SOCKET, is_receiving ? SO_RCVTIMEO : SO_SNDTIMEO, &limit, &(socklen_t){sizeof(limit)});
	return type == SOCK_STREAM && !limit.tv_sec && !limit.tv_usec;
}

bool transfers_note_signal(struct transfers *transfers, struct stop stop, pid_t pid)
{
	pid_t tid = stop.stamp.tid;
	transfers_abandon(transfers, tid);
	struct user_regs_struct r;
	if (WSTOPSIG(stop.status) == SIGPIPE || !read_registers(tid, &r) || !is_short_transfer(&r) ||
	    !proc_ignores_signal(tid, WSTOPSIG(stop.status)) ||
	    !blocks_until_done(pid, (int)r.rdi, r.orig_rax == SYS_recvfrom))
		return false;

	struct transfer *transfer = xmalloc(sizeof(*transfer));
	*transfer = (struct transfer){tid, .returned = r};
	VECTOR_PUSH(transfers, transfer);
	r.rsi += r.rax;
	r.rdx -= r.rax;
	r.rax = r.orig_rax;
	r.rip -= SYSCALL_INSTRUCTION_SIZE;
	ptrace(PTRACE_SETREGS, tid, 0L, &r);
	return true;
}

static struct transfer **find(const struct transfers *transfers, pid_t tid)
{
	VECTOR_EACH(transfer, transfers)
		if ((*transfer)->tid == tid)
			return transfer;
	return NULL;
}

void transfers_abandon(struct transfers *transfers, pid_t tid)
{
	struct transfer **slot = find(transfers, tid);
	if (!slot)
		return;
	struct transfer *transfer = *slot;
	*slot = transfers->items[--transfers->count];
	/* Another thread's exec can have given the id to a new program, which is somewhere else. */
	struct user_regs_struct now;
	if (read_registers(tid, &now) && now.rsp == transfer->returned.rsp) {
		if (transfer->has_entered && (long)now.rax > 0)
			transfer->returned.rax += now.rax;
		ptrace(PTRACE_SETREGS, tid, 0L, &transfer->returned);
	}
	free(transfer);
}

bool transfers_note_syscall(struct transfers *transfers, pid_t tid)
{
	struct transfer **slot = find(transfers, tid);
	if (slot && !(*slot)->has_entered) {
		(*slot)->has_entered = true;
		return true;
	}
	/* If the count is short again, the signal that caused that comes next and starts another round. */
	transfers_abandon(transfers, tid);
	return false;
}

void transfers_finish(struct transfers *transfers)
{
	while (transfers->count) {
		pid_t tid = transfers->items[0]->tid;
		int status = 0;
		ptrace(PTRACE_INTERRUPT, tid, 0L, 0L);
		RETRY_ON_EINTR(waitpid(tid, &status, __WALL));
		if (WSTOPSIG(status) == STOPS_SYSCALL && transfers_note_syscall(transfers, tid)) {
			ptrace(PTRACE_SYSCALL, tid, 0L, 0L);
			continue;
		}
		transfers_abandon(transfers, tid);
		bool has_signal = status >> 16 == 0 && WSTOPSIG(status) != STOPS_SYSCALL;
		ptrace(PTRACE_DETACH, tid, 0L, has_signal ? (long)WSTOPSIG(status) : 0L);
	}
	VECTOR_FREE(transfers);
}

#else

bool transfers_note_signal(struct transfers *transfers, struct stop stop, pid_t pid)
{
	(void)transfers, (void)stop, (void)pid;
	return false;
}

bool transfers_note_syscall(struct transfers *transfers, pid_t tid)
{
	(void)transfers, (void)tid;
	return false;
}

void transfers_abandon(struct transfers *transfers, pid_t tid)
{
	(void)transfers, (void)tid;
}

void transfers_finish(struct transfers *transfers)
{
	(void)transfers;
}

#endif
