/* The critical path of small runs, as tables of cases. */
#include "tree/critical_path.h"

#include "../support/story.h"

#define WATCHED                                                                                                \
	{                                                                                                          \
		1, 0, "wait pid=1 on=1 how=watched"                                                                    \
	}

#define STOP_FROM_ROOT "--- SIGTERM {si_signo=SIGTERM, si_code=SI_USER, si_pid=1, si_uid=0} ---"
#define ON_FIFO "blocked pid=3 cause=pipe on=\"/done\" from_ns=0 until_ns=782000000"

struct path_case {
	const char *name;
	struct story story;
	const char *path; /* each segment's program and milliseconds; "|" marks a pipeline. Then the doubts. */
};

static const struct path_case timing_cases[] = {
    {"steps in turn",
     {{{0, "sh", 0, 1000}, {1, "a", 100, 400}, {1, "b", 410, 990}}},
     "sh 100, a 300, sh 10, b 580, sh 10"},
    {"the longer of two jobs",
     {{{0, "make", 0, 1000}, {1, "a", 10, 400}, {1, "b", 20, 990}}},
     "make 10, a 10, b 970, make 10"},
    {"a subshell belongs to its script",
     {{{0, "sh", 0, 1000}, {1, NULL, 10, 990}, {2, "a", 500, 980}}},
     "sh 500, a 480, sh 20"},
    {"a child that outlives its parent", {{{0, "sh", 0, 500}, {1, "daemon", 10, 1000, UNREAPED}}}, "sh 500"},
    {"a background job that ends during a step",
     {{{0, "sh", 0, 1000}, {1, "job", 10, 600}, {1, "a", 200, 990}}},
     "sh 200, a 790, sh 10"},
    {"an event loop that goes on at once",
     {{{0, "node", 0, 1000}, {1, "a", 100, 990, UNREAPED}}},
     "node 100, a 890, node 10"},
    {"a parent that goes on much later",
     {{{0, "node", 0, 1000}, {1, "a", 100, 600, UNREAPED}}},
     "node 1000; node or a 500"},
    {"a killed child may have timed out",
     {{{0, "sh", 0, 1000}, {1, "a", 10, 990, KILLED}}},
     "sh 10, a 980, sh 10; a or sh 980"},
    {"a killed server",
     {{{0, "sh", 0, 1000}, {1, "server", 10, 995, KILLED}, {1, "a", 20, 990}}},
     "sh 20, a 970, sh 10"},
    {"a server that shuts down after a step",
     {{{0, "sh", 0, 1000}, {1, "server", 10, 990}, {1, "a", 20, 800}}, {{810, 2, STOP_FROM_ROOT}}},
     "sh 20, a 780, sh 10, server 180, sh 10"},
    {"a server whose parent did the work itself",
     {{{0, "sh", 0, 1000}, {1, "server", 10, 990}}, {{810, 2, STOP_FROM_ROOT}}},
     "sh 810, server 180, sh 10; sh or server 800"},
    {"a server behind a launcher",
     {{{0, "sh", 0, 1000}, {1, "launcher", 10, 990}, {2, "server", 15, 985}, {1, "a", 20, 800}},
      {{810, 2, STOP_FROM_ROOT}}},
     "sh 20, a 780, sh 10, server 175, launcher 5, sh 10"},
    {"a step that is cancelled with its script",
     {{{0, "sh", 0, 1000}, {1, "a", 10, 990}},
      {{800, 1, "--- SIGTERM {si_signo=SIGTERM, si_pid=99} ---"}, {810, 2, STOP_FROM_ROOT}}},
     "sh 10, a 980, sh 10"},
    {"a step that timeout stops",
     {{{0, "timeout", 0, 1000}, {1, "a", 10, 990}}, {{810, 2, STOP_FROM_ROOT}}},
     "timeout 10, a 980, timeout 10"},
    {"the busy stage of a pipeline",
     {{{0, "sh", 0, 1000}, {1, "a", 10, 980, .cpu = 900}, {1, "b", 12, 990}}},
     "sh 10, a 970, b 10, sh 10"},
    {"the source of a filter",
     {{{0, "sh", 0, 1000}, {1, "a", 10, 980}, {1, "cat", 12, 990}}},
     "sh 10, a 970, cat 10, sh 10"},
    {"stages that look alike",
     {{{0, "sh", 0, 1000}, {1, "a", 10, 980}, {1, "b", 12, 990}}},
     "sh 10, |b 980, sh 10"},
    {"a reader that may have waited for input",
     {{{0, "sh", 0, 1000}, {1, "a", 10, 600}, {1, "b", 12, 990}}},
     "sh 12, b 978, sh 10; b or a 588"},
    {"a reader that began with cat",
     {{{0, "sh", 0, 1000}, {1, "a", 10, 600}, {1, NULL, 12, 990}, {3, "cat", 14, 602}, {3, "b", 604, 988}}},
     "sh 10, a 590, cat 2, sh 2, b 384, sh 12"},
};

static const struct path_case recorded_cases[] = {
    {"a verdict overrules a prompt wait",
     {{{0, "sh", 0, 1000}, {1, "a", 10, 990}}, {WATCHED, {990, 0, "wait pid=1 on=2 how=busy"}}},
     "sh 1000"},
    {"a parent that read the output and then computed",
     {{{0, "sh", 0, 1000}, {1, "a", 10, 600, UNREAPED}}, {WATCHED, {600, 0, "wait pid=1 on=2 how=pipe"}}},
     "sh 10, a 590, sh 400"},
    {"a pipe leads to its writer",
     {{{0, "sh", 0, 1000}, {1, "a", 10, 600}, {1, "b", 20, 990}},
      {WATCHED, {600, 0, "wait pid=3 on=2 how=read from_ns=0 until_ns=580000000"}}},
     "sh 20, a 580, b 390, sh 10"},
    {"a named pipe that is opened as another job's step ends",
     {{{0, "sh", 0, 1000}, {1, NULL, 10, 995}, {1, "cat", 20, 810}, {2, "a", 30, 800}, {1, "b", 812, 998}},
      {WATCHED, {805, 0, ON_FIFO}, {995, 0, "wait pid=1 on=2 how=elsewhere"}}},
     "sh 30, a 770, sh 2, cat 8, sh 2, b 186, sh 2; a or cat 782"},
    {"a named pipe that nothing in the log opens",
     {{{0, "sh", 0, 1000}, {1, "job", 10, 500, UNREAPED}, {1, "cat", 20, 990}}, {WATCHED, {805, 0, ON_FIFO}}},
     "sh 20, cat 970, sh 10"},
    {"a deadlock stays with the process that is blocked",
     {{{0, "python", 0, 1000, KILLED}, {1, "a", 10, 995, KILLED}},
      {WATCHED,
       {110, 0, "wait pid=2 on=1 how=write from_ns=0 until_ns=100000000"},
       {990, 0, "wait pid=2 on=1 how=deadlock from_ns=100000000 until_ns=980000000"}}},
     "python 10, a 985, python 5"},
    {"a reader that polls and then reads is only slow",
     {{{0, "python", 0, 1000}, {1, "a", 10, 995}},
      {WATCHED,
       {990, 0, "wait pid=2 on=1 how=deadlock from_ns=0 until_ns=980000000"},
       {995, 0, "wait pid=1 on=2 how=napping"}}},
     "python 990, a 5, python 5"},
    {"a lock leads through its holder to the holder's child",
     {{{0, "sh", 0, 1000}, {1, "holder", 10, 900}, {2, "a", 20, 895}, {1, "waiter", 100, 990}},
      {WATCHED, {900, 0, "wait pid=4 on=2 how=lock from_ns=0 until_ns=800000000"}}},
     "sh 100, a 795, holder 5, waiter 90, sh 10"},
};

static void describe_path(const struct story *story, struct buffer *out)
{
	CLEANUP(forest_deinit) struct forest forest = {0};
	struct summary summary = {0};
	story_read(story, &forest, &summary);
	CLEANUP(critical_path_deinit) struct critical_path path;
	critical_path_init(&path, &forest);
	for (size_t i = 0; i < path.segments.count; i++) {
		buffer_addf(out, "%s%s", i ? ", " : "", path.segments.items[i].pipeline == PATH_NO_PIPELINE ? "" : "|");
		story_add_label(out, &forest, path.segments.items[i].exec);
		buffer_addf(out, " %d", (int)(span_length(critical_path_span(&path, i)) / NS_PER_MS));
	}
	VECTOR_EACH(doubt, &path.doubts) {
		buffer_add_string(out, "; ");
		story_add_label(out, &forest, doubt->charged);
		buffer_add_string(out, " or ");
		story_add_label(out, &forest, doubt->other);
		buffer_addf(out, " %d", (int)(doubt->ns / NS_PER_MS));
	}
}

static void check_cases(const struct path_case *cases, size_t count)
{
	size_t wrong = 0;
	for (size_t i = 0; i < count; i++) {
		AUTO_BUFFER struct buffer path = {0};
		describe_path(&cases[i].story, &path);
		if (strcmp(buffer_string(&path), cases[i].path) != 0) {
			print_error("%s: expected \"%s\", got \"%s\"\n", cases[i].name, cases[i].path,
			            buffer_string(&path));
			wrong++;
		}
	}
	assert_int_equal(wrong, 0);
}

static void timing_decides_where_the_log_shows_no_waits(void **state)
{
	(void)state;
	check_cases(timing_cases, COUNT_OF(timing_cases));
}

static void recorded_waits_are_followed(void **state)
{
	(void)state;
	check_cases(recorded_cases, COUNT_OF(recorded_cases));
}

int main(void)
{
	const struct CMUnitTest tests[] = {
	    cmocka_unit_test(timing_decides_where_the_log_shows_no_waits),
	    cmocka_unit_test(recorded_waits_are_followed),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
