/*
 * Looks up sections and symbols in an ELF object.
 *
 * An object that cannot be read, or is not ELF, can still be queried: every lookup then finds nothing.
 */
#pragma once
#include <stdint.h>

#include "base/buffer.h"
#include "base/vector.h"

/** A range of the object's own addresses. It is all zeroes if there is none. */
struct elf_span {
	uint64_t address, size;
};

struct elf_layout {
	VECTOR(struct elf_span) code;
	struct elf_span eh_frame;
};

struct elf_summary {
	uint64_t entry;
	uint64_t first_address; /* where the start of the file is mapped */
	uint16_t machine;       /* EM_X86_64 and so on; EM_NONE for a 32-bit object */
};

struct elf_tables;

/** Closes a `struct elf_tables *` at the end of its scope. */
#define AUTO_ELF_TABLES CLEANUP(elf_tables_close_pointee)

struct elf_tables *elf_tables_open(const char *path);
/** Opens an object in memory. libelf may change the image, which must outlive the result. */
struct elf_tables *elf_tables_open_image(struct buffer *image);
void elf_tables_close(struct elf_tables *file);

static inline void elf_tables_close_pointee(struct elf_tables **file)
{
	elf_tables_close(*file);
}

struct elf_summary elf_tables_summary(struct elf_tables *file);
struct elf_span elf_tables_section(struct elf_tables *file, const char *name);
/** The caller frees `code`. */
struct elf_layout elf_tables_layout(struct elf_tables *file);
/** Returns the address of a variable that the file defines, or 0. This searches tables of any size. */
uint64_t elf_tables_variable(struct elf_tables *file, const char *name);
/** Whether the text is anywhere in the file's read-only data, of whatever size. */
bool elf_tables_find_text(struct elf_tables *file, const char *text);
/** Appends the names of the libraries that the file needs, each followed by a space. */
void elf_tables_add_needed(struct elf_tables *file, struct buffer *out);

/* A traced process waits during a lookup, so the functions below skip tables of more than a few megabytes. */

/** Returns the address of a variable or function that the file defines, or 0. */
uint64_t elf_tables_address(struct elf_tables *file, const char *name);
bool elf_tables_imports(struct elf_tables *file, const char *name);
/** Returns the address at which the loader stores the address of an imported function, or 0. */
uint64_t elf_tables_import_slot(struct elf_tables *file, const char *name);
/** Whether the file's read-only data includes the string. */
bool elf_tables_has_string(struct elf_tables *file, const char *text);
