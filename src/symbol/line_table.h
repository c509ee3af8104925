/* Finds the two kinds of address for which addr2line misreads an object's line tables without saying so. */
#pragma once
#include "base/map.h"
#include "line_program.h"

/** Set `sections`, which are borrowed, and zero the rest. They are read when first needed. */
struct line_table {
	struct line_sections sections;
	struct map units; /* those whose files 0 and 1 differ, by the base name of file 0 */
	uint64_t discarded_end;
	bool has_units, has_discarded_end;
};

void line_table_deinit(struct line_table *table);

/**
 * A linker leaves the lines of the code that it discards at address 0, from where a long function reaches over
 * the real code of a PIE or a library. Tools then answer from either.
 */
bool line_table_is_ambiguous(struct line_table *table, uint64_t address);

/**
 * GNU addr2line 2.40 starts each DWARF 5 sequence in file 0, the one that was compiled, instead of file 1.
 * Returns the right file for an answer that named `told`. It lasts as long as both do.
 */
struct slice line_table_correct_file(struct line_table *table, uint64_t address, struct slice told);
