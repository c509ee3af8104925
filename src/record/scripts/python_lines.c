#include "python_lines.h"

#define NO_LINE 0
#define INSTRUCTION_BYTES 2

/* To 3.9: pairs of steps, in bytes and in lines, from the start of one line to that of the next. */
static int64_t find_in_steps(struct slice table, int64_t line, uint64_t offset)
{
	uint64_t start = 0;
	for (size_t i = 0; i + 1 < table.length; i += 2) {
		start += (uint8_t)table.data[i];
		if (start > offset)
			break;
		line += (int8_t)table.data[i + 1];
	}
	return line;
}

/* 3.10: pairs of a range's length and the step to its line. */
static int64_t find_in_ranges(struct slice table, int64_t line, uint64_t offset)
{
	uint64_t end = 0;
	for (size_t i = 0; i + 1 < table.length; i += 2) {
		bool has_line = (int8_t)table.data[i + 1] != INT8_MIN;
		line += has_line ? (int8_t)table.data[i + 1] : 0;
		end += (uint8_t)table.data[i];
		if (end > offset)
			return has_line ? line : NO_LINE;
	}
	return NO_LINE;
}

/* Six bits a byte, lowest first, while bit 6 is set. The lowest bit is the sign. */
static int64_t read_signed_number(struct slice bytes)
{
	int64_t value = 0;
	for (size_t i = 0; i < bytes.length && i < 6; i++) {
		value |= (int64_t)(bytes.data[i] & 0x3f) << 6 * i;
		if (!(bytes.data[i] & 0x40))
			break;
	}
	return value & 1 ? -(value >> 1) : value >> 1;
}

/* From 3.11: entries whose first byte, and no other, has the top bit set. It holds a form and a length. */
static int64_t find_in_locations(struct slice table, int64_t line, uint64_t offset)
{
	enum {
		STEP_OF_0 = 10,
		STEP_WITHOUT_COLUMNS = 13,
		STEP_WITH_COLUMNS = 14,
		NO_LOCATION = 15
	};
	uint64_t end = 0;
	for (size_t i = 0; i < table.length; i++) {
		uint8_t byte = (uint8_t)table.data[i];
		if (!(byte & 0x80))
			continue;
		int form = byte >> 3 & 15;
		if (form == STEP_WITHOUT_COLUMNS || form == STEP_WITH_COLUMNS)
			line += read_signed_number(slice_drop(table, i + 1));
		else if (form >= STEP_OF_0 && form != NO_LOCATION)
			line += form - STEP_OF_0;
		end += ((byte & 7U) + 1) * INSTRUCTION_BYTES;
		if (end > offset)
			return form == NO_LOCATION ? NO_LINE : line;
	}
	return NO_LINE;
}

uint32_t python_lines_find(int minor_version, struct slice table, uint32_t first_line, uint64_t offset)
{
	int64_t line = minor_version <= 9    ? find_in_steps(table, first_line, offset)
	               : minor_version == 10 ? find_in_ranges(table, first_line, offset)
	                                     : find_in_locations(table, first_line, offset);
	return line > 0 && line <= INT32_MAX ? (uint32_t)line : NO_LINE;
}
