/* How compiled code and the C library lay out calls, saved registers and jump buffers on this processor. */
#pragma once
#include "peek.h"

/*
 * A jmp_buf starts with saved registers. glibc scrambles its stack pointer and return address with one key,
 * and JUMP_SCRAMBLED_TOP_BITS is where the high bits of an address end up.
 */
#if PEEK_MACHINE == EM_AARCH64
#define NATIVE_SAVES_ABOVE_RETURN true /* whether saved registers lie above the return address, or below it */
#define JUMP_SCRAMBLED_TOP_BITS (~PEEK_ADDRESS_MASK)
enum {
	JUMP_REGISTERS = 10,
	JUMP_WORDS = 39,
	JUMP_CODE = 88,
	JUMP_STACK = 104,
};
#else
#define NATIVE_SAVES_ABOVE_RETURN false
#define JUMP_SCRAMBLED_TOP_BITS ((1 << 17) - 1) /* an address is rotated left by 17 */
enum {
	JUMP_REGISTERS = 8,
	JUMP_WORDS = 25,
	JUMP_STACK = 48,
	JUMP_CODE = 56,
};
#endif

/** Whether the instruction before `address` calls the imported function whose address is kept in `slot`. */
bool native_follows_call_through(struct peek *peek, uint64_t address, uint64_t slot);
