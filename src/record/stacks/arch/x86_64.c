/* The registers and calling convention of x86-64, for taking stacks. */
#include "../arch.h"

#include <elf.h>
#include <sys/ptrace.h>
#include <sys/uio.h>
#include <sys/user.h>

enum {
	RBP = 6,
	RSP = 7,
	RIP = 16,
};

const struct arch_layout arch_layout = {RIP + 1, RIP, RSP, RBP, false};

bool arch_read_registers(pid_t tid, struct registers *registers)
{
	struct user_regs_struct r;
	struct iovec into = {&r, sizeof(r)};
	if (ptrace(PTRACE_GETREGSET, tid, (long)NT_PRSTATUS, &into) != 0 || into.iov_len != sizeof(r))
		return false;
	*registers = (struct registers){{r.rax, r.rdx, r.rcx, r.rbx, r.rsi, r.rdi, r.rbp, r.rsp, r.r8, r.r9, r.r10,
	                                 r.r11, r.r12, r.r13, r.r14, r.r15, r.rip}};
	return true;
}

uint64_t arch_signature_bits(pid_t tid)
{
	(void)tid;
	return 0;
}

/* Does what `ret` does. */
bool arch_unwind_leaf(struct registers *registers, struct memory *memory)
{
	uint64_t *r = registers->values;
	if (!memory_read(memory, r[RSP], &r[RIP], sizeof(*r)))
		return false;
	r[RSP] += sizeof(*r);
	return true;
}

/* Does what `leave; ret` does. */
bool arch_unwind_frame(struct registers *registers, struct memory *memory)
{
	uint64_t *r = registers->values;
	r[RSP] = r[RBP] + sizeof(*r);
	return memory_read(memory, r[RBP], &r[RBP], sizeof(*r)) && arch_unwind_leaf(registers, memory);
}
