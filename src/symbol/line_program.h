/* One unit of .debug_line, read only as far as line_table.c needs: its first two files and its addresses. */
#pragma once
#include <stdint.h>

#include "base/slice.h"

struct line_sections {
	struct slice lines, strings; /* .debug_line and .debug_line_str */
	bool is_big_endian;
};

struct line_file {
	struct slice folder, name;
};

struct line_program {
	struct slice code, operand_counts;
	uint8_t instruction_length, line_range;
	bool is_big_endian;
	/* Empty before DWARF 5. A relative folder lies in `home`. */
	struct slice home;
	struct line_file files[2];
};

/**
 * Removes the next unit from `sections->lines`.
 * False at the end; a unit that is not understood has no code.
 */
bool line_program_next(struct line_sections *sections, struct line_program *program);

/** A run of addresses. Those before `first_file_end` belong to file 1 by default, since no file is named. */
struct line_sequence {
	uint64_t start, first_file_end, end;
};

/** Removes the next sequence from the program's code. False at the end. */
bool line_program_run(struct line_program *program, struct line_sequence *sequence);
