/* Uses libdw to read DWARF that dwz has rewritten, because addr2line names its inlined calls wrongly. */
#pragma once
#include "base/vector.h"
#include "event/stack.h"
#include "symbol/elf.h"

struct dwarf_info;

/** Whether dwz has rewritten the file. This unpacks much less than dwarf_info_open(). */
bool dwarf_info_is_from_dwz(struct elf_file *file);
/** Whether the first table of a .debug_abbrev section describes a partial unit. dwz puts those first. */
bool dwarf_info_has_partial_unit(struct slice abbreviations);

/**
 * `shared` is the file into which dwz moved a part of the DWARF, or NULL. Both must outlive the result, which
 * is NULL if there is nothing to read or a part is missing.
 */
struct dwarf_info *dwarf_info_open(struct elf_file *file, struct elf_file *shared);
/** NULL is allowed. */
void dwarf_info_close(struct dwarf_info *info);

struct dwarf_locations VECTOR_OF(struct source_location);

/** Replaces `out` as addr2line would answer, but with names unqualified. The text lasts as long as `info`. */
void dwarf_info_locate(struct dwarf_info *info, uint64_t address, struct dwarf_locations *out);
