/* A quick hash of some bytes, for tables in memory. It may differ between machines and releases. */
#pragma once
#include "base/slice.h"
#include "base/word.h"

static inline uint64_t hash_add_word(uint64_t hash, uint64_t word)
{
	hash = (hash ^ word) * UINT64_C(0x9e3779b97f4a7c15);
	return hash ^ hash >> 32;
}

/** Continues from `hash`, which starts as 0. It takes a word at a time, as a key may be a whole stack. */
static inline uint64_t hash_add(uint64_t hash, struct slice bytes)
{
	uint64_t tail = 0;
	size_t done = 0;
	hash += bytes.length;
	/* The second word of each pair is multiplied beside the first, and not after it. */
	for (; done + 2 * WORD_SIZE <= bytes.length; done += 2 * WORD_SIZE)
		hash = hash_add_word(hash, word_load(bytes.data + done)) +
		       hash_add_word(done, word_load(bytes.data + done + WORD_SIZE));
	for (; done + WORD_SIZE <= bytes.length; done += WORD_SIZE)
		hash = hash_add_word(hash, word_load(bytes.data + done));
	for (; done < bytes.length; done++)
		tail = tail << 8 | (unsigned char)bytes.data[done];
	return hash_add_word(hash_add_word(hash, tail), 0);
}
