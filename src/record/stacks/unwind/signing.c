#include "signing.h"

/* DWARF's call frame instructions. Three of them use only the top two bits, and have an operand in the rest. */
enum {
	CFA_NOP = 0x00,
	CFA_NEGATE_RA_STATE_WITH_PC = 0x2c,
	CFA_NEGATE_RA_STATE = 0x2d,
	CFA_OFFSET = 0x80,
	CFA_TOP_BITS = 0xc0,
};

/* A digit is an operand of that many bytes, `n` is a LEB128 number, and `b` is a block after its length. */
static const char *const operands[CFA_OFFSET + 1] = {
    [0x02] = "1",  [0x03] = "2",  [0x04] = "4",  [0x05] = "nn",      [0x06] = "n",  [0x07] = "n",
    [0x08] = "n",  [0x09] = "nn", [0x0c] = "nn", [0x0d] = "n",       [0x0e] = "n",  [0x0f] = "b",
    [0x10] = "nb", [0x11] = "nn", [0x12] = "nn", [0x13] = "n",       [0x14] = "nn", [0x15] = "nn",
    [0x16] = "nb", [0x2e] = "n",  [0x2f] = "nn", [CFA_OFFSET] = "n",
};

/* The start of what libunwind leaves in `unwind_info`, which is the same in every release. */
struct instruction_ranges {
	struct {
		unw_word_t start, end;
	} common, own;
};

/* Reads a LEB128 number. It takes at least one byte, so that a damaged entry still comes to its end. */
static uint32_t take_number(struct memory *memory, uint64_t *at)
{
	uint32_t value = 0;
	uint8_t byte = 0x80;
	for (unsigned shift = 0; byte & 0x80 && memory_read(memory, (*at)++, &byte, 1); shift += 7)
		value |= shift < 32 ? (uint32_t)(byte & 0x7f) << shift : 0;
	return value;
}

static void find_in_range(struct memory *memory, uint64_t at, uint64_t end, struct addresses *rules)
{
	for (uint8_t code; at < end && memory_read(memory, at++, &code, 1);) {
		if (code == CFA_NEGATE_RA_STATE || code == CFA_NEGATE_RA_STATE_WITH_PC)
			VECTOR_PUSH(rules, at - 1);
		code = code & CFA_TOP_BITS ? code & CFA_TOP_BITS : code;
		for (const char *kind = code <= CFA_OFFSET ? operands[code] : NULL; kind && *kind; kind++) {
			uint32_t size = *kind < 'a' ? (uint32_t)(*kind - '0') : take_number(memory, &at);
			at += *kind == 'n' ? 0 : size;
		}
	}
}

void signing_find_rules(struct memory *memory, const unw_proc_info_t *entry, struct addresses *rules)
{
	const struct instruction_ranges *ranges = entry->unwind_info;
	if (!ranges)
		return;
	find_in_range(memory, ranges->common.start, ranges->common.end, rules);
	find_in_range(memory, ranges->own.start, ranges->own.end, rules);
}

void signing_hide_rules(const struct addresses *rules, uint64_t address, unw_word_t *word)
{
	VECTOR_EACH(rule, rules)
		if (*rule - address < sizeof(*word))
			((uint8_t *)word)[*rule - address] = CFA_NOP;
}
