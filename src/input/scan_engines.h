/* What the engines of scan.h share. */
#pragma once
#include <string.h>

#include "input/scan.h"

extern const struct scan_engine scan_portable, scan_avx2, scan_neon;

/** Adds to `list` what lies from offset `done` on, with the engine's `find`. */
void scan_list_rest(const struct scan_engine *engine, const struct scanner *scanner, const char *at,
                    size_t done, size_t length, const char *end, struct scan_list *list);

/** A mapped block comes from memory, and the hardware prefetcher stops at the end of each page. */
static inline void scan_prefetch(const char *at)
{
	// NOLINTNEXTLINE(performance-no-int-to-ptr): the address may lie past the text, which a prefetch allows
	__builtin_prefetch((const void *)((uintptr_t)at + 4096));
}

static inline bool scanner_has_word_at(const struct scanner *scanner, const char *at)
{
	uint32_t word;
	memcpy(&word, at, sizeof(word));
	for (size_t i = 0; i < scanner->word_count; i++)
		if (scanner->words[i] == word)
			return true;
	return false;
}

/** The first real match among `candidates`, which has one bit set in every `bits_per_byte` for each; or NULL.
 */
static inline const char *scanner_confirm(const struct scanner *scanner, const char *at, uint64_t candidates,
                                          int bits_per_byte)
{
	for (; candidates; candidates &= candidates - 1) {
		const char *candidate = at + __builtin_ctzll(candidates) / bits_per_byte;
		if (scanner_has_word_at(scanner, candidate))
			return candidate;
	}
	return NULL;
}
