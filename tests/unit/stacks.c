#include "../support/unit.h"

#include "base/alloc.h"
#include "parse/frame.h"
#include "parse/stacks.h"

static void assert_slice(struct slice actual, const char *expected)
{
	AUTO_FREE char *text = slice_dup(actual);
	assert_string_equal(text, expected);
}

static void objects_and_symbols_are_told_apart(void **state)
{
	(void)state;
	static const struct {
		const char *line, *object, *symbol;
		uint64_t offset, address;
		bool deleted;
	} cases[] = {
	    {"/lib/libc.so.6(getppid+0x7) [0xd4c37]", "/lib/libc.so.6", "getppid", 7, 0xd4c37},
	    {"/usr/bin/true(+0x0) [0x23f1]", "/usr/bin/true", "", 0, 0x23f1},
	    {"/my dir (v2)/a b (deleted)() [0x26d0]\r", "/my dir (v2)/a b", "", 0, 0x26d0, true},
	    {"/a (b/c(main+0x1) [0x2]", "/a (b/c", "main", 1, 2},
	    {"/x((anonymous namespace)::F::operator()(char const (&) [3]) const+0x1a) [0x1180]", "/x",
	     "(anonymous namespace)::F::operator()(char const (&) [3]) const", 0x1a, 0x1180},
	    {"/x(V<void (*)(int)>::operator+(int)+0x2c) [0x11d2]", "/x", "V<void (*)(int)>::operator+(int)", 0x2c,
	     0x11d2},
	    {"[vdso: 25828](__vdso_time+0x3e6) [0xf86]", "[vdso: 25828]", "__vdso_time", 0x3e6, 0xf86},
	};
	for (size_t i = 0; i < COUNT_OF(cases); i++) {
		struct frame_line line = frame_line_parse(slice_from_string(cases[i].line));
		assert_int_equal(line.frame.kind, FRAME_OBJECT);
		assert_slice(line.frame.object, cases[i].object);
		assert_slice(line.frame.symbol, cases[i].symbol);
		assert_int_equal(line.frame.symbol_offset, cases[i].offset);
		assert_int_equal(line.frame.address, cases[i].address);
		assert_int_equal(line.frame.deleted, cases[i].deleted);
		assert_false(frame_line_has_location(&line));
	}
}

static void generated_code_and_messages_are_no_objects(void **state)
{
	(void)state;
	struct frame frame = frame_line_parse(SLICE("unexpected_backtracing_error [0x7f698710d00b]")).frame;
	assert_int_equal(frame.kind, FRAME_ANONYMOUS);
	assert_int_equal(frame.address, 0x7f698710d00b);
	assert_int_equal(frame_line_parse(SLICE("[jit-4]() [0x7f9a]")).frame.kind, FRAME_ANONYMOUS);
	assert_int_equal(frame_line_parse(SLICE("too many stack frames")).frame.kind, FRAME_NOTE);
	assert_int_equal(frame_line_parse(SLICE("/cut(off+0x1) [0x12")).frame.kind, FRAME_NOTE);
}

static void locations_are_read_in_every_form(void **state)
{
	(void)state;
	static const struct {
		const char *tail, *function, *file;
		uint32_t line;
		bool inlined;
	} cases[] = {
	    {" ../a:1 b/x.c:28", "", "../a:1 b/x.c", 28},
	    {" x.c:28 => ??", "", "x.c", 28},
	    {" x.c:28 => f at /look at me/x.c:3 (inlined)", "f", "/look at me/x.c", 3, true},
	    {" => ?? at x.c:?", "", "x.c", 0},
	    {" => ns::f(int) const", "ns::f(int) const", "", 0},
	};
	for (size_t i = 0; i < COUNT_OF(cases); i++) {
		AUTO_FREE char *text = xasprintf("/x(f+0x1) [0x2]%s", cases[i].tail);
		struct source_location location = frame_line_parse(slice_from_string(text)).location;
		assert_slice(location.function, cases[i].function);
		assert_slice(location.file, cases[i].file);
		assert_int_equal(location.line, cases[i].line);
		assert_int_equal(location.inlined, cases[i].inlined);
	}
}

static void inlined_calls_share_a_frame_but_recursion_does_not(void **state)
{
	(void)state;
	struct stack_table *table = stack_table_create();
	const struct stack *stack = stack_table_intern(table, SLICE("/x() [0x2] => f at x.c:1 (inlined)\n"
	                                                            "/x() [0x2] => g at x.c:5\n"
	                                                            "/x() [0x2] => g at x.c:5\n"));
	assert_int_equal(stack->count, 2);
	assert_int_equal(stack->frames[0]->given.count, 2);
	assert_slice(stack->frames[0]->given.items[1].function, "g");
	assert_int_equal(stack->frames[1]->given.count, 1);
	stack_table_destroy(table);
}

static void different_stacks_share_their_equal_frames(void **state)
{
	(void)state;
	struct stack_table *table = stack_table_create();
	const struct stack *first = stack_table_intern(table, SLICE("/x() [0x1]\n/x() [0x2] => f (inlined)\n"));
	const struct stack *second = stack_table_intern(
	    table, SLICE("/x() [0x2] => f (inlined)\n/x() [0x2] => g\n/x() [0x2] => f (inlined)\n/x() [0x1]\n"));
	assert_int_equal(second->count, 3);
	assert_int_equal(second->frames[0]->index, 2);
	assert_int_equal(second->frames[0]->given.count, 2);
	assert_ptr_equal(second->frames[1], first->frames[1]);
	assert_ptr_equal(second->frames[2], first->frames[0]);
	stack_table_destroy(table);
}

static void stacks_are_equal_until_their_object_is_rebuilt(void **state)
{
	(void)state;
	struct stack_table *table = stack_table_create();
	assert_false(stack_table_note_object(table, SLICE("xyz /a b")));
	assert_true(stack_table_note_object(table, SLICE("ab12 /a b")));
	const struct stack *first = stack_table_intern(table, SLICE("/a b() [0x2]\n"));
	assert_true(stack_table_note_object(table, SLICE("cd34 /other")));
	assert_ptr_equal(stack_table_intern(table, SLICE("/a b() [0x2]\n")), first);
	assert_true(stack_table_note_object(table, SLICE("ef56 /a b")));
	const struct stack *second = stack_table_intern(table, SLICE("/a b() [0x2]\n"));
	assert_slice(first->frames[0]->build_id, "ab12");
	assert_slice(second->frames[0]->build_id, "ef56");
	assert_int_equal(second->index, 1);
	stack_table_destroy(table);
}

static void names_reach_earlier_stacks_of_the_same_exec(void **state)
{
	(void)state;
	struct stack_table *table = stack_table_create();
	const struct stack *stack = stack_table_intern(table, SLICE("[jit-1]() [0x70]\n[jit-2]() [0x70]\n"));
	assert_true(stack_table_note_name(table, SLICE("[jit-1]() [0x70] => inner at j.c:3 (inlined)")));
	assert_true(stack_table_note_name(table, SLICE("[jit-1]() [0x70] => outer at j.c:9")));
	assert_false(stack_table_note_name(table, SLICE("nonsense")));
	stack_table_finish(table);
	assert_int_equal(stack->frames[0]->given.count, 2);
	assert_int_equal(stack->frames[0]->given.items[1].line, 9);
	assert_int_equal(stack->frames[1]->given.count, 0);
	stack_table_destroy(table);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
	    cmocka_unit_test(objects_and_symbols_are_told_apart),
	    cmocka_unit_test(generated_code_and_messages_are_no_objects),
	    cmocka_unit_test(locations_are_read_in_every_form),
	    cmocka_unit_test(inlined_calls_share_a_frame_but_recursion_does_not),
	    cmocka_unit_test(different_stacks_share_their_equal_frames),
	    cmocka_unit_test(stacks_are_equal_until_their_object_is_rebuilt),
	    cmocka_unit_test(names_reach_earlier_stacks_of_the_same_exec),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
