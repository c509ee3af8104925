#include "peek.h"

#include <sys/ptrace.h>
#include <sys/uio.h>
#include <sys/user.h>

#define BUDGET_BYTES (8 << 20)
#define CHARGE_PER_READ 64
#define STRING_STEP 256

void peek_begin(struct peek *peek, pid_t tid)
{
	memory_reset(&peek->memory, tid);
	peek->budget = BUDGET_BYTES;
}

void peek_deinit(struct peek *peek)
{
	memory_deinit(&peek->memory);
	proc_file_close(&peek->fdinfo);
}

bool peek_bytes(struct peek *peek, uint64_t address, void *out, size_t size)
{
	bool is_allowed = peek->budget >= size + CHARGE_PER_READ;
	peek->budget = is_allowed ? peek->budget - size - CHARGE_PER_READ : 0;
	if (is_allowed && address >= MEMORY_BLOCK_SIZE && memory_read(&peek->memory, address, out, size))
		return true;
	memset(out, 0, size);
	return false;
}

uint64_t peek_u64(struct peek *peek, uint64_t address)
{
	uint64_t value;
	peek_bytes(peek, address, &value, sizeof(value));
	return value;
}

uint32_t peek_u32(struct peek *peek, uint64_t address)
{
	uint32_t value;
	peek_bytes(peek, address, &value, sizeof(value));
	return value;
}

uint8_t peek_u8(struct peek *peek, uint64_t address)
{
	uint8_t value;
	peek_bytes(peek, address, &value, sizeof(value));
	return value;
}

bool peek_string(struct peek *peek, uint64_t address, size_t limit, struct buffer *out)
{
	for (out->length = 0; out->length <= limit;) {
		/* Reads are aligned, so that none enters a page that the string does not reach. */
		size_t size = STRING_STEP - (address + out->length) % STRING_STEP;
		char *part = buffer_reserve(out, size);
		if (!peek_bytes(peek, address + out->length, part, size))
			return false;
		size_t length = strnlen(part, size);
		out->length += length;
		if (length < size)
			return out->length <= limit;
	}
	return false;
}

bool peek_string_is(struct peek *peek, uint64_t address, struct slice text)
{
	char found[STRING_STEP];
	return text.length < sizeof(found) && peek_bytes(peek, address, found, text.length + 1) &&
	       !found[text.length] && slice_equals(text, (struct slice){found, text.length});
}

int64_t peek_file_position(struct peek *peek, int descriptor)
{
	char text[64];
	ssize_t length = proc_file_read(&peek->fdinfo, proc_descriptor_path(peek->memory.tid, "fdinfo", descriptor),
	                                text, sizeof(text), 0);
	return proc_status_number((struct slice){text, (size_t)MAX(length, 0)}, "pos");
}

bool peek_registers(pid_t tid, struct peek_registers *registers)
{
#if PEEK_MACHINE == EM_X86_64
	struct user_regs_struct r;
	struct iovec into = {&r, sizeof(r)};
	if (ptrace(PTRACE_GETREGSET, tid, (long)NT_PRSTATUS, &into) != 0 || into.iov_len != sizeof(r))
		return false;
	*registers = (struct peek_registers){r.rsp, r.fs_base, {r.rbx, r.rbp, r.r12, r.r13, r.r14, r.r15}};
	return true;
#elif PEEK_MACHINE == EM_AARCH64
	struct user_regs_struct r;
	struct iovec into = {&r, sizeof(r)}, pointer = {&registers->thread_pointer, sizeof(uint64_t)};
	if (ptrace(PTRACE_GETREGSET, tid, (long)NT_PRSTATUS, &into) != 0 || into.iov_len != sizeof(r))
		return false;
	registers->stack_pointer = r.sp;
	memcpy(registers->callee_saved, &r.regs[19], sizeof(registers->callee_saved));
	return ptrace(PTRACE_GETREGSET, tid, (long)NT_ARM_TLS, &pointer) == 0;
#else
	(void)tid, (void)registers;
	return false;
#endif
}

uint64_t peek_caller_word(struct peek *peek, const struct peek_registers *registers, size_t index)
{
	if (index < PEEK_SAVED_REGISTERS)
		return registers->callee_saved[index];
	return peek_u64(peek, registers->stack_pointer + (index - PEEK_SAVED_REGISTERS) * sizeof(uint64_t));
}
