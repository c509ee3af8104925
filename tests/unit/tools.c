#include "../support/unit.h"

#include "tools/jobs.h"

/* Spaces separate the arguments. */
static struct exec *make_exec(const char *command)
{
	AUTO_BUFFER struct buffer arguments = {0};
	struct slice whole = slice_from_string(command);
	for (struct slice rest = whole, word; slice_split(&rest, ' ', &word);) {
		buffer_add(&arguments, word);
		buffer_add_char(&arguments, '\0');
	}
	return exec_of_command(slice_until(whole, " "), buffer_slice(&arguments), 0);
}

static void a_version_or_a_target_prefix_does_not_hide_a_role(void **state)
{
	(void)state;
	assert_true(tool_has_role(tool_find(SLICE("make-4.3")), ROLE_RUNS_JOBS));
	assert_true(tool_has_role(tool_find(SLICE("aarch64-linux-gnu-ld.bfd")), ROLE_LINKER));
	assert_true(tool_has_role(tool_find(SLICE("gcc-ar-12")), ROLE_LINKER));
	assert_int_equal(tool_find(SLICE("cargo-make"))->roles, 0);
	assert_int_equal(tool_find(SLICE(""))->label, LABEL_NAME);
}

static void the_limit_of_jobs_comes_from_arguments_or_the_default(void **state)
{
	(void)state;
	static const struct {
		const char *command;
		struct job_limit limit;
	} cases[] = {
	    {"make", {JOB_SOURCE_UNKNOWN, 1}},
	    {"make -j4 all", {JOB_SOURCE_ARGUMENT, 4}},
	    {"make -sj 3", {JOB_SOURCE_ARGUMENT, 3}},
	    {"make all --jobs=8 -j1", {JOB_SOURCE_ARGUMENT, 1}},
	    {"make -j all", {JOB_SOURCE_ARGUMENT, JOBS_UNLIMITED}},
	    {"make -Cjobs -f -j2 --jobserver-auth=3,4", {JOB_SOURCE_UNKNOWN, 1}},
	    {"ninja -C build", {JOB_SOURCE_DEFAULT, 6}},
	    {"ctest -R json --parallel 5", {JOB_SOURCE_ARGUMENT, 5}},
	    {"xargs -0rP0 gzip", {JOB_SOURCE_ARGUMENT, JOBS_UNLIMITED}},
	    {"xargs -n 1 grep -P 4", {JOB_SOURCE_DEFAULT, 1}},
	    {"cargo build -j 2", {JOB_SOURCE_ARGUMENT, 2}},
	    {"cargo run -- -j 2", {JOB_SOURCE_UNKNOWN, 4}},
	};
	for (size_t i = 0; i < COUNT_OF(cases); i++) {
		AUTO_FREE struct exec *exec = make_exec(cases[i].command);
		struct job_limit limit;
		assert_true(job_limit_of(exec, 4000, &limit));
		if (limit.source != cases[i].limit.source || limit.jobs != cases[i].limit.jobs)
			fail_msg("%s: %u jobs, from %s", cases[i].command, limit.jobs, job_source_name(limit.source));
	}
	AUTO_FREE struct exec *compiler = make_exec("cc -j4");
	assert_false(job_limit_of(compiler, 4000, &(struct job_limit){0}));
}

static void a_variable_holds_a_number_or_options(void **state)
{
	(void)state;
	const struct tool *make = tool_find(SLICE("make"));
	assert_int_equal(jobs_in_variable(make, SLICE("sw -j4 --jobserver-auth=3,4")), 4);
	assert_int_equal(jobs_in_variable(make, SLICE("kj")), JOBS_UNLIMITED);
	assert_int_equal(jobs_in_variable(make, SLICE(" -- CFLAGS=-j9")), 0);
	assert_int_equal(jobs_in_variable(tool_find(SLICE("ctest")), SLICE("6")), 6);
	assert_int_equal(jobs_in_variable(tool_find(SLICE("go")), SLICE("-mod=mod -p=1")), 1);
	assert_true(slice_is(jobserver_in_makeflags(SLICE("-j4 --jobserver-auth=fifo:/tmp/a")), "fifo:/tmp/a"));
	assert_int_equal(jobserver_in_makeflags(SLICE("-- A=1 --jobserver-auth=3,4")).length, 0);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
	    cmocka_unit_test(a_version_or_a_target_prefix_does_not_hide_a_role),
	    cmocka_unit_test(the_limit_of_jobs_comes_from_arguments_or_the_default),
	    cmocka_unit_test(a_variable_holds_a_number_or_options),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
