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

/** A file that is open for several questions. No table of more than a few megabytes is read from it. */
struct elf_tables;

struct elf_summary {
	uint64_t entry, first_address; /* the latter is where the start of the file is mapped */
	bool is_x86_64;
};

/** NULL if it is no ELF file. */
struct elf_tables *elf_tables_open(const char *path);
void elf_tables_close(struct elf_tables *file);
struct elf_summary elf_tables_summary(struct elf_tables *file);
/** The address of a variable or function that the file defines, or 0. */
uint64_t elf_tables_address(struct elf_tables *file, const char *name);
bool elf_tables_imports(struct elf_tables *file, const char *name);
/** Where the loader puts the address of an imported function, or 0. */
uint64_t elf_tables_import_slot(struct elf_tables *file, const char *name);
struct elf_span elf_tables_section(struct elf_tables *file, const char *name);
/** Whether the file's constants include the string. */
bool elf_tables_has_string(struct elf_tables *file, const char *text);
