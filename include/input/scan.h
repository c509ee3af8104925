/*
 * Finds any of a few four-byte words in a block,
 * and counts its lines, with the best vector instructions at hand.
 */
#pragma once
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define SCAN_WORD_LENGTH 4
#define SCAN_WORD_LIMIT 16

/** The most bytes that `list` takes. */
#define SCAN_LIST_LENGTH 4096

/** The offsets of the newlines and of the words in a piece of text. */
struct scan_list {
	size_t newline_count, word_count;
	uint16_t newlines[SCAN_LIST_LENGTH + 2]; /* an engine may write two beyond the last */
	uint16_t words[SCAN_LIST_LENGTH];
};

struct scanner;

/** No engine reads outside [at, end). */
struct scan_engine {
	const char *name;
	bool (*is_supported)(void);
	/** The start of the first word, or `end`. */
	const char *(*find)(const struct scanner *scanner, const char *at, const char *end);
	size_t (*count_lines)(const char *at, const char *end);
	/** Lists the first `length` bytes in one pass. A word may run beyond them. */
	void (*list)(const struct scanner *scanner, const char *at, size_t length, const char *end,
	             struct scan_list *list);
};

/*
 * Word N belongs to bucket N % 8. A table gives, for a byte or a part of one at some place in a word, the
 * buckets that allow it there; where one bucket passes every table, the word is compared.
 */
struct scanner {
	uint8_t by_low_nibble[SCAN_WORD_LENGTH][16];
	uint8_t by_high_nibble[SCAN_WORD_LENGTH][16];
	uint32_t by_byte[256]; /* a byte of buckets for each place */
	uint32_t words[SCAN_WORD_LIMIT];
	size_t word_count;
};

/** The words are ASCII. */
void scanner_init(struct scanner *scanner, const char *const *words, size_t count);

/** Those that were compiled in, fastest first, then NULL. The last is portable. */
extern const struct scan_engine *const scan_engines[];
/** The fastest that this processor has. */
const struct scan_engine *scan_best_engine(void);
