/* What the attribution pass finds in small runs, as a table of cases. */
#include "../support/story.h"

#define EXEC(path, name) "execve(\"" path "\", [\"" name "\"], 0x1 /* 1 var */) = 0"
#define LINE_OF_2 "script pid=2 language=shell file=\"/p/ci.sh\" line=7"

struct attribution_case {
	const char *name;
	struct story story;
	const char *facts; /* for each exec that has any, in order of start */
};

static const struct attribution_case cases[] = {
    {"steps in turn", {{{0, "sh", 0, 1000}, {1, "a", 10, 400}, {1, "b", 410, 990}}}, ""},
    {"a process that is killed after a later step is a server",
     {{{0, "sh", 0, 1000}, {1, "a", 10, 995, KILLED}, {1, "b", 200, 900}}},
     "a serves; "},
    {"a step that is killed on its own is not", {{{0, "sh", 0, 1000}, {1, "a", 10, 995, KILLED}}}, ""},
    {"a process that never ends is a server",
     {{{0, "sh", 0, 1000}, {1, "a", 10, 995, UNFINISHED}}},
     "a serves; "},
    {"the first stage to end sets the pace of a pipeline",
     {{{0, "sh", 0, 1000}, {1, "a", 10, 990}, {1, "b", 12, 980}, {1, "c", 14, 985}}},
     "a waits for b; c waits for b; "},
    {"jobs that run in step are no pipeline",
     {{{0, "make", 0, 1000}, {1, "a", 10, 980}, {1, "b", 12, 990}}},
     ""},
    {"a recorded wait leads to the child that did the work",
     {{{0, "sh", 0, 1000}, {1, "holder", 10, 900}, {2, "a", 20, 895}, {1, "waiter", 200, 990}},
      {{900, 0, "wait pid=4 on=2 how=lock from_ns=0 until_ns=700000000"}}},
     "waiter waits for a; waiter is blocked for 700; "},
    {"a short wait does not set the pace",
     {{{0, "sh", 0, 1000}, {1, "a", 10, 300}, {1, "b", 200, 990}},
      {{300, 0, "wait pid=3 on=2 how=lock from_ns=0 until_ns=100000000"}}},
     "b is blocked for 100; "},
    {"a wait for one's own child is not blocked time",
     {{{0, "sh", 0, 1000}, {1, "a", 10, 600}},
      {{600, 0, "wait pid=1 on=2 how=read from_ns=10000000 until_ns=600000000"}}},
     ""},
    {"a shim takes what it runs before the real program",
     {{{0, "sh", 0, 1000}, {1, "a", 10, 990}, {2, "finder", 20, 90}, {2, "b", 200, 900}},
      {{100, 2, EXEC("/opt/a", "a")}}},
     "a is in the shim a; finder is in the shim a; "},
    {"a program that runs itself again is no shim",
     {{{0, "sh", 0, 1000}, {1, "a", 10, 990}}, {{100, 2, EXEC("/bin/a", "a")}}},
     ""},
    {"a line stands for all that its exec starts or becomes",
     {{{0, "sh", 0, 1000}, {1, "a", 10, 900}, {2, "b", 20, 90}, {1, "d", 910, 990}},
      {{11, 0, LINE_OF_2}, {100, 2, EXEC("/bin/c", "c")}}},
     "a has the site of a; b has the site of a; c has the site of a; "},
};

static void add_link(struct buffer *out, const struct forest *forest, uint32_t exec, const char *verb,
                     uint32_t other)
{
	if (other != FOREST_NONE)
		buffer_addf(out, "%.*s %s %.*s; ", SLICE_ARGS(forest_exec_label(forest, exec)), verb,
		            SLICE_ARGS(forest_exec_label(forest, other)));
}

static void describe(const struct story *story, struct buffer *out)
{
	CLEANUP(forest_deinit) struct forest forest = {0};
	struct summary summary = {0};
	story_read(story, &forest, &summary);
	const struct attribution *found = &forest.attribution;
	for (uint32_t i = 0; i < forest.execs.count; i++) {
		struct slice label = forest_exec_label(&forest, i);
		assert_true(found->above[i] == FOREST_NONE || found->above[i] < i);
		add_link(out, &forest, i, "is in the shim", found->shim[i]);
		add_link(out, &forest, i, "has the site of", found->site[i]);
		add_link(out, &forest, i, "waits for", found->waited_for[i]);
		if (found->blocked_ns[i])
			buffer_addf(out, "%.*s is blocked for %d; ", SLICE_ARGS(label),
			            (int)(found->blocked_ns[i] / NS_PER_MS));
		if (found->is_server[i])
			buffer_addf(out, "%.*s serves; ", SLICE_ARGS(label));
	}
}

static void each_exec_gets_its_shim_its_site_and_its_waits(void **state)
{
	(void)state;
	for (size_t i = 0; i < COUNT_OF(cases); i++) {
		AUTO_BUFFER struct buffer facts = {0};
		describe(&cases[i].story, &facts);
		if (strcmp(buffer_string(&facts), cases[i].facts) != 0)
			fail_msg("%s: expected \"%s\", got \"%s\"", cases[i].name, cases[i].facts, buffer_string(&facts));
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {cmocka_unit_test(each_exec_gets_its_shim_its_site_and_its_waits)};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
