/* The search for words, with the AVX-512 instructions that look a byte up in a table of 64. */
#include "scan_engines.h"

#if defined(__x86_64__)
#include <immintrin.h>

#define AVX512 __attribute__((target("avx512bw,avx512vbmi,popcnt")))
#define WIDTH ((ptrdiff_t)64)

static bool is_supported(void)
{
	return __builtin_cpu_supports("avx512bw") && __builtin_cpu_supports("avx512vbmi");
}

AVX512 static inline __m512i look_up(__m512i table, const char *at)
{
	return _mm512_permutexvar_epi8(_mm512_loadu_si512(at), table);
}

AVX512 static const char *find(const struct scanner *scanner, const char *at, const char *end)
{
	__m512i tables[SCAN_WORD_LENGTH];
	for (size_t place = 0; place < SCAN_WORD_LENGTH; place++)
		tables[place] = _mm512_loadu_si512(scanner->by_low_six_bits[place]);
	for (; end - at >= WIDTH + SCAN_WORD_LENGTH - 1; at += WIDTH) {
		scan_prefetch(at);
		uint64_t candidates = _mm512_test_epi8_mask(look_up(tables[0], at) & look_up(tables[1], at + 1),
		                                            look_up(tables[2], at + 2) & look_up(tables[3], at + 3));
		const char *word = scanner_confirm(scanner, at, candidates, 1);
		if (word)
			return word;
	}
	return scan_portable.find(scanner, at, end);
}

AVX512 static size_t count_lines(const char *at, const char *end)
{
	size_t count = 0;
	for (; end - at >= WIDTH; at += WIDTH)
		count += (size_t)__builtin_popcountll(
		    _mm512_cmpeq_epi8_mask(_mm512_loadu_si512(at), _mm512_set1_epi8('\n')));
	return count + scan_portable.count_lines(at, end);
}

const struct scan_engine scan_avx512 = {"avx512", is_supported, find, count_lines, scan_avx2_list_newlines};
#endif
