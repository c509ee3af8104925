#include "returned_call.h"

#include <elf.h>
#include <sys/ptrace.h>
#include <sys/uio.h>

#include "memory.h"

#if RETURNED_CALL_IS_SUPPORTED

static bool read_registers(pid_t tid, struct user_regs_struct *registers)
{
	struct iovec all = {registers, sizeof(*registers)};
	return ptrace(PTRACE_GETREGSET, tid, (long)NT_PRSTATUS, &all) == 0 && all.iov_len == sizeof(*registers);
}

static void write_registers(pid_t tid, struct user_regs_struct *registers)
{
	ptrace(PTRACE_SETREGSET, tid, (long)NT_PRSTATUS, &(struct iovec){registers, sizeof(*registers)});
}

#ifdef __x86_64__

#define SYSCALL_INSTRUCTION_SIZE 2

bool returned_call_read(pid_t tid, struct returned_call *call)
{
	struct user_regs_struct r;
	if (!read_registers(tid, &r))
		return false;
	*call = (struct returned_call){
	    tid, r.rsp, (long)r.orig_rax, (long)r.rax, {r.rdi, r.rsi, r.rdx, r.r10, r.r8}, r};
	return call->number >= 0;
}

bool returned_call_complete(struct returned_call *call, const struct returned_call *earlier,
                            const struct wait_watcher *watcher)
{
	(void)call, (void)earlier, (void)watcher;
	return true;
}

void returned_call_repeat(const struct returned_call *call)
{
	struct user_regs_struct r = call->registers;
	r.rsi = call->arguments[1];
	r.rdx = call->arguments[2];
	r.rax = r.orig_rax;
	r.orig_rax = UINT64_MAX;
	r.rip -= SYSCALL_INSTRUCTION_SIZE;
	write_registers(call->tid, &r);
}

void returned_call_finish(const struct returned_call *call, long result)
{
	struct user_regs_struct r = call->registers;
	r.rax = (uint64_t)result;
	write_registers(call->tid, &r);
}

#else

#define SVC_INSTRUCTION UINT32_C(0xd4000001)

/* At a signal's stop the kernel has forgotten that the thread was in a call, so the instruction must show it.
 */
bool returned_call_read(pid_t tid, struct returned_call *call)
{
	struct user_regs_struct r;
	uint32_t instruction;
	if (!read_registers(tid, &r))
		return false;
	*call = (struct returned_call){
	    tid, r.sp, (int)r.regs[8], (long)r.regs[0], {0, r.regs[1], r.regs[2], r.regs[3], r.regs[4]}, r};
	return memory_read_uncached(tid, r.pc - sizeof(instruction), &instruction, sizeof(instruction)) &&
	       instruction == SVC_INSTRUCTION;
}

/* The kernel keeps a copy of the first argument, but shows it only while the thread is still in the call. */
bool returned_call_complete(struct returned_call *call, const struct returned_call *earlier,
                            const struct wait_watcher *watcher)
{
	if (earlier) {
		call->arguments[0] = earlier->arguments[0];
		return true;
	}
	const struct blocked_call *seen = watcher_interrupted_call(watcher, call->tid);
	if (!seen)
		return false;
	call->arguments[0] = seen->arguments[0];
	return seen->number == call->number &&
	       memcmp(seen->arguments, call->arguments, sizeof(call->arguments)) == 0;
}

void returned_call_repeat(const struct returned_call *call)
{
	struct user_regs_struct r = call->registers;
	memcpy(r.regs, call->arguments, sizeof(call->arguments));
	r.pc -= sizeof(SVC_INSTRUCTION);
	write_registers(call->tid, &r);
}

void returned_call_finish(const struct returned_call *call, long result)
{
	struct user_regs_struct r = call->registers;
	r.regs[0] = (uint64_t)result;
	write_registers(call->tid, &r);
}

#endif
#else

/* On other processors no call is ever read, so the other functions are not reached. */
bool returned_call_read(pid_t tid, struct returned_call *call)
{
	(void)tid, (void)call;
	return false;
}

bool returned_call_complete(struct returned_call *call, const struct returned_call *earlier,
                            const struct wait_watcher *watcher)
{
	(void)call, (void)earlier, (void)watcher;
	return false;
}

void returned_call_repeat(const struct returned_call *call)
{
	(void)call;
}

void returned_call_finish(const struct returned_call *call, long result)
{
	(void)call, (void)result;
}

#endif
