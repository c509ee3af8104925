/*
 * Compares a scan engine with the plainest possible search.
 * It needs no library, so it also runs cross-compiled.
 */
#pragma once
#include <stdlib.h>
#include <string.h>

#include "base/compiler.h"
#include "input/scan.h"
#include "random.h"

#define AGREEMENT_WORD_COUNT 9

static const char *const agreement_words[AGREEMENT_WORD_COUNT] = {"xecv", "lone", "fork", "exit", "wait",
                                                                  "+++ ", "--- ", "Proc", "cmas"};

static const char *plain_find(const char *at, const char *end)
{
	for (; end - at >= SCAN_WORD_LENGTH; at++)
		for (size_t i = 0; i < AGREEMENT_WORD_COUNT; i++)
			if (memcmp(at, agreement_words[i], SCAN_WORD_LENGTH) == 0)
				return at;
	return end;
}

/* Whole words, near misses that share their nibbles, newlines and any other byte. */
static void fill_with_near_misses(char *text, size_t length, size_t newline_odds, uint64_t *seed)
{
	for (size_t at = 0; at < length;) {
		const char *word = agreement_words[random_below(seed, AGREEMENT_WORD_COUNT)];
		if (random_below(seed, newline_odds) == 0) {
			text[at++] = '\n';
		} else if (random_below(seed, 8)) {
			text[at++] = (char)random_below(seed, 256);
		} else {
			for (size_t i = 0; i < SCAN_WORD_LENGTH && at < length; i++)
				text[at++] =
				    (char)(random_below(seed, 3) ? word[i] : word[i] ^ (char)(random_below(seed, 16) << 4));
		}
	}
}

/* Lists the first `length` bytes of a text that ends at `end`. */
static size_t count_list_errors(const struct scan_engine *engine, const struct scanner *scanner,
                                const char *text, size_t length, const char *end)
{
	struct scan_list list;
	engine->list(scanner, text, length, end, &list);
	size_t errors = 0, newlines = 0, words = 0;
	for (size_t i = 0; i < length; i++) {
		if (text[i] == '\n')
			errors += newlines >= list.newline_count || list.newlines[newlines++] != i;
		if (plain_find(text + i, MIN(end, text + i + SCAN_WORD_LENGTH)) == text + i)
			errors += words >= list.word_count || list.words[words++] != i;
	}
	return errors + (newlines != list.newline_count) + (words != list.word_count);
}

static size_t count_disagreements(const struct scan_engine *engine)
{
	struct scanner scanner;
	scanner_init(&scanner, agreement_words, AGREEMENT_WORD_COUNT);
	uint64_t seed = 1;
	size_t disagreements = 0;
	for (int round = 0; round < 3000; round++) {
		/* Some are long enough, and dense enough in newlines, to overflow a byte counter. */
		size_t length = 1 + random_below(&seed, round % 100 ? 300 : 40000), lines = 0;
		char *text = malloc(length), *end = text + length;
		fill_with_near_misses(text, length, round % 200 ? 20 : 1, &seed);
		for (const char *at = text; at < end; at = plain_find(at, end) + 1) {
			disagreements += engine->find(&scanner, at, end) != plain_find(at, end);
			if (plain_find(at, end) == end)
				break;
		}
		for (size_t i = 0; i < length; i++)
			lines += text[i] == '\n';
		disagreements += engine->count_lines(text, end) != lines;
		size_t listed = MIN(length - random_below(&seed, MIN(length, 6)), SCAN_LIST_LENGTH);
		disagreements += count_list_errors(engine, &scanner, text, listed, end);
		free(text);
	}
	return disagreements;
}
