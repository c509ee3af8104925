#include "line_table.h"

#include "base/buffer.h"
#include "base/vector.h"

/* Few functions are longer, so most addresses of a large program need no search. */
#define MAX_DISCARDED_CODE_BYTES (1 << 20)

struct unit {
	struct line_program program;            /* the part that has not been run yet */
	VECTOR(struct line_sequence) sequences; /* the sequences that start in file 1 */
	struct buffer path;                     /* of file 1, once it is needed */
};

struct units VECTOR_OF(struct unit);

void line_table_deinit(struct line_table *table)
{
	for (struct units *units = map_first(&table->units); units; units = map_next(units)) {
		VECTOR_EACH(unit, units) {
			VECTOR_FREE(&unit->sequences);
			buffer_deinit(&unit->path);
		}
		VECTOR_FREE(units);
	}
	map_deinit(&table->units);
}

/*
 * Looks for the instruction that sets an address of 8 or 4 bytes to 0,
 * which is faster than running them all.
 */
static bool may_have_discarded_code(struct slice code)
{
	struct slice wide = SLICE("\x09\x02\0\0\0\0\0\0\0\0"), narrow = SLICE("\x05\x02\0\0\0\0");
	return code.length && (memmem(code.data, code.length, wide.data, wide.length) ||
	                       memmem(code.data, code.length, narrow.data, narrow.length));
}

static uint64_t find_discarded_end(struct line_sections sections)
{
	uint64_t end = 0;
	for (struct line_program program; line_program_next(&sections, &program);)
		if (may_have_discarded_code(program.code))
			for (struct line_sequence sequence; line_program_run(&program, &sequence);)
				end = sequence.start ? end : MAX(end, sequence.end);
	return end;
}

bool line_table_is_ambiguous(struct line_table *table, uint64_t address)
{
	if (address >= MAX_DISCARDED_CODE_BYTES)
		return false;
	if (!table->has_discarded_end)
		table->discarded_end = find_discarded_end(table->sections);
	table->has_discarded_end = true;
	return address < table->discarded_end;
}

static void find_units(struct line_table *table)
{
	struct line_sections sections = table->sections;
	for (struct line_program program; line_program_next(&sections, &program);) {
		const struct line_file *files = program.files;
		struct slice compiled = slice_basename(files[0].name);
		if (!files[1].name.length || slice_equals(compiled, slice_basename(files[1].name)))
			continue;
		struct units *units = map_obtain(&table->units, compiled, sizeof(*units));
		VECTOR_PUSH(units, (struct unit){program});
	}
	table->has_units = true;
}

static bool is_in_first_file(struct unit *unit, uint64_t address)
{
	for (struct line_sequence sequence; line_program_run(&unit->program, &sequence);)
		if (sequence.start && sequence.start < sequence.first_file_end)
			VECTOR_PUSH(&unit->sequences, sequence);
	VECTOR_EACH(sequence, &unit->sequences)
		if (address >= sequence->start && address < sequence->first_file_end)
			return true;
	return false;
}

static struct slice path_of_first_file(struct unit *unit)
{
	if (unit->path.length)
		return buffer_slice(&unit->path);
	const struct line_program *program = &unit->program;
	const struct slice parts[] = {program->home, program->files[1].folder, program->files[1].name};
	for (size_t i = 0; i < COUNT_OF(parts); i++) {
		if (slice_starts_with(parts[i], "/"))
			unit->path.length = 0;
		else if (unit->path.length && parts[i].length)
			buffer_add_char(&unit->path, '/');
		buffer_add(&unit->path, parts[i]);
	}
	return buffer_slice(&unit->path);
}

struct slice line_table_correct_file(struct line_table *table, uint64_t address, struct slice reported)
{
	if (!table->has_units)
		find_units(table);
	struct units *units = map_find(&table->units, slice_basename(reported));
	for (size_t i = 0; units && i < units->count; i++)
		if (is_in_first_file(&units->items[i], address))
			return path_of_first_file(&units->items[i]);
	return reported;
}
