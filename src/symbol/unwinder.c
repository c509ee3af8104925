#include "unwinder.h"

#include "code.h"

/* Converts the frame's number to an address in the file. Returns false if no code is there. */
static bool convert(enum unwinder unwinder, const struct frame *frame, const struct elf_file *file,
                    uint64_t *address)
{
	if (unwinder != UNWINDER_LIBDW)
		return elf_file_address_of(file, frame->address, address);
	const struct elf_facts *facts = elf_file_facts(file);
	*address = frame->address + (facts->is_relocated ? facts->first_address : 0);
	struct slice before, after;
	return elf_file_code_at(file, *address, &before, &after);
}

struct frame_reading unwinder_read(enum unwinder unwinder, const struct frame *frame,
                                   const struct elf_file *file, bool is_exact)
{
	uint64_t address;
	if (!convert(unwinder, frame, file, &address))
		return (struct frame_reading){FIT_NONE};
	if (code_is_signal_return(file, address))
		return (struct frame_reading){FIT_SIGNAL_RETURN, address};
	if (is_exact)
		return (struct frame_reading){FIT_EXACT, address};
	uint64_t return_address = address + (unwinder == UNWINDER_LIBDW);
	if (!code_is_supported(file) || code_follows_call(file, return_address))
		return (struct frame_reading){FIT_CALL, return_address - 1};
	/* Under -qq one stack may follow another with nothing between them. */
	return (struct frame_reading){code_follows_system_call(file, address) ? FIT_EXACT : FIT_NONE, address};
}

static int vote_by_spelling(const struct frame *frame)
{
	if (slice_find(frame->text, "(+0x0) [") || slice_is(frame->object, "[vdso]") ||
	    slice_starts_with(frame->text, "unexpected_backtracing_error") ||
	    slice_starts_with(frame->object, "[jit-"))
		return 1;
	bool has_source_line = frame->kind == FRAME_OBJECT && !slice_ends_with(frame->text, "]");
	if (has_source_line || slice_find(frame->symbol, "@@") || slice_starts_with(frame->object, "[vdso: ") ||
	    slice_is(frame->text, "no matching address range"))
		return -1;
	return 0;
}

static bool fits(enum unwinder unwinder, const struct frame *frame, const struct elf_file *file,
                 bool is_innermost)
{
	struct frame_reading reading = unwinder_read(unwinder, frame, file, is_innermost);
	if (reading.fit == FIT_NONE)
		return false;
	if (code_is_supported(file))
		return reading.fit != FIT_EXACT || code_follows_system_call(file, reading.address);
	/* Elsewhere instructions start at even addresses, so the last byte of a call lies at an odd one. */
	return reading.fit != FIT_CALL || reading.address % 2 == 1;
}

int unwinder_vote(const struct frame *frame, const struct object *object, bool is_innermost)
{
	int vote = vote_by_spelling(frame);
	if (object && object->file)
		vote += fits(UNWINDER_LIBUNWIND, frame, object->file, is_innermost) -
		        fits(UNWINDER_LIBDW, frame, object->file, is_innermost);
	return vote;
}

bool unwinder_symbol_has_moved(enum unwinder unwinder, const struct frame *frame, struct object *object)
{
	struct slice name = symbol_without_version(frame->symbol);
	uint64_t address;
	/* Some other machines have symbols that point at a descriptor, not at the code. */
	if (!name.length || !code_is_supported(object->file) || !convert(unwinder, frame, object->file, &address))
		return false;
	const struct symbol_table *symbols = object_symbols(object);
	/* In a small file from lld, libunwind takes the offset for the address when it looks for a name. */
	if (symbol_table_starts(symbols, address - frame->symbol_offset, name) ||
	    symbol_table_starts(symbols, frame->address - frame->symbol_offset, name))
		return false;
	/* A name that is simply absent may have been stripped since. */
	if (symbol_is_demangled(name))
		return elf_file_facts(object->file)->has_all_symbols;
	return symbol_table_has(symbols, name);
}
