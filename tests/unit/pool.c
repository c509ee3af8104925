#include "../support/unit.h"
#include <dirent.h>
#include <errno.h>
#include <ftw.h>
#include <link.h>
#include <signal.h>
#include <stdio.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "addr2line/pool.h"
#include "base/duration.h"
#include "base/interrupt.h"

#define STAND_IN "tests/programs/faulty-addr2line"
#define BAD 0xbad
/* Long enough for a shell to answer on a busy machine; and one for tools that never do. */
#define PATIENCE_NS NS_PER_SECOND
#define IMPATIENCE_NS (60 * NS_PER_MS)

struct reply {
	size_t calls;
	struct source_locations answer;
};

struct fixture {
	char *folder;
	struct pool *pool;
	struct reply *replies;
	uint64_t first;
	size_t count, descriptors;
	struct strings warnings;
};

static size_t count_descriptors(void)
{
	DIR *folder = opendir("/proc/self/fd");
	size_t count = 0;
	while (folder && readdir(folder))
		count++;
	if (folder)
		closedir(folder);
	return count;
}

static int set_up(void **state)
{
	struct fixture *fixture = *state = xcalloc(1, sizeof(*fixture));
	fixture->folder = xasprintf("%s/exectime-pool-XXXXXX", getenv("TMPDIR") ? getenv("TMPDIR") : "/tmp");
	fixture->descriptors = count_descriptors();
	return !mkdtemp(fixture->folder) || setenv("FAULT_NOTES", fixture->folder, 1) ||
	       unsetenv("DEBUGINFOD_URLS");
}

static int remove_entry(const char *path, const struct stat *status, int type, struct FTW *position)
{
	(void)status, (void)type, (void)position;
	return remove(path);
}

static int tear_down(void **state)
{
	struct fixture *fixture = *state;
	pool_destroy(fixture->pool);
	assert_true(waitpid(-1, NULL, WNOHANG) == -1 && errno == ECHILD);
	assert_int_equal(count_descriptors(), fixture->descriptors);
	nftw(fixture->folder, remove_entry, 4, FTW_DEPTH | FTW_PHYS);
	strings_deinit(&fixture->warnings);
	free(fixture->replies);
	free(fixture->folder);
	free(fixture);
	return 0;
}

static void note_reply(void *context, struct source_locations answer)
{
	struct reply *reply = context;
	*reply = (struct reply){reply->calls + 1, answer};
}

static void start(struct fixture *fixture, const char *fault, struct pool_options options)
{
	pool_destroy(fixture->pool);
	strings_deinit(&fixture->warnings);
	setenv("FAULT", fault, 1);
	options.program = options.program ? options.program : STAND_IN;
	fixture->pool = pool_create(options);
}

/* Any regular file will do as an object. */
static char *object_path(const struct fixture *fixture, size_t index)
{
	char *path = xasprintf("%s/object %zu", fixture->folder, index);
	assert_true(mknod(path, S_IFREG | 0600, 0) == 0 || errno == EEXIST);
	return path;
}

/* The addresses lie around BAD where there are few enough, and are dealt out among the objects. */
static void submit(struct fixture *fixture, size_t count, size_t objects)
{
	free(fixture->replies);
	fixture->replies = xcalloc(count, sizeof(*fixture->replies));
	fixture->count = count;
	fixture->first = BAD - MIN(count / 2, 1000);
	struct strings paths = {0};
	for (size_t i = 0; i < objects; i++)
		VECTOR_PUSH(&paths, object_path(fixture, i));
	for (size_t i = 0; i < count; i++)
		pool_submit(fixture->pool, paths.items[i % objects], fixture->first + i, note_reply,
		            &fixture->replies[i]);
	strings_deinit(&paths);
}

/* Checks that each request had one reply, and no wrong one. Returns how many were unknown. */
static size_t join(struct fixture *fixture)
{
	pool_join(fixture->pool);
	pool_take_warnings(fixture->pool, &fixture->warnings);
	size_t unknown = 0;
	for (size_t i = 0; i < fixture->count; i++) {
		const struct reply *reply = &fixture->replies[i];
		AUTO_FREE char *name = xasprintf("f0x%zx", (size_t)fixture->first + i);
		assert_int_equal(reply->calls, 1);
		unknown += !reply->answer.count;
		if (reply->answer.count) {
			assert_true(slice_is(reply->answer.items->function, name));
			assert_true(slice_is(reply->answer.items->file, "file.c"));
		}
	}
	return unknown;
}

static void assert_one_warning(const struct fixture *fixture, const char *part)
{
	assert_int_equal(fixture->warnings.count, 1);
	assert_non_null(strstr(fixture->warnings.items[0], part));
}

static int note_load_bias(struct dl_phdr_info *info, size_t size, void *bias)
{
	(void)size;
	*(uintptr_t *)bias = info->dlpi_addr;
	return 1;
}

static void real_tools_name_this_function(void **state)
{
	uintptr_t bias;
	dl_iterate_phdr(note_load_bias, &bias);
	AUTO_FREE char *self = realpath("/proc/self/exe", NULL);
	static const char *const programs[] = {"addr2line", "llvm-addr2line"};
	for (size_t i = 0; i < COUNT_OF(programs); i++) {
		struct fixture *fixture = *state;
		start(fixture, "", (struct pool_options){.program = programs[i]});
		struct source_locations answer =
		    pool_resolve(fixture->pool, self, (uintptr_t)real_tools_name_this_function - bias);
		assert_true(answer.count && slice_is(answer.items[answer.count - 1].function, __func__));
		assert_int_equal(pool_resolve(fixture->pool, self, 1).count, 0);
		assert_int_equal(pool_resolve(fixture->pool, self, 0).count, 0);
		assert_int_equal(pool_statistics(fixture->pool).started, 1);
	}
}

static void answers_and_misses_are_cached(void **state)
{
	struct fixture *fixture = *state;
	for (size_t misses = 0; misses <= 10; misses += 10) {
		start(fixture, misses ? "knows-nothing" : "", (struct pool_options){0});
		for (int round = 0; round < 2; round++) {
			submit(fixture, 10, 1);
			assert_int_equal(fixture->replies[9].calls, round);
			assert_int_equal(join(fixture), misses);
		}
		assert_int_equal(pool_statistics(fixture->pool).asked, 10);
		assert_int_equal(fixture->warnings.count, 0);
	}
}

static void an_open_address_is_asked_once_and_answered_to_all(void **state)
{
	struct fixture *fixture = *state;
	start(fixture, "slow", (struct pool_options){0});
	submit(fixture, 10, 1);
	struct reply second = {0};
	AUTO_FREE char *path = object_path(fixture, 0);
	pool_submit(fixture->pool, path, BAD, note_reply, &second);
	assert_int_equal(join(fixture), 0);
	assert_true(second.calls == 1 && second.answer.count == 1);
	assert_int_equal(pool_statistics(fixture->pool).asked, 10);
}

static void a_flood_of_requests_is_pushed_back(void **state)
{
	struct fixture *fixture = *state;
	start(fixture, "", (struct pool_options){0});
	submit(fixture, 90000, 1);
	size_t open = 0;
	for (size_t i = 0; i < fixture->count; i++)
		open += !fixture->replies[i].calls;
	assert_true(open <= 65536);
	assert_int_equal(join(fixture), 0);
}

static void only_a_long_backlog_gets_more_processes(void **state)
{
	static const struct {
		size_t requests, jobs, processes;
	} cases[] = {{30, 2, 1}, {600, 2, 2}, {150, 1, 1}};
	struct fixture *fixture = *state;
	for (size_t i = 0; i < COUNT_OF(cases); i++) {
		start(fixture, "slow", (struct pool_options){.jobs = cases[i].jobs});
		submit(fixture, cases[i].requests, 1);
		assert_int_equal(join(fixture), 0);
		assert_int_equal(pool_statistics(fixture->pool).max_at_once, cases[i].processes);
	}
}

static void idle_processes_make_way_for_other_objects(void **state)
{
	struct fixture *fixture = *state;
	start(fixture, "", (struct pool_options){.jobs = 2});
	submit(fixture, 600, 200);
	assert_int_equal(join(fixture), 0);
	assert_in_range(pool_statistics(fixture->pool).max_at_once, 2, 8);
}

static void passing_faults_lose_nothing(void **state)
{
	static const char *const faults[] = {"crashes-once", "crashes-mid-answer", "hangs-once", "dribbles"};
	struct fixture *fixture = *state;
	AUTO_FREE char *marker = xasprintf("%s/happened", fixture->folder);
	for (size_t i = 0; i < COUNT_OF(faults); i++) {
		start(fixture, faults[i], (struct pool_options){.timeout_ns = i == 2 ? PATIENCE_NS : 0});
		submit(fixture, 20, 1);
		assert_int_equal(join(fixture), 0);
		assert_int_equal(fixture->warnings.count, 0);
		assert_int_equal(rmdir(marker) == 0, i < 3);
	}
}

static void a_fatal_address_is_the_only_one_lost(void **state)
{
	static const char *const faults[] = {"crashes", "hangs", "skips"};
	struct fixture *fixture = *state;
	for (size_t i = 0; i < COUNT_OF(faults); i++) {
		start(fixture, faults[i], (struct pool_options){.timeout_ns = i == 1 ? PATIENCE_NS : 0});
		submit(fixture, 100, 1);
		assert_int_equal(join(fixture), 1);
		assert_int_equal(fixture->replies[BAD - fixture->first].answer.count, 0);
		assert_one_warning(fixture, "leaves 1 address unresolved");
		struct pool_statistics statistics = pool_statistics(fixture->pool);
		assert_true(statistics.crashed + statistics.timed_out >= 2);
	}
}

static void the_pool_shrinks_after_a_crash(void **state)
{
	struct fixture *fixture = *state;
	start(fixture, "crashes-once", (struct pool_options){.jobs = 2});
	AUTO_FREE char *path = object_path(fixture, 0);
	assert_int_equal(pool_resolve(fixture->pool, path, BAD).count, 1);
	submit(fixture, 40, 20);
	assert_int_equal(join(fixture), 0);
	assert_in_range(pool_statistics(fixture->pool).max_at_once, 1, 4);
}

static void a_tool_that_never_works_is_given_up(void **state)
{
	static const char *const faults[] = {"never-starts",        "never-answers",   "babbles",
	                                     "babbles-in-a-record", "echoes-for-ever", "never-ends-a-line",
	                                     "drips-for-ever"};
	struct fixture *fixture = *state;
	for (size_t i = 0; i < COUNT_OF(faults); i++) {
		start(fixture, faults[i], (struct pool_options){.jobs = 2, .timeout_ns = IMPATIENCE_NS});
		submit(fixture, 1000, 50);
		assert_int_equal(join(fixture), 1000);
		assert_one_warning(fixture, "name a working addr2line");
		assert_in_range(pool_statistics(fixture->pool).timed_out, 0, 6);
		assert_in_range(pool_statistics(fixture->pool).started, 1, 26);
	}
}

static void a_missing_tool_is_one_warning(void **state)
{
	struct fixture *fixture = *state;
	start(fixture, "", (struct pool_options){.program = "no-such-addr2line"});
	submit(fixture, 10, 3);
	assert_int_equal(join(fixture), 10);
	pool_take_warnings(fixture->pool, &fixture->warnings);
	assert_one_warning(fixture, "cannot be run");
}

static void a_fifo_is_never_given_to_the_tool(void **state)
{
	struct fixture *fixture = *state;
	start(fixture, "", (struct pool_options){0});
	AUTO_FREE char *path = xasprintf("%s/fifo", fixture->folder);
	assert_int_equal(mkfifo(path, 0600), 0);
	assert_int_equal(pool_resolve(fixture->pool, path, 1).count, 0);
	assert_int_equal(pool_statistics(fixture->pool).started, 0);
}

static void a_process_past_the_memory_cap_is_recycled(void **state)
{
	struct fixture *fixture = *state;
	start(fixture, "slow", (struct pool_options){.jobs = 1, .memory_cap = 4096});
	submit(fixture, 100, 1);
	assert_int_equal(join(fixture), 0);
	assert_true(pool_statistics(fixture->pool).recycled > 0);
	assert_int_equal(pool_statistics(fixture->pool).crashed, 0);
}

static void servers_are_hidden_from_the_tool(void **state)
{
	struct fixture *fixture = *state;
	setenv("DEBUGINFOD_URLS", "-servers", 1);
	AUTO_FREE char *path = object_path(fixture, 0);
	start(fixture, "", (struct pool_options){0});
	assert_true(slice_is(pool_resolve(fixture->pool, path, 1).items->file, "file.c"));
}

static void ending_early_still_answers_everything(void **state)
{
	struct fixture *fixture = *state;
	start(fixture, "never-answers", (struct pool_options){0});
	submit(fixture, 100, 2);
	start(fixture, "never-answers", (struct pool_options){0});
	assert_int_equal(join(fixture), 100);

	submit(fixture, 100, 2);
	signal(SIGINT, SIG_DFL);
	interrupt_catch();
	raise(SIGINT);
	assert_int_equal(join(fixture), 100);
	assert_true(interrupt_release());
	assert_int_equal(pool_statistics(fixture->pool).timed_out, 0);
}

#define POOL_TEST(name) cmocka_unit_test_setup_teardown(name, set_up, tear_down)

int main(void)
{
	const struct CMUnitTest tests[] = {
	    POOL_TEST(real_tools_name_this_function),
	    POOL_TEST(answers_and_misses_are_cached),
	    POOL_TEST(an_open_address_is_asked_once_and_answered_to_all),
	    POOL_TEST(a_flood_of_requests_is_pushed_back),
	    POOL_TEST(only_a_long_backlog_gets_more_processes),
	    POOL_TEST(idle_processes_make_way_for_other_objects),
	    POOL_TEST(passing_faults_lose_nothing),
	    POOL_TEST(a_fatal_address_is_the_only_one_lost),
	    POOL_TEST(the_pool_shrinks_after_a_crash),
	    POOL_TEST(a_tool_that_never_works_is_given_up),
	    POOL_TEST(a_missing_tool_is_one_warning),
	    POOL_TEST(a_fifo_is_never_given_to_the_tool),
	    POOL_TEST(a_process_past_the_memory_cap_is_recycled),
	    POOL_TEST(servers_are_hidden_from_the_tool),
	    POOL_TEST(ending_early_still_answers_everything),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
