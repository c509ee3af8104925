/* A .debug_line section, which serves as its own strings and as .debug_abbrev. */
#include <assert.h>

#include "symbol/dwarf_info.h"
#include "symbol/line_table.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct slice bytes = {(const char *)data, size};
	struct line_sections sections = {bytes, bytes, size % 8 == 7};
	struct line_table table = {sections};
	for (struct line_program program; line_program_next(&sections, &program);) {
		struct slice told = program.files[0].name;
		for (struct line_sequence sequence; line_program_run(&program, &sequence);) {
			assert(sequence.start <= sequence.end && sequence.first_file_end <= sequence.end);
			line_table_is_ambiguous(&table, sequence.start);
			assert(line_table_correct_file(&table, sequence.start, told).length || !told.length);
		}
	}
	dwarf_info_has_partial_unit(bytes);
	line_table_deinit(&table);
	return 0;
}
