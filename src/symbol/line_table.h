/* Finds the two kinds of address for which addr2line misreads an object's line tables without saying so. */
#pragma once
#include "base/map.h"
#include "line_program.h"

/** Set `sections`, which are borrowed, and zero the rest. They are read when first needed. */
struct line_table {
	struct line_sections sections;
	struct map units; /* the units whose files 0 and 1 differ, by the base name of file 0 */
	uint64_t discarded_end;
	bool has_units, has_discarded_end;
};

void line_table_deinit(struct line_table *table);

/**
 * A linker leaves the line entries of discarded code at address 0, so those of a long function overlap the
 * real code of a PIE or a library. addr2line may then answer from either.
 */
bool line_table_is_ambiguous(struct line_table *table, uint64_t address);

/**
 * GNU addr2line 2.40 starts each DWARF 5 sequence in file 0, the compiled file, instead of file 1. Returns the
 * correct file for an answer that named `reported`. The result borrows from `table` or `reported`.
 */
struct slice line_table_correct_file(struct line_table *table, uint64_t address, struct slice reported);
