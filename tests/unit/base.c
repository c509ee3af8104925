#include "../support/random.h"
#include "../support/unit.h"
#include "base/cursor.h"
#include "base/duration.h"
#include "base/heap.h"
#include "base/idmap.h"
#include "base/signals.h"
#include "base/utf8.h"

static void durations_parse_exactly(void **state)
{
	(void)state;
	static const struct {
		const char *text;
		int64_t ns;
	} cases[] = {{"250ms", 250000000}, {"1.5s", 1500000000},   {"2min", 120000000000},
	             {"3", 3000000000},    {".1", 100000000},      {"0.000000001", 1},
	             {"1.5 MS", 1500000},  {"0.1h", 360000000000}, {"7us", 7000}};
	for (size_t i = 0; i < COUNT_OF(cases); i++) {
		int64_t ns = -1;
		assert_true(duration_parse(slice_from_string(cases[i].text), &ns));
		assert_int_equal(ns, cases[i].ns);
	}
}

static void doubtful_durations_are_refused(void **state)
{
	(void)state;
	static const char *const cases[] = {"",    "ms",        ".",   "-1",          "1,5s",
	                                    "1e3", "5 parsecs", "1s2", "9999999999h", "99999999999999999999"};
	int64_t ns;
	for (size_t i = 0; i < COUNT_OF(cases); i++)
		assert_false(duration_parse(slice_from_string(cases[i]), &ns));
}

static void durations_round_into_the_next_unit(void **state)
{
	(void)state;
	assert_string_equal(duration_format(999499).text, "999us");
	assert_string_equal(duration_format(999500).text, "1.0ms");
	assert_string_equal(duration_format(99950000).text, "100ms");
	assert_string_equal(duration_format(999500000).text, "1.00s");
	assert_string_equal(duration_format(59996000000).text, "1m00s");
	assert_string_equal(duration_format(3599600000000).text, "1h00m");
	assert_string_equal(duration_format(-1500000).text, "-1.5ms");
	assert_string_equal(duration_format(UNKNOWN).text, "?");
	assert_string_equal(duration_format_seconds(186069000, 3).text, "0.186");
	assert_string_equal(duration_format_seconds(1999500000, 3).text, "2.000");
}

static void a_number_too_long_consumes_nothing(void **state)
{
	(void)state;
	struct cursor cur = cursor_from_slice(SLICE("12345678901234567890"));
	int64_t decimal;
	uint64_t hex;
	assert_false(cursor_decimal(&cur, &decimal));
	assert_false(cursor_hex(&cur, &hex));
	assert_int_equal(cursor_rest(&cur).length, 20);
}

static void numbers_of_every_length_stop_at_any_other_byte(void **state)
{
	(void)state;
	for (int digits = 0; digits <= 18; digits++) {
		for (int byte = 0; byte <= UINT8_MAX; byte++) {
			char text[] = "907856341290785634999999999";
			text[digits] = is_digit((char)byte) ? ' ' : (char)byte;
			struct cursor cur = cursor_from_slice((struct slice){text, sizeof(text) - 1});
			int64_t value = 0;
			assert_int_equal(cursor_decimal(&cur, &value), digits > 0);
			assert_ptr_equal(cur.at, text + digits);
			text[digits] = '\0';
			assert_int_equal(value, strtoll(text, NULL, 10));
		}
	}
}

static void ill_formed_utf8_is_replaced_run_by_run(void **state)
{
	(void)state;
	AUTO_BUFFER struct buffer out = {0};
	utf8_repair(&out, SLICE("\xc3\xa9|\xe2\x82|\xc0\x80|\xed\xa0\x80|\xf0\x9f\x98\x80|\xf4\x90"));
#define BAD "\xef\xbf\xbd"
	assert_string_equal(buffer_string(&out),
	                    "\xc3\xa9|" BAD "|" BAD BAD "|" BAD BAD BAD "|\xf0\x9f\x98\x80|" BAD BAD);
}

static void formatted_text_of_any_length_is_appended_whole(void **state)
{
	(void)state;
	for (int width = 250; width < 260; width++) {
		AUTO_BUFFER struct buffer out = {0};
		buffer_addf(&out, "%*d", width, 7);
		assert_int_equal(out.length, width);
		assert_int_equal(out.data[width - 1], '7');
	}
}

static void signals_go_by_linux_numbers(void **state)
{
	(void)state;
	assert_int_equal(signal_from_name(SLICE("SIGTERM")), 15);
	assert_int_equal(signal_from_name(SLICE("SIGTERMS")), 0);
	assert_string_equal(signal_name(35), "SIGRT_3");
	assert_null(signal_name(0));
}

static void idmap_behaves_like_an_array(void **state)
{
	(void)state;
	static char values[500];
	void *expected[COUNT_OF(values)] = {0};
	struct idmap map = {0};
	uint64_t seed = 2;
	for (int step = 0; step < 50000; step++) {
		size_t key = random_below(&seed, COUNT_OF(values));
		void *value = random_below(&seed, 2) ? &values[random_below(&seed, COUNT_OF(values))] : NULL;
		assert_ptr_equal(idmap_get(&map, (int64_t)key), expected[key]);
		assert_ptr_equal(value ? idmap_put(&map, (int64_t)key, value) : idmap_remove(&map, (int64_t)key),
		                 expected[key]);
		expected[key] = value;
	}
	idmap_deinit(&map, NULL);
}

static int compare_addresses(const void *left, const void *right)
{
	return COMPARE((const char *)left, (const char *)right);
}

static void heap_gives_the_least_first(void **state)
{
	(void)state;
	static char values[100];
	struct heap heap = {compare_addresses};
	uint64_t seed = 3;
	for (int i = 0; i < 1000; i++)
		heap_push(&heap, &values[random_below(&seed, COUNT_OF(values))]);
	for (const char *previous = values; heap_top(&heap);) {
		const char *next = heap_pop(&heap);
		assert_true(next >= previous);
		previous = next;
	}
	heap_deinit(&heap);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
	    cmocka_unit_test(durations_parse_exactly),
	    cmocka_unit_test(doubtful_durations_are_refused),
	    cmocka_unit_test(durations_round_into_the_next_unit),
	    cmocka_unit_test(a_number_too_long_consumes_nothing),
	    cmocka_unit_test(ill_formed_utf8_is_replaced_run_by_run),
	    cmocka_unit_test(numbers_of_every_length_stop_at_any_other_byte),
	    cmocka_unit_test(formatted_text_of_any_length_is_appended_whole),
	    cmocka_unit_test(signals_go_by_linux_numbers),
	    cmocka_unit_test(idmap_behaves_like_an_array),
	    cmocka_unit_test(heap_gives_the_least_first),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
