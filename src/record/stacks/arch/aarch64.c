/* The registers and calling convention of 64-bit Arm, for taking stacks. */
#include "../arch.h"

#include <elf.h>
#include <sys/ptrace.h>
#include <sys/uio.h>

enum {
	FP = 29,
	LR = 30,
	SP = 31,
	PC = 32,
};

const struct arch_layout arch_layout = {PC + 1, PC, SP, FP, true};

bool arch_read_registers(pid_t tid, struct registers *registers)
{
	/* The kernel's order is DWARF's: x0 to x30, sp and pc. The status register follows. */
	uint64_t words[PC + 2];
	struct iovec into = {words, sizeof(words)};
	if (ptrace(PTRACE_GETREGSET, tid, (long)NT_PRSTATUS, &into) != 0 || into.iov_len != sizeof(words))
		return false;
	memcpy(registers->values, words, (PC + 1) * sizeof(*words));
	return true;
}

/* They depend on the size of the address space. The request fails if the processor signs nothing. */
uint64_t arch_signature_bits(pid_t tid)
{
	struct {
		uint64_t data, code;
	} masks = {0};
	ptrace(PTRACE_GETREGSET, tid, (long)NT_ARM_PAC_MASK, &(struct iovec){&masks, sizeof(masks)});
	return masks.code;
}

bool arch_unwind_leaf(struct registers *registers, struct memory *memory)
{
	(void)memory;
	registers->values[PC] = registers->values[LR];
	return true;
}

/* The frame record may lie anywhere in its frame, so the new stack pointer is only a lower bound. */
bool arch_unwind_frame(struct registers *registers, struct memory *memory)
{
	uint64_t *r = registers->values, record[2];
	if (!memory_read(memory, r[FP], record, sizeof(record)))
		return false;
	r[SP] = r[FP] + sizeof(record);
	r[FP] = record[0];
	r[PC] = r[LR] = record[1];
	return true;
}
