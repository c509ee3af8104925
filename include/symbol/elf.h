/* What symbolizing needs from an ELF file itself: its identity, segments, symbols and code. */
#pragma once
#include <stdint.h>

#include "base/error.h"
#include "base/slice.h"

struct elf_file;
struct Elf;

/** Refuses anything but a regular ELF file, and never blocks on a FIFO. The error is only the reason. */
MUST_CHECK struct error *elf_file_open(const char *path, struct elf_file **out);
/** NULL is allowed. */
void elf_file_close(struct elf_file *file);

/** Slices last as long as the file is open. */
struct elf_facts {
	struct slice bytes;    /* the whole file */
	struct slice build_id; /* in lower-case hexadecimal, or empty */
	uint16_t machine;      /* EM_X86_64 and so on */
	bool is_big_endian;
	bool is_relocated;               /* a shared object or a PIE */
	uint64_t first_address;          /* of the first page that is loaded */
	bool has_lines, has_all_symbols; /* DWARF line tables; .symtab */
	struct slice debug_link;         /* the name of its separate debug file, or empty */
	uint32_t debug_link_crc;
	struct slice shared_link, shared_build_id; /* the file into which dwz moved some of its DWARF, or empty */
	int64_t modified_ns, changed_ns;           /* mtime and ctime */
};

const struct elf_facts *elf_file_facts(const struct elf_file *file);

/** Returns libelf's handle, which libdw needs. */
struct Elf *elf_file_handle(struct elf_file *file);

/** False unless an executable segment holds the offset, or ends at it. */
bool elf_file_address_of(const struct elf_file *file, uint64_t offset, uint64_t *address);
/** The code on either side of an address, as far as its segment goes. False as above. */
bool elf_file_code_at(const struct elf_file *file, uint64_t address, struct slice *before, struct slice *after);

/** Returns the uncompressed section, valid while the file is open. It is empty if missing or corrupt. */
struct slice elf_file_section(struct elf_file *file, const char *name);

struct elf_symbol {
	uint64_t address, size;
	const char *name;
};

/** Calls `visit` with each named symbol that could be code, from both tables. */
void elf_file_each_symbol(const struct elf_file *file, void (*visit)(void *context, struct elf_symbol symbol),
                          void *context);
