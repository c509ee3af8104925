/* What taking a stack needs to know about the processor. rules.mk picks one file from arch/. */
#pragma once
#include "../memory.h"

#define ARCH_MAX_REGISTERS 33

/** Indexed by DWARF's register numbers, which libunwind uses too. */
struct registers {
	uint64_t values[ARCH_MAX_REGISTERS];
};

struct arch_layout {
	int register_count;
	int instruction_pointer, stack_pointer, frame_pointer;
	bool can_sign_returns;
};

extern const struct arch_layout arch_layout;

/** False if the thread is gone, or runs code of another word size. */
bool arch_read_registers(pid_t tid, struct registers *registers);
/** The bits of a return address that hold its signature, if any. */
uint64_t arch_signature_bits(pid_t tid);
/** Returns from a function that has not touched the stack. */
bool arch_unwind_leaf(struct registers *registers, struct memory *memory);
/** Returns from a function that keeps a frame pointer. */
bool arch_unwind_frame(struct registers *registers, struct memory *memory);
