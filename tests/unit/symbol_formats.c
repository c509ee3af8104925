/* What addr2line and JIT runtimes write. */

#include "../support/unit.h"

#include "addr2line/answer.h"
#include "symbol/location.h"
#include "symbol/perf_map.h"

static void assert_locations(struct source_locations locations, const char *expected)
{
	AUTO_BUFFER struct buffer text = {0};
	for (size_t i = 0; i < locations.count; i++) {
		location_add(&text, &locations.items[i]);
		buffer_add_char(&text, ';');
	}
	assert_string_equal(buffer_string(&text), expected);
}

static void answers_of_each_tool_are_understood(void **state)
{
	(void)state;
	static const char *const cases[][2] = {
	    {"??\n??:0\n", ""},
	    {"f\n??:?\n", "f;"},
	    {"f\na:1 b/x:2.c:10 (discriminator 3)\n", "f at a:1 b/x:2.c:10;"},
	    {"f\n/two\nlines.c:4\n", "f at /two?lines.c:4;"},
	    {"inner\nx.h:2\nouter(int)\nx.c:9\n", "inner at x.h:2 (inlined);outer(int) at x.c:9;"},
	    {"inner inlined at x.c:9:3 in outer\nx.h:2:5\nouter\nx.c:9:3\n",
	     "inner at x.h:2 (inlined);outer at x.c:9;"},
	};
	struct source_locations answer;
	for (size_t i = 0; i < COUNT_OF(cases); i++) {
		assert_true(answer_parse(slice_from_string(cases[i][0]), &answer));
		assert_locations(answer, cases[i][1]);
		answer_free(answer);
	}
	assert_false(answer_parse(SLICE(""), &answer));
	assert_false(answer_parse(SLICE("f\nno place\n"), &answer));
	assert_false(answer_parse(SLICE("f\nx.c:1\nleft over\n"), &answer));
}

static void a_record_ends_at_the_next_echo(void **state)
{
	(void)state;
	struct slice output = SLICE("0x0000000000001a2b\nf\nx.c:1\n0x0\n"), body = {0};
	struct answer_reader reader = {0};
	uint64_t address = 0;
	for (size_t i = 0; i < output.length; i++) {
		buffer_add_char(&reader.text, output.data[i]);
		assert_int_equal(answer_next(&reader, &address, &body),
		                 i + 1 < output.length ? ANSWER_INCOMPLETE : ANSWER_READY);
	}
	assert_int_equal(address, 0x1a2b);
	assert_true(slice_is(body, "f\nx.c:1\n"));
	buffer_deinit(&reader.text);
}

static void assert_named(const struct perf_map *map, uint64_t address, size_t limit, const char *expected)
{
	struct source_location location;
	size_t count = perf_map_find(map, address, limit, &location);
	assert_locations((struct source_locations){&location, count}, expected);
}

static void later_lines_of_a_perf_map_win(void **state)
{
	(void)state;
	struct perf_map *map = perf_map_create(SLICE("100 100 old\n0x140 0x10 new\nnonsense\n300 10 half writ"));
	assert_named(map, 0x145, SIZE_MAX, "new;");
	assert_named(map, 0x145, strlen("100 100 old\n"), "old;");
	assert_named(map, 0x150, SIZE_MAX, "old;");
	assert_named(map, 0xff, SIZE_MAX, "");
	assert_named(map, 0x200, SIZE_MAX, "");
	assert_named(map, 0x300, SIZE_MAX, "");
	perf_map_destroy(map);
}

static void javascript_names_are_split(void **state)
{
	(void)state;
	struct perf_map *map = perf_map_create(SLICE("1 1 JS:~get size /my dir/n.js:2:21\n"
	                                             "2 1 LazyCompile:* node:internal/main:1:1\n"
	                                             "3 1 JS:^f file:///a.mjs:3:4\n"
	                                             "4 1 void Main.run(int)\n"
	                                             "5 1 LazyCompile:~spawnSync node:child_process:831\n"));
	assert_named(map, 1, SIZE_MAX, "get size at /my dir/n.js:2;");
	assert_named(map, 2, SIZE_MAX, "(anonymous) at node:internal/main:1;");
	assert_named(map, 3, SIZE_MAX, "f at /a.mjs:3;");
	assert_named(map, 4, SIZE_MAX, "void Main.run(int);");
	assert_named(map, 5, SIZE_MAX, "spawnSync at node:child_process:831;");
	perf_map_destroy(map);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
	    cmocka_unit_test(answers_of_each_tool_are_understood),
	    cmocka_unit_test(a_record_ends_at_the_next_echo),
	    cmocka_unit_test(later_lines_of_a_perf_map_win),
	    cmocka_unit_test(javascript_names_are_split),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
