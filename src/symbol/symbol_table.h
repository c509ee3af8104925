/* The symbols of an object and of its debug file, by address. All zeroes is an empty table. */
#pragma once
#include "base/vector.h"
#include "symbol/elf.h"

struct symbol_table VECTOR_OF(struct elf_symbol);

/** `debug_file` may be NULL. Names point into the files. */
void symbol_table_load(struct symbol_table *table, const struct elf_file *file,
                       const struct elf_file *debug_file);

/** Returns the best-known name of the function that contains `address`, without a version; or empty. */
struct slice symbol_table_name_at(const struct symbol_table *table, uint64_t address);
/** Whether `name`, perhaps demangled, is that of the last symbol before `address`, which ends short of it. */
bool symbol_table_is_only_near(const struct symbol_table *table, uint64_t address, struct slice name);
/** Whether a symbol that an unwinder would print as `name` starts at `address`. */
bool symbol_table_starts(const struct symbol_table *table, uint64_t address, struct slice name);
/** Searches the whole table. */
bool symbol_table_has(const struct symbol_table *table, struct slice name);

bool symbol_is_mangled(struct slice name);
bool symbol_is_demangled(struct slice name);
/** Without "@GLIBC_2.34". */
struct slice symbol_without_version(struct slice name);
