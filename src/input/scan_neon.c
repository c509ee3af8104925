/* The search for words, with the NEON instructions of 64-bit Arm. */
#include "scan_engines.h"

#if defined(__AARCH64EL__)
#include <arm_neon.h>
#include <sys/auxv.h>

#define WIDTH ((ptrdiff_t)16)

static bool is_supported(void)
{
	return getauxval(AT_HWCAP) & HWCAP_ASIMD;
}

static inline uint8x16_t load(const char *at)
{
	return vld1q_u8((const uint8_t *)at);
}

static inline uint8x16_t look_up_low(uint8x16_t table, const char *at)
{
	return vqtbl1q_u8(table, load(at) & vdupq_n_u8(15));
}

/* The same test as in scan_avx2.c. */
static const char *find(const struct scanner *scanner, const char *at, const char *end)
{
	const uint8x16x4_t low = vld1q_u8_x4((const uint8_t *)scanner->by_low_nibble);
	const uint8x16_t first_high = vld1q_u8(scanner->by_high_nibble[0]);
	for (; end - at >= WIDTH + SCAN_WORD_LENGTH - 1; at += WIDTH) {
		uint8x16_t buckets = vqtbl1q_u8(first_high, vshrq_n_u8(load(at), 4)) & look_up_low(low.val[0], at) &
		                     look_up_low(low.val[1], at + 1) & look_up_low(low.val[2], at + 2) &
		                     look_up_low(low.val[3], at + 3);
		/* There is no movemask; narrowing gives a nibble for each byte. */
		uint8x8_t nibbles = vshrn_n_u16(vreinterpretq_u16_u8(vtstq_u8(buckets, buckets)), 4);
		uint64_t candidates = vget_lane_u64(vreinterpret_u64_u8(nibbles), 0) & UINT64_C(0x1111111111111111);
		const char *word = scanner_confirm(scanner, at, candidates, 4);
		if (word)
			return word;
	}
	return scan_portable.find(scanner, at, end);
}

static size_t count_lines(const char *at, const char *end)
{
	size_t sum = 0;
	while (end - at >= WIDTH) {
		uint8x16_t counts = vdupq_n_u8(0);
		for (int round = 0; round < 255 && end - at >= WIDTH; round++, at += WIDTH)
			counts -= vceqq_u8(load(at), vdupq_n_u8('\n'));
		sum += vaddlvq_u8(counts);
	}
	return sum + scan_portable.count_lines(at, end);
}

static void list(const struct scanner *scanner, const char *at, size_t length, const char *end,
                 struct scan_list *list)
{
	list->newline_count = list->word_count = 0;
	scan_list_rest(&scan_neon, scanner, at, 0, length, end, list);
}

const struct scan_engine scan_neon = {"neon", is_supported, find, count_lines, list};
#endif
