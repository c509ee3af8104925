/* Reads an object's DWARF with libdw, for the files that dwz has split and addr2line therefore misreads. */
#pragma once
#include "base/vector.h"
#include "event/stack.h"
#include "symbol/elf.h"

struct dwarf_info;

/**
 * `shared` is the file into which dwz moved a part of the DWARF.
 * Both must outlive the result, which is NULL if there is nothing to read.
 */
struct dwarf_info *dwarf_info_open(struct elf_file *file, struct elf_file *shared);
/** NULL is allowed. */
void dwarf_info_close(struct dwarf_info *info);

struct dwarf_locations VECTOR_OF(struct source_location);

/** Replaces `out` as addr2line would answer, but with names unqualified. The text lasts as long as `info`. */
void dwarf_info_locate(struct dwarf_info *info, uint64_t address, struct dwarf_locations *out);
