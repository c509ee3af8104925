/* The search for words, with the AVX2 instructions of x86-64. */
#include "scan_engines.h"

#if defined(__x86_64__)
#include <immintrin.h>

#include "base/compiler.h"

#define AVX2 __attribute__((target("avx2,bmi,popcnt")))
#define WIDTH ((ptrdiff_t)32)

static bool is_supported(void)
{
	return __builtin_cpu_supports("avx2") && __builtin_cpu_supports("bmi");
}

AVX2 static inline __m256i load(const char *at)
{
	return _mm256_loadu_si256((const __m256i *)at);
}

AVX2 static inline __m256i load_table(const uint8_t *table)
{
	return _mm256_broadcastsi128_si256(_mm_loadu_si128((const __m128i *)table));
}

struct scan_tables {
	__m256i low[SCAN_WORD_LENGTH], first_high;
};

AVX2 static inline struct scan_tables load_tables(const struct scanner *scanner)
{
	return (struct scan_tables){
	    {load_table(scanner->by_low_nibble[0]), load_table(scanner->by_low_nibble[1]),
	     load_table(scanner->by_low_nibble[2]), load_table(scanner->by_low_nibble[3])},
	    load_table(scanner->by_high_nibble[0]),
	};
}

/*
 * A shuffle looks up the low nibble by itself, and gives 0 for a byte that is not ASCII. Four low nibbles are
 * selective enough, once the first byte's high nibble has ruled out the digits that fill a log.
 */
AVX2 static inline __m256i buckets_at(const struct scan_tables *tables, const char *at)
{
	__m256i first = load(at);
	__m256i high = _mm256_srli_epi16(first, 4) & _mm256_set1_epi8(15);
	return _mm256_shuffle_epi8(tables->first_high, high) & _mm256_shuffle_epi8(tables->low[0], first) &
	       _mm256_shuffle_epi8(tables->low[1], load(at + 1)) &
	       _mm256_shuffle_epi8(tables->low[2], load(at + 2)) &
	       _mm256_shuffle_epi8(tables->low[3], load(at + 3));
}

AVX2 static inline uint64_t nonzero_bytes(__m256i bytes)
{
	return ~(uint32_t)_mm256_movemask_epi8(_mm256_cmpeq_epi8(bytes, _mm256_setzero_si256()));
}

AVX2 static const char *find(const struct scanner *scanner, const char *at, const char *end)
{
	const struct scan_tables tables = load_tables(scanner);
	for (; end - at >= 2 * WIDTH + SCAN_WORD_LENGTH - 1; at += 2 * WIDTH) {
		scan_prefetch(at);
		__m256i front = buckets_at(&tables, at), back = buckets_at(&tables, at + WIDTH);
		if (__builtin_expect(!nonzero_bytes(front | back), 1))
			continue;
		const char *word = scanner_confirm(scanner, at, nonzero_bytes(front) | nonzero_bytes(back) << WIDTH, 1);
		if (word)
			return word;
	}
	return scan_portable.find(scanner, at, end);
}

AVX2 static size_t count_lines(const char *at, const char *end)
{
	const __m256i newline = _mm256_set1_epi8('\n'), zero = _mm256_setzero_si256();
	__m256i sums = zero;
	while (end - at >= 2 * WIDTH) {
		/* Each byte counts the newlines in its column, and is emptied before it can overflow. */
		__m256i counts = zero;
		for (int round = 0; round < 127 && end - at >= 2 * WIDTH; round++, at += 2 * WIDTH)
			counts = _mm256_sub_epi8(counts, _mm256_add_epi8(_mm256_cmpeq_epi8(load(at), newline),
			                                                 _mm256_cmpeq_epi8(load(at + WIDTH), newline)));
		sums += _mm256_sad_epu8(counts, zero);
	}
	return (size_t)(sums[0] + sums[1] + sums[2] + sums[3]) + scan_portable.count_lines(at, end);
}

AVX2 static inline uint64_t newlines_at(const char *at)
{
	return (uint32_t)_mm256_movemask_epi8(_mm256_cmpeq_epi8(load(at), _mm256_set1_epi8('\n')));
}

/* Stores `base` plus the position of each bit, and returns the end of them. */
AVX2 static inline uint16_t *list_bits(uint16_t *out, size_t base, uint64_t bits)
{
	uint16_t *end = out + __builtin_popcountll(bits);
	/* Two are stored whether or not they exist, since a branch on their number could not be predicted. */
	*out++ = (uint16_t)(base + _tzcnt_u64(bits));
	bits = _blsr_u64(bits);
	do {
		*out++ = (uint16_t)(base + _tzcnt_u64(bits));
	} while (__builtin_expect((bits = _blsr_u64(bits)) != 0, 0));
	return end;
}

AVX2 static void list(const struct scanner *scanner, const char *at, size_t length, const char *end,
                      struct scan_list *list)
{
	const struct scan_tables tables = load_tables(scanner);
	uint16_t *out = list->newlines;
	/* A step reads the rest of a word that starts in its last byte. */
	ptrdiff_t done = 0, last = MIN((ptrdiff_t)length, end - at - (SCAN_WORD_LENGTH - 1)) - 2 * WIDTH;
	list->word_count = 0;
	for (; done <= last; done += 2 * WIDTH) {
		const char *step = at + done;
		scan_prefetch(step);
		out = list_bits(out, (size_t)done, newlines_at(step) | newlines_at(step + WIDTH) << WIDTH);
		__m256i front = buckets_at(&tables, step), back = buckets_at(&tables, step + WIDTH);
		if (__builtin_expect(!nonzero_bytes(front | back), 1))
			continue;
		for (uint64_t bits = nonzero_bytes(front) | nonzero_bytes(back) << WIDTH; bits;
		     bits = _blsr_u64(bits)) {
			const char *candidate = step + _tzcnt_u64(bits);
			if (scanner_has_word_at(scanner, candidate))
				list->words[list->word_count++] = (uint16_t)(candidate - at);
		}
	}
	list->newline_count = (size_t)(out - list->newlines);
	if ((size_t)done < length)
		scan_list_rest(&scan_portable, scanner, at, (size_t)done, length, end, list);
}

const struct scan_engine scan_avx2 = {"avx2", is_supported, find, count_lines, list};
#endif
