/*
 * Bounded reads of an interpreter's memory and registers at one stop.
 *
 * Memory that cannot be read gives zeroes, so a chain of pointers needs one check, at its end. All reads draw
 * on one budget, after which they give zeroes too: no list, however long or circular, can stall the recorder.
 */
#pragma once
#include <elf.h>

#include "../memory.h"

/* The processor whose programs can be read, and the number of its callee-saved registers. */
#if defined(__x86_64__) && defined(__LP64__)
#define PEEK_MACHINE EM_X86_64
#define PEEK_SAVED_REGISTERS 6
#elif defined(__AARCH64EL__) && defined(__LP64__)
#define PEEK_MACHINE EM_AARCH64
#define PEEK_SAVED_REGISTERS 10
#else
#define PEEK_MACHINE EM_NONE
#define PEEK_SAVED_REGISTERS 1
#endif
#define PEEK_ADDRESS_MASK ((UINT64_C(1) << 48) - 1)

/** All zeroes is an empty one. */
struct peek {
	struct memory memory;
	struct proc_file fdinfo;
	size_t budget; /* in bytes, with a charge for each read */
};

struct peek_registers {
	uint64_t stack_pointer, thread_pointer;
	uint64_t callee_saved[PEEK_SAVED_REGISTERS];
};

/** Call this at each stop, before any read. */
void peek_begin(struct peek *peek, pid_t tid);
void peek_deinit(struct peek *peek);

bool peek_bytes(struct peek *peek, uint64_t address, void *out, size_t size);
uint64_t peek_u64(struct peek *peek, uint64_t address);
uint32_t peek_u32(struct peek *peek, uint64_t address);
uint8_t peek_u8(struct peek *peek, uint64_t address);
/** Replaces `out` with a string. False if it is unreadable or longer than `limit`; `out` then has its start. */
bool peek_string(struct peek *peek, uint64_t address, size_t limit, struct buffer *out);
bool peek_string_is(struct peek *peek, uint64_t address, struct slice text);

/** The position of one of the task's descriptors in its file, or UNKNOWN. */
int64_t peek_file_position(struct peek *peek, int descriptor);

/** False if the thread is gone, or the processor is not known. */
bool peek_registers(pid_t tid, struct peek_registers *registers);
/** Indexes the callee-saved registers and then the stack as one array, which holds the callers' variables. */
uint64_t peek_caller_word(struct peek *peek, const struct peek_registers *registers, size_t index);

/** Avoids a system call for a value that is clearly a number or text. */
static inline bool could_be_pointer(uint64_t value)
{
	return value >= 0x10000 && value <= PEEK_ADDRESS_MASK && value % sizeof(value) == 0;
}
