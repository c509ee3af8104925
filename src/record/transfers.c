#include "transfers.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/ptrace.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/wait.h>

#include "proc.h"
#include "returned_call.h"

/* The kernel moves no more than about this in one call. */
#define MAX_TRANSFER_BYTES (INT32_MAX / 2)

struct transfer {
	struct returned_call original;
	enum {
		TRANSFER_REPEATING,
		TRANSFER_RUNNING,
		TRANSFER_RETURNED, /* its registers are restored, and a signal that cut it short again is about to show
		                    */
	} phase;
};

static bool is_short_transfer(const struct returned_call *call)
{
	uint64_t size = call->arguments[2], flags = call->arguments[3];
	bool moves_all = call->number == SYS_write || (call->number == SYS_sendto && !(flags & MSG_DONTWAIT)) ||
	                 (call->number == SYS_recvfrom && (int)flags == MSG_WAITALL);
	return moves_all && call->result > 0 && (uint64_t)call->result < size && size <= MAX_TRANSFER_BYTES;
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

static struct transfer **find(const struct transfers *transfers, pid_t tid)
{
	VECTOR_EACH(transfer, transfers)
		if ((*transfer)->original.tid == tid)
			return transfer;
	return NULL;
}

static void restore_registers(struct transfer *transfer)
{
	const struct returned_call *original = &transfer->original;
	struct returned_call now = {0};
	bool has_moved_more =
	    returned_call_read(original->tid, &now) && transfer->phase == TRANSFER_RUNNING && now.result > 0;
	/* Another thread's exec can have given the id to a new program, which is somewhere else. */
	if (transfer->phase != TRANSFER_RETURNED && now.stack_pointer == original->stack_pointer)
		returned_call_finish(original, original->result + (has_moved_more ? now.result : 0));
	transfer->phase = TRANSFER_RETURNED;
}

void transfers_abandon(struct transfers *transfers, pid_t tid)
{
	struct transfer **slot = find(transfers, tid);
	if (!slot)
		return;
	restore_registers(*slot);
	free(*slot);
	*slot = transfers->items[--transfers->count];
}

bool transfers_note_signal(struct transfers *transfers, struct stop stop, pid_t pid,
                           const struct wait_watcher *watcher)
{
	pid_t tid = stop.stamp.tid;
	struct transfer **known = find(transfers, tid);
	struct returned_call call, earlier = known ? (*known)->original : (struct returned_call){0};
	transfers_abandon(transfers, tid);
	if (WSTOPSIG(stop.status) == SIGPIPE || !returned_call_read(tid, &call) || !is_short_transfer(&call) ||
	    !proc_ignores_signal(tid, WSTOPSIG(stop.status)) ||
	    !returned_call_complete(&call, earlier.tid ? &earlier : NULL, watcher) ||
	    !blocks_until_done(pid, (int)call.arguments[0], call.number == SYS_recvfrom))
		return false;

	struct transfer *transfer = xmalloc(sizeof(*transfer));
	*transfer = (struct transfer){call, TRANSFER_REPEATING};
	VECTOR_PUSH(transfers, transfer);
	call.arguments[1] += (uint64_t)call.result;
	call.arguments[2] -= (uint64_t)call.result;
	returned_call_repeat(&call);
	return true;
}

bool transfers_note_syscall(struct transfers *transfers, pid_t tid)
{
	struct transfer **slot = find(transfers, tid);
	if (!slot || (*slot)->phase == TRANSFER_RETURNED) {
		transfers_abandon(transfers, tid);
		return false;
	}
	if ((*slot)->phase == TRANSFER_REPEATING)
		(*slot)->phase = TRANSFER_RUNNING;
	else
		restore_registers(*slot);
	return true;
}

void transfers_finish(struct transfers *transfers)
{
	while (transfers->count) {
		pid_t tid = transfers->items[0]->original.tid;
		if (transfers->items[0]->phase == TRANSFER_RETURNED) {
			transfers_abandon(transfers, tid);
			continue;
		}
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
