/*
 * See section 6.2 of the DWARF 5 standard. libdw would first unpack every debug section, which takes a quarter
 * more CPU time or worse, and it sorts the rows, which hides the sequences of discarded code.
 */
#include "line_program.h"

#include <dwarf.h>

#define EXTENDED_OPCODE 0

/* Reading past the end returns zeroes. */
struct reader {
	struct slice rest;
	bool is_big_endian;
	size_t offset_size;
	struct slice strings;
};

static struct slice read_bytes(struct reader *reader, uint64_t count)
{
	struct slice bytes = slice_take(reader->rest, (size_t)MIN(count, reader->rest.length));
	reader->rest = slice_drop(reader->rest, bytes.length);
	return bytes;
}

static uint64_t read_fixed(struct reader *reader, size_t size)
{
	struct slice bytes = read_bytes(reader, size);
	uint64_t value = 0;
	for (size_t i = 0; i < bytes.length; i++)
		value = value << 8 | (uint8_t)bytes.data[reader->is_big_endian ? i : bytes.length - 1 - i];
	return value;
}

static uint64_t read_leb128(struct reader *reader)
{
	uint64_t value = 0, byte;
	size_t shift = 0;
	do {
		byte = read_fixed(reader, 1);
		value |= shift < 64 ? (byte & 0x7f) << shift : 0;
		shift += 7;
	} while (byte & 0x80);
	return value;
}

static struct slice string_at_start(struct slice bytes)
{
	return slice_take(bytes, bytes.length ? strnlen(bytes.data, bytes.length) : 0);
}

struct line_file_entry {
	struct slice path;
	uint64_t folder_index;
};

/* Returns false for a form of unknown size. */
static bool read_field(struct reader *reader, uint64_t form, struct slice *text, uint64_t *number)
{
	if (form == DW_FORM_string)
		*text = string_at_start(read_bytes(reader, string_at_start(reader->rest).length + 1));
	else if (form == DW_FORM_line_strp)
		*text = string_at_start(slice_drop(reader->strings, (size_t)read_fixed(reader, reader->offset_size)));
	else if (form == DW_FORM_udata)
		*number = read_leb128(reader);
	else if (form == DW_FORM_data1 || form == DW_FORM_data2 || form == DW_FORM_data16)
		*number = read_fixed(reader, form == DW_FORM_data1 ? 1 : form == DW_FORM_data2 ? 2 : 16);
	else
		return false;
	return true;
}

/* Reads a table of folders or files up to entry `wanted`, or to its end if it has no such entry. */
static struct line_file_entry read_table(struct reader *reader, uint64_t wanted)
{
	uint64_t field_count = read_fixed(reader, 1);
	struct reader formats = *reader;
	for (uint64_t i = 0; i < 2 * field_count; i++)
		read_leb128(reader);
	uint64_t count = read_leb128(reader);
	for (uint64_t index = 0; index < count && field_count && reader->rest.length; index++) {
		struct line_file_entry entry = {0};
		struct reader format = formats;
		for (uint64_t i = 0; i < field_count; i++) {
			uint64_t content = read_leb128(&format), number = 0;
			struct slice text = {0};
			if (!read_field(reader, read_leb128(&format), &text, &number)) {
				reader->rest.length = 0;
				return (struct line_file_entry){0};
			}
			if (content == DW_LNCT_path)
				entry.path = text;
			else if (content == DW_LNCT_directory_index)
				entry.folder_index = number;
		}
		if (index == wanted)
			return entry;
	}
	return (struct line_file_entry){0};
}

static struct line_file_entry entry_of(struct reader table, uint64_t index)
{
	return read_table(&table, index);
}

static void read_files(struct reader folders, struct line_program *program)
{
	struct reader files = folders;
	read_table(&files, UINT64_MAX);
	program->home = entry_of(folders, 0).path;
	for (size_t i = 0; i < COUNT_OF(program->files); i++) {
		struct line_file_entry file = entry_of(files, i);
		program->files[i].name = file.path;
		if (file.folder_index)
			program->files[i].folder = entry_of(folders, file.folder_index).path;
	}
}

bool line_program_next(struct line_sections *sections, struct line_program *program)
{
	if (!sections->lines.length)
		return false;
	struct reader reader = {sections->lines, sections->is_big_endian, 4, sections->strings};
	uint64_t length = read_fixed(&reader, 4);
	if (length == UINT32_MAX)
		length = read_fixed(&reader, reader.offset_size = 8);
	struct slice unit = read_bytes(&reader, length);
	sections->lines = reader.rest;
	reader.rest = unit;

	*program = (struct line_program){.is_big_endian = sections->is_big_endian};
	uint64_t version = read_fixed(&reader, 2);
	read_bytes(&reader, version >= 5 ? 2 : 0); /* the sizes of addresses and segments */
	struct slice header = read_bytes(&reader, read_fixed(&reader, reader.offset_size)), code = reader.rest;
	reader.rest = header;
	program->instruction_length = (uint8_t)read_fixed(&reader, 1);
	read_bytes(&reader, version >= 4 ? 3 : 2); /* operations in an instruction, is_stmt, line_base */
	program->line_range = (uint8_t)read_fixed(&reader, 1);
	uint64_t opcode_base = read_fixed(&reader, 1);
	if (version < 2 || version > 5 || !program->line_range || !opcode_base)
		return true;
	program->operand_counts = read_bytes(&reader, opcode_base - 1);
	program->code = code;
	if (version == 5)
		read_files(reader, program);
	return true;
}

struct machine {
	uint64_t address;
	bool has_named_file, has_ended;
};

/* Returns whether the instruction adds a row. */
static bool execute(const struct line_program *program, struct reader *reader, struct machine *machine)
{
	uint64_t opcode = read_fixed(reader, 1), base = program->operand_counts.length + 1;
	if (opcode >= base || opcode == DW_LNS_const_add_pc) {
		uint64_t special = (opcode >= base ? opcode : UINT8_MAX) - base;
		machine->address += special / program->line_range * program->instruction_length;
	} else if (opcode == EXTENDED_OPCODE) {
		struct reader operands = {read_bytes(reader, read_leb128(reader)), reader->is_big_endian};
		uint64_t extended = read_fixed(&operands, 1);
		if (extended == DW_LNE_set_address)
			machine->address = read_fixed(&operands, operands.rest.length);
		machine->has_ended = extended == DW_LNE_end_sequence;
	} else if (opcode == DW_LNS_advance_pc) {
		machine->address += read_leb128(reader) * program->instruction_length;
	} else if (opcode == DW_LNS_fixed_advance_pc) {
		machine->address += read_fixed(reader, 2);
	} else {
		machine->has_named_file |= opcode == DW_LNS_set_file;
		for (uint8_t left = (uint8_t)program->operand_counts.data[opcode - 1]; left; left--)
			read_leb128(reader);
	}
	return opcode >= base || opcode == DW_LNS_copy || machine->has_ended;
}

bool line_program_run(struct line_program *program, struct line_sequence *sequence)
{
	struct reader reader = {program->code, program->is_big_endian};
	struct machine machine = {0};
	bool has_rows = false, is_in_first_file = true;
	*sequence = (struct line_sequence){0};
	while (!machine.has_ended && reader.rest.length) {
		if (!execute(program, &reader, &machine))
			continue;
		if (!has_rows)
			sequence->start = machine.address;
		has_rows = true;
		if (is_in_first_file)
			sequence->first_file_end = machine.address;
		is_in_first_file = !machine.has_named_file;
		sequence->end = MAX(sequence->end, machine.address);
	}
	program->code = reader.rest;
	return machine.has_ended;
}
