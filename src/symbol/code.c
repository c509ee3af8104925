#include "code.h"

#include <elf.h>

enum code_family {
	FAMILY_OTHER,
	FAMILY_X86,
	FAMILY_ARM64,
};

static enum code_family family_of(const struct elf_file *file)
{
	uint16_t machine = elf_file_facts(file)->machine;
	if (machine == EM_X86_64 || machine == EM_386)
		return FAMILY_X86;
	return machine == EM_AARCH64 ? FAMILY_ARM64 : FAMILY_OTHER;
}

bool code_is_supported(const struct elf_file *file)
{
	return family_of(file) != FAMILY_OTHER;
}

static const unsigned char *last_bytes(struct slice code, size_t count)
{
	return code.length >= count ? (const unsigned char *)slice_end(code) - count : NULL;
}

static uint32_t last_word(struct slice code)
{
	const unsigned char *bytes = last_bytes(code, 4);
	return bytes ? bytes[0] | bytes[1] << 8 | bytes[2] << 16 | (uint32_t)bytes[3] << 24 : 0;
}

/* The length of the opcode, its ModRM byte, and the SIB byte and displacement that the ModRM asks for. */
static size_t x86_length(const unsigned char *instruction, size_t available)
{
	unsigned mode = instruction[1] >> 6, base = instruction[1] & 7;
	size_t length = 2;
	if (mode == 3)
		return length;
	if (base == 4) {
		base = available > 2 ? instruction[2] & 7 : 0;
		length++;
	}
	return length + (mode == 1 ? 1 : mode == 2 || base == 5 ? 4 : 0);
}

static bool x86_ends_in_call(const struct elf_file *file, struct slice code, uint64_t address)
{
	const unsigned char *direct = last_bytes(code, 5);
	struct slice before, after;
	if (direct && *direct == 0xe8 &&
	    elf_file_code_at(file, address + (uint64_t)(int32_t)last_word(code), &before, &after))
		return true;
	for (size_t length = 2; length <= 7; length++) {
		const unsigned char *indirect = last_bytes(code, length);
		if (indirect && indirect[0] == 0xff && (indirect[1] >> 3 & 7) == 2 &&
		    x86_length(indirect, length) == length)
			return true;
	}
	return false;
}

static bool arm64_is_call(uint32_t instruction)
{
	return (instruction & 0xfc000000) == 0x94000000 || /* bl */
	       (instruction & 0xfffffc1f) == 0xd63f0000 || /* blr */
	       (instruction & 0xfefff800) == 0xd63f0800;   /* blr with pointer authentication */
}

bool code_follows_call(const struct elf_file *file, uint64_t address)
{
	struct slice before, after;
	if (!elf_file_code_at(file, address, &before, &after))
		return false;
	if (family_of(file) == FAMILY_X86)
		return x86_ends_in_call(file, before, address);
	return family_of(file) == FAMILY_ARM64 && address % 4 == 0 && arm64_is_call(last_word(before));
}

bool code_follows_system_call(const struct elf_file *file, uint64_t address)
{
	struct slice before, after;
	if (!elf_file_code_at(file, address, &before, &after))
		return false;
	if (family_of(file) == FAMILY_X86)
		return slice_ends_with(before, "\x0f\x05") || slice_ends_with(before, "\xcd\x80");
	return family_of(file) == FAMILY_ARM64 && address % 4 == 0 && last_word(before) == 0xd4000001;
}

bool code_is_signal_return(const struct elf_file *file, uint64_t address)
{
	/* Each loads the number of rt_sigreturn and makes the call. */
	const struct {
		enum code_family family;
		struct slice bytes;
	} stubs[] = {
	    {FAMILY_X86, SLICE("\x48\xc7\xc0\x0f\x00\x00\x00\x0f\x05")},
	    {FAMILY_X86, SLICE("\xb8\x0f\x00\x00\x00\x0f\x05")},
	    {FAMILY_X86, SLICE("\xb8\xad\x00\x00\x00\xcd\x80")},
	    {FAMILY_ARM64, SLICE("\x68\x11\x80\xd2\x01\x00\x00\xd4")},
	};
	struct slice before, after;
	if (!elf_file_code_at(file, address, &before, &after))
		return false;
	for (size_t i = 0; i < COUNT_OF(stubs); i++)
		if (stubs[i].family == family_of(file) &&
		    slice_equals(slice_take(after, stubs[i].bytes.length), stubs[i].bytes))
			return true;
	return false;
}
