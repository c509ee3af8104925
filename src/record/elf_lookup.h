/* The few things that the recorder looks up in the section and symbol tables of ELF objects. */
#pragma once
#include <stdint.h>

#include "base/buffer.h"
#include "base/vector.h"

/** In the object's own addresses. All zeroes is none. */
struct elf_span {
	uint64_t address, size;
};

struct elf_layout {
	VECTOR(struct elf_span) code;
	struct elf_span eh_frame;
};

struct elf_span elf_lookup_section(const char *path, const char *name);
/** The address of a variable that the file defines, or 0. */
uint64_t elf_lookup_variable(const char *path, const char *name);
/** Of an object in memory, which libelf may change. The caller frees `code`. */
struct elf_layout elf_lookup_layout(struct buffer *image);
