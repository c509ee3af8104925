/* The parser and the model together, on every sample log, cut up in every way. Run from the top of the tree. */
#include <glob.h>
#include <inttypes.h>

#include "../support/memory_log.h"
#include "../support/unit.h"
#include "base/buffer.h"

/* Every prefix costs the square of the size, so larger logs are cut at every so many bytes. */
#define CUTS_PER_LOG 60

static void load(const char *path, struct buffer *text)
{
	FILE *file = fopen(path, "re");
	assert_non_null(file);
	for (size_t count = 1; count; text->length += count)
		count = fread(buffer_reserve(text, 4096), 1, 4096, file);
	fclose(file);
}

static void for_each_log(const char *pattern, void (*test)(struct slice log))
{
	glob_t found;
	assert_int_equal(glob(pattern, 0, NULL, &found), 0);
	for (size_t i = 0; i < found.gl_pathc; i++) {
		AUTO_BUFFER struct buffer log = {0};
		load(found.gl_pathv[i], &log);
		test(buffer_slice(&log));
	}
	globfree(&found);
}

static int count_frames(const struct stack *stack)
{
	return stack ? (int)stack->count : -1;
}

static void describe_exec(void *context, struct exec *exec)
{
	assert_true(exec_is_sane(exec));
	struct launch_stacks stacks = exec->process->stacks ? *exec->process->stacks : (struct launch_stacks){0};
	buffer_addf(context, "%u %u %d %" PRId64 " %" PRId64 " %" PRId64 " %d %d %d %d %s\n", exec->id,
	            exec_parent(exec) ? exec_parent(exec)->id : 0, exec->process->pid, exec->start_ns,
	            exec->duration_ns, exec->self_ns, exec->fate.kind, count_frames(stacks.fork),
	            count_frames(stacks.exec), count_frames(stacks.wait), exec_path(exec).data);
}

static void describe(struct slice log, struct parse_request request, struct buffer *out)
{
	struct summary summary = {0};
	request.allows_untimed = true;
	struct error *error =
	    memory_log_read(log, request, (struct model_consumer){describe_exec, .context = out}, &summary);
	if (error)
		assert_true(strstr(error->message, "is empty") || strstr(error->message, "not an strace log"));
	error_destroy(error);

	size_t listed = 0;
	for (size_t i = 0; i < out->length; i++)
		listed += out->data[i] == '\n';
	assert_int_equal(listed, summary.exec_count);
	buffer_addf(out, "%" PRId64 " %" PRIu64 " %" PRIu64 " %" PRIu64, summary.log.last_ns,
	            summary.failed_exec_count, summary.log.unreadable_count, summary.log.first_unreadable_line);
}

static void compare_ways_of_reading(struct slice log)
{
	AUTO_BUFFER struct buffer expected = {0};
	describe(log, (struct parse_request){0}, &expected);
	/* The first block must show the layout, and a guess at the first pid looks ahead within one block. */
	bool needs_context = slice_find(log, "[pid ") && !slice_find(log, " attached");
	for (size_t block_size = 401; block_size < 5000 && !needs_context; block_size = block_size * 3 / 2) {
		AUTO_BUFFER struct buffer actual = {0};
		struct parse_request request = {
		    .block_size = block_size, .thread_count = 2 + block_size % 4, .wants_calls = block_size % 3 == 0};
		describe(log, request, &actual);
		assert_string_equal(buffer_string(&actual), buffer_string(&expected));
	}
}

static void blocks_and_threads_change_nothing(void **state)
{
	(void)state;
	for_each_log("tests/data/forms/*.log", compare_ways_of_reading);
	for_each_log("tests/data/workloads/*.log", compare_ways_of_reading);
}

static void read_parts(struct slice front, struct slice back)
{
	AUTO_BUFFER struct buffer log = {0};
	AUTO_BUFFER struct buffer ignored = {0};
	buffer_add(&log, front);
	buffer_add(&log, back);
	describe(buffer_slice(&log), (struct parse_request){0}, &ignored);
}

static void read_every_prefix(struct slice log)
{
	for (size_t length = 0; length < log.length; length++)
		read_parts(slice_take(log, length), SLICE(""));
}

static void read_some_prefixes(struct slice log)
{
	for (size_t length = 0; length < log.length; length += 1 + log.length / CUTS_PER_LOG)
		read_parts(slice_take(log, length), SLICE(""));
}

static void any_prefix_gives_sane_execs_or_a_clear_error(void **state)
{
	(void)state;
	for_each_log("tests/data/forms/prefix-file.log", read_every_prefix);
	for_each_log("tests/data/forms/prefix-stderr.log", read_every_prefix);
	for_each_log("tests/data/forms/*.log", read_some_prefixes);
}

static void drop_and_double_each_line(struct slice log)
{
	struct slice rest = log, line;
	for (int count = 0; count < CUTS_PER_LOG && slice_split(&rest, '\n', &line); count++) {
		read_parts(slice_between(log.data, line.data), rest);
		read_parts(slice_take(log, log.length - rest.length), slice_between(line.data, slice_end(log)));
	}
}

static void a_lost_or_repeated_line_gives_sane_execs(void **state)
{
	(void)state;
	for_each_log("tests/data/forms/*.log", drop_and_double_each_line);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
	    cmocka_unit_test(blocks_and_threads_change_nothing),
	    cmocka_unit_test(any_prefix_gives_sane_execs_or_a_clear_error),
	    cmocka_unit_test(a_lost_or_repeated_line_gives_sane_execs),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
