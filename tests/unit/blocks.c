#include "input/blocks.h"

#include <zstd.h>

#include "../support/memory_log.h"
#include "../support/random.h"
#include "../support/unit.h"

static bool starts_with_k(struct slice start)
{
	return start.data[0] == 'k';
}

static void open_descriptor(struct blocks *blocks, int descriptor, size_t block_size)
{
	AUTO_FREE char *path = xasprintf("/proc/self/fd/%d", descriptor);
	assert_ok(blocks_open(blocks, path, block_size, starts_with_k));
}

/*
 * A compressed file is read as a stream, and a plain one at offsets.
 * Returns whether the last line had no newline.
 */
static bool read_all(struct slice text, bool as_stream, size_t block_size, struct buffer *out)
{
	AUTO_BUFFER struct buffer packed = {0};
	size_t bound = ZSTD_compressBound(text.length);
	packed.length = ZSTD_compress(buffer_reserve(&packed, bound), bound, text.data, text.length, 1);
	AUTO_CLOSE int descriptor = memory_file(as_stream ? buffer_slice(&packed) : text);
	CLEANUP(blocks_close) struct blocks blocks = {0};
	CLEANUP(block_deinit) struct block block = {0};
	open_descriptor(&blocks, descriptor, block_size);

	bool ends_mid_line = false;
	do {
		assert_ok(blocks_next(&blocks, &block));
		assert_true(!block.length || block.text[block.length - 1] == '\n');
		buffer_add(out, (struct slice){block.text, block.length});
		ends_mid_line |= block.ends_mid_line;
	} while (!block.is_last);
	return ends_mid_line;
}

static void add_line(struct buffer *text, char filler, size_t length)
{
	memset(buffer_reserve(text, length), filler, length);
	text->length += length;
	buffer_add_char(text, '\n');
}

static void blocks_of_any_size_add_up_to_the_text(void **state)
{
	(void)state;
	uint64_t seed = 4;
	for (int round = 0; round < 400; round++) {
		AUTO_BUFFER struct buffer text = {0};
		AUTO_BUFFER struct buffer read = {0};
		for (size_t lines = random_below(&seed, 30); lines-- > 0;)
			add_line(&text, (char)('a' + lines % 26),
			         random_below(&seed, random_below(&seed, 10) ? 20 : 12000));
		add_line(&text, 'z', 1 + random_below(&seed, 40));
		bool is_cut = random_below(&seed, 2);
		size_t block_size = 1 + random_below(&seed, round % 2 ? 50 : 20000);
		assert_int_equal(
		    read_all(slice_take(buffer_slice(&text), text.length - is_cut), round % 4 < 2, block_size, &read),
		    is_cut);
		assert_string_equal(buffer_string(&read), buffer_string(&text));
	}
}

static void only_a_long_line_that_matters_is_kept_whole(void **state)
{
	(void)state;
	AUTO_BUFFER struct buffer text = {0};
	add_line(&text, 'a', 3);
	add_line(&text, 'x', 12 * LONG_LINE_SIZE);
	add_line(&text, 'k', 12 * LONG_LINE_SIZE);
	add_line(&text, 'b', 3);
	for (int as_stream = 0; as_stream <= 1; as_stream++) {
		AUTO_BUFFER struct buffer read = {0};
		assert_false(read_all(buffer_slice(&text), as_stream, BLOCK_SIZE, &read));
		struct slice rest = buffer_slice(&read), lines[4] = {0};
		for (size_t i = 0; i < COUNT_OF(lines); i++)
			assert_true(slice_split(&rest, '\n', &lines[i]));
		assert_true(slice_is(lines[0], "aaa") && slice_is(lines[3], "bbb") && !rest.length);
		assert_in_range(lines[1].length, LONG_LINE_SIZE, 2 * LONG_LINE_SIZE);
		assert_int_equal(lines[2].length, 12 * LONG_LINE_SIZE);
	}
}

static void a_file_that_changes_is_noticed_and_ends_cleanly(void **state)
{
	(void)state;
	AUTO_BUFFER struct buffer text = {0};
	for (int i = 0; i < 1000; i++)
		add_line(&text, 'a', 99);
	for (off_t new_size = 20050; new_size < 300000; new_size *= 10) {
		AUTO_CLOSE int descriptor = memory_file(buffer_slice(&text));
		CLEANUP(blocks_close) struct blocks blocks = {0};
		CLEANUP(block_deinit) struct block block = {0};
		open_descriptor(&blocks, descriptor, 1000);
		assert_false(blocks_file_changed(&blocks));
		assert_int_equal(ftruncate(descriptor, new_size), 0);

		size_t total = 0;
		do {
			assert_ok(blocks_next(&blocks, &block));
			total += block.length;
		} while (!block.is_last);
		assert_int_equal(total, MIN((size_t)new_size + 1, text.length));
		assert_true(blocks_file_changed(&blocks));
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
	    cmocka_unit_test(blocks_of_any_size_add_up_to_the_text),
	    cmocka_unit_test(only_a_long_line_that_matters_is_kept_whole),
	    cmocka_unit_test(a_file_that_changes_is_noticed_and_ends_cleanly),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
