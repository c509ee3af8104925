/* Eight bytes at a time, for the few loops that every event line goes through. */
#pragma once
#include <endian.h>
#include <stdint.h>
#include <string.h>

#define WORD_SIZE 8
#define EACH_BYTE(value) (UINT64_C(0x0101010101010101) * (uint8_t)(value))

/** The first byte is the lowest, on any machine. */
static inline uint64_t word_load(const char *at)
{
	uint64_t word;
	memcpy(&word, at, sizeof(word));
	return le64toh(word);
}

/* These set the top bit of the first byte that qualifies, and of none before it. Later bytes may be wrong. */

static inline uint64_t word_mark_below(uint64_t word, char limit)
{
	return (word - EACH_BYTE(limit)) & ~word & EACH_BYTE(0x80);
}

static inline uint64_t word_mark_byte(uint64_t word, char byte)
{
	return word_mark_below(word ^ EACH_BYTE(byte), 1);
}

static inline uint64_t word_mark_non_digit(uint64_t word)
{
	word ^= EACH_BYTE('0');
	return ((word + EACH_BYTE(0x80 - 10)) | word) & EACH_BYTE(0x80);
}

/** How many bytes come before the first mark; all of them if there is none. */
static inline unsigned word_unmarked_count(uint64_t marks)
{
	return marks ? (unsigned)__builtin_ctzll(marks) / 8 : WORD_SIZE;
}

/** The value of the word's first `count` bytes, which are 1 to 8 decimal digits. */
static inline uint64_t word_decimal(uint64_t word, unsigned count)
{
	/*
	 * Shifting in leading zeroes makes it eight digits.
	 * Neighbours are then joined into twos, fours and the eight.
	 */
	word = (word & EACH_BYTE(0x0f)) << 8 * (WORD_SIZE - count);
	word = (word * 10 + (word >> 8)) & UINT64_C(0x00ff00ff00ff00ff);
	word = (word * 100 + (word >> 16)) & UINT64_C(0x0000ffff0000ffff);
	return (word * 10000 + (word >> 32)) & UINT32_MAX;
}
