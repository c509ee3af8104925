#include "native_frames.h"

#if PEEK_MACHINE == EM_AARCH64

#define BTI_C UINT32_C(0xd503245f)

static uint64_t sign_extend(uint32_t value, unsigned bits)
{
	uint64_t sign = UINT64_C(1) << (bits - 1);
	return ((value & (2 * sign - 1)) ^ sign) - sign;
}

/* The call is a `bl` to a stub, which loads the slot with `adrp` and `ldr`, perhaps after a landing pad. */
bool native_follows_call_through(struct peek *peek, uint64_t address, uint64_t slot)
{
	uint64_t call = address - sizeof(uint32_t);
	uint64_t stub = call + sign_extend(peek_u32(peek, call), 26) * sizeof(uint32_t);
	if (peek_u32(peek, stub) == BTI_C)
		stub += sizeof(uint32_t);
	uint32_t adrp = peek_u32(peek, stub), ldr = peek_u32(peek, stub + sizeof(uint32_t));
	uint64_t page = (stub >> 12) + sign_extend((adrp >> 3 & ~3U) | (adrp >> 29 & 3), 21);
	return (page << 12) + (ldr >> 10 & 0xfff) * sizeof(uint64_t) == slot;
}

#else

/* Returns the target of the 32-bit displacement at the end of the instruction that ends at `end`. */
static uint64_t relative_target(struct peek *peek, uint64_t end)
{
	return end + (uint64_t)(int32_t)peek_u32(peek, end - sizeof(uint32_t));
}

/* The call goes through the slot, directly or by way of a stub that jumps through it. */
bool native_follows_call_through(struct peek *peek, uint64_t address, uint64_t slot)
{
	static const char jump_through[] = "\xff\x25";
	uint64_t target = relative_target(peek, address);
	char stub[8];
	const char *jump =
	    peek_bytes(peek, target, stub, sizeof(stub)) ? memmem(stub, sizeof(stub), jump_through, 2) : NULL;
	return target == slot || (jump && relative_target(peek, target + (uint64_t)(jump - stub) + 6) == slot);
}

#endif
