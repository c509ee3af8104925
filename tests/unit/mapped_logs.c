/* A full trace is searched in a mapping of its file, which another program may shorten or overwrite meanwhile.
 */
#include <pthread.h>
#include <stdatomic.h>

#include "../support/memory_log.h"
#include "../support/unit.h"
#include "base/buffer.h"
#include "input/mapping.h"

#define CHILD_COUNT 400
#define TEST_BLOCK_SIZE 20000

static void add_full_trace(struct buffer *log)
{
	static const char *const calls[] = {
	    "brk(NULL) = 0x55d0c1000",
	    "mmap(NULL, 8192, PROT_READ, MAP_PRIVATE|MAP_ANONYMOUS, -1, 0) = 0x7f0000",
	    "openat(AT_FDCWD, \"/etc/ld.so.cache\", O_RDONLY|O_CLOEXEC) = 3",
	    "read(3, \"\", 832) = 0",
	    "mprotect(0x7f0000, 4096, PROT_READ) = 0",
	    "close(3) = 0",
	};
	int us = 0;
	buffer_addf(log, "100 1700000000.%06d execve(\"/bin/sh\", [\"sh\"], 0x1 /* 1 var */) = 0\n", us++);
	for (int pid = 101; pid <= 100 + CHILD_COUNT; pid++) {
		buffer_addf(log, "100 1700000000.%06d vfork() = %d\n", us++, pid);
		buffer_addf(log, "%d 1700000000.%06d execve(\"/bin/cc\", [\"cc\"], 0x1 /* 1 var */) = 0\n", pid, us++);
		for (size_t i = 0; i < 3 * COUNT_OF(calls); i++)
			buffer_addf(log, "%d 1700000000.%06d %s\n", pid, us++, calls[i % COUNT_OF(calls)]);
		buffer_addf(log, "%d 1700000000.%06d +++ exited with 0 +++\n", pid, us++);
	}
	buffer_addf(log, "100 1700000000.%06d +++ exited with 0 +++\n", us);
}

static void check_exec(void *context, struct exec *exec)
{
	(void)context;
	assert_true(exec_is_sane(exec));
}

static struct summary read_file(int descriptor, struct parse_request request)
{
	struct summary summary = {0};
	request.block_size = TEST_BLOCK_SIZE;
	assert_ok(memory_file_read(descriptor, request, (struct model_consumer){check_exec}, &summary));
	assert_true(summary.log.has_all_calls);
	return summary;
}

struct cut {
	int descriptor;
	off_t size;
};

static void cut_file(void *context, uint64_t done, uint64_t total)
{
	(void)done;
	(void)total;
	const struct cut *cut = context;
	assert_int_equal(ftruncate(cut->descriptor, cut->size), 0);
}

static void a_log_that_shrinks_gives_what_is_left_and_says_so(void **state)
{
	(void)state;
	AUTO_BUFFER struct buffer log = {0};
	add_full_trace(&log);
	for (size_t size = 2 * (size_t)TEST_BLOCK_SIZE; size < log.length; size += 30011) {
		AUTO_CLOSE int descriptor = memory_file(buffer_slice(&log));
		struct cut cut = {descriptor, (off_t)size};
		struct summary shrunk =
		    read_file(descriptor, (struct parse_request){.on_progress = cut_file, .progress_context = &cut});
		struct summary rest = read_file(descriptor, (struct parse_request){0});
		assert_true(shrunk.log.changed_size && !rest.log.changed_size);
		assert_in_range(rest.exec_count, 2, CHILD_COUNT);
		assert_int_equal(shrunk.exec_count, rest.exec_count);
		assert_int_equal(shrunk.log.last_ns, rest.log.last_ns);
	}
}

struct vandal {
	int descriptor;
	struct slice log;
	atomic_bool is_stopping;
};

/* Empties all but the first block and writes it again, shifted, as a second strace with the same -o would. */
static void *rewrite_until_stopped(void *context)
{
	struct vandal *vandal = context;
	for (size_t round = 0; !vandal->is_stopping; round++) {
		size_t kept = 2 * (size_t)TEST_BLOCK_SIZE + round * 7919 % (vandal->log.length / 2);
		struct slice rest = slice_drop(vandal->log, kept - round % 97);
		if ((round % 4 == 0 && ftruncate(vandal->descriptor, (off_t)kept) != 0) ||
		    pwrite(vandal->descriptor, rest.data, rest.length, (off_t)kept) < 0)
			abort();
	}
	return NULL;
}

static void a_log_that_is_being_rewritten_gives_sane_execs(void **state)
{
	(void)state;
	AUTO_BUFFER struct buffer log = {0};
	add_full_trace(&log);
	AUTO_CLOSE int descriptor = memory_file(buffer_slice(&log));
	struct vandal vandal = {descriptor, buffer_slice(&log)};
	pthread_t thread;
	assert_int_equal(pthread_create(&thread, NULL, rewrite_until_stopped, &vandal), 0);
	for (size_t round = 0; round < 100; round++)
		assert_true(read_file(descriptor, (struct parse_request){.thread_count = 1 + round % 3}).exec_count >
		            1);
	vandal.is_stopping = true;
	pthread_join(thread, NULL);
}

static void touch_last_byte(void *context)
{
	const struct mapping *mapping = context;
	assert_int_equal(mapping->bytes[mapping->size - 1], '\n');
}

static void work_on_a_vanished_page_is_abandoned_every_time(void **state)
{
	(void)state;
	AUTO_BUFFER struct buffer log = {0};
	add_full_trace(&log);
	AUTO_CLOSE int descriptor = memory_file(buffer_slice(&log));
	CLEANUP(mapping_deinit) struct mapping mapping;
	mapping_init(&mapping, descriptor, log.length);
	assert_non_null(mapping.bytes);
	assert_true(mapping_try(&mapping, touch_last_byte, &mapping));
	assert_int_equal(ftruncate(descriptor, 0), 0);
	assert_false(mapping_try(&mapping, touch_last_byte, &mapping));
	assert_false(mapping_try(&mapping, touch_last_byte, &mapping));
}

int main(void)
{
	const struct CMUnitTest tests[] = {
	    cmocka_unit_test(a_log_that_shrinks_gives_what_is_left_and_says_so),
	    cmocka_unit_test(a_log_that_is_being_rewritten_gives_sane_execs),
	    cmocka_unit_test(work_on_a_vanished_page_is_abandoned_every_time),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
