#include "scan_engines.h"

void scanner_init(struct scanner *scanner, const char *const *words, size_t count)
{
	*scanner = (struct scanner){.word_count = count};
	for (size_t i = 0; i < count; i++) {
		memcpy(&scanner->words[i], words[i], SCAN_WORD_LENGTH);
		unsigned bucket = 1U << i % 8;
		for (unsigned place = 0; place < SCAN_WORD_LENGTH; place++) {
			unsigned char byte = (unsigned char)words[i][place];
			scanner->by_low_nibble[place][byte & 15] |= bucket;
			scanner->by_high_nibble[place][byte >> 4] |= bucket;
			scanner->by_byte[byte] |= bucket << 8 * place;
		}
	}
}

static bool always(void)
{
	return true;
}

/* Shift-and: byte N of the state holds the buckets that have matched the last N + 1 bytes. */
static const char *portable_find(const struct scanner *scanner, const char *at, const char *end)
{
	for (uint32_t state = 0; at < end; at++) {
		state = (state << 8 | 0xff) & scanner->by_byte[(unsigned char)*at];
		if (state >> 24 && scanner_has_word_at(scanner, at - (SCAN_WORD_LENGTH - 1)))
			return at - (SCAN_WORD_LENGTH - 1);
	}
	return end;
}

static size_t portable_count_lines(const char *at, const char *end)
{
	size_t count = 0;
	for (; at < end && (at = memchr(at, '\n', (size_t)(end - at))); at++)
		count++;
	return count;
}

void scan_list_rest(const struct scan_engine *engine, const struct scanner *scanner, const char *at,
                    size_t done, size_t length, const char *end, struct scan_list *list)
{
	const char *limit = at + length;
	for (const char *found = at + done; found < limit && (found = memchr(found, '\n', (size_t)(limit - found)));
	     found++)
		list->newlines[list->newline_count++] = (uint16_t)(found - at);
	const char *word_limit = end - limit < SCAN_WORD_LENGTH ? end : limit + SCAN_WORD_LENGTH - 1;
	for (const char *found = at + done; (found = engine->find(scanner, found, word_limit)) < limit; found++)
		list->words[list->word_count++] = (uint16_t)(found - at);
}

static void portable_list(const struct scanner *scanner, const char *at, size_t length, const char *end,
                          struct scan_list *list)
{
	list->newline_count = list->word_count = 0;
	scan_list_rest(&scan_portable, scanner, at, 0, length, end, list);
}

const struct scan_engine scan_portable = {"portable", always, portable_find, portable_count_lines,
                                          portable_list};

const struct scan_engine *const scan_engines[] = {
#if defined(__x86_64__)
    &scan_avx2,
#elif defined(__AARCH64EL__)
    &scan_neon,
#endif
    &scan_portable,
    NULL,
};

const struct scan_engine *scan_best_engine(void)
{
	for (const struct scan_engine *const *engine = scan_engines; *engine; engine++)
		if ((*engine)->is_supported())
			return *engine;
	return &scan_portable;
}
