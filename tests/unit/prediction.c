/* What the simulator predicts for small runs, as a table of cases. */
#include "tree/prediction.h"

#include "../support/story.h"

/* Each job starts as soon as one of two slots is free. */
static const struct story two_slots = {
    {{0, "make", 0, 800}, {1, "a", 1, 400}, {1, "b", 1, 400}, {1, "c", 400, 800}, {1, "d", 400, 800}}};
/* A slot was free while b ran, so c needs b. */
static const struct story free_slot = {
    {{0, "make", 0, 800}, {1, "a", 1, 100}, {1, "b", 1, 600}, {1, "c", 600, 800}}};
static const struct story sub_makes = {{{0, "make", 0, 800},
                                        {1, "make", 1, 800},
                                        {1, "make", 1, 800},
                                        {2, "a", 1, 400},
                                        {3, "b", 1, 400},
                                        {2, "c", 400, 800},
                                        {3, "d", 400, 800}}};
static const struct story script = {
    {{0, "sh", 0, 1000}, {1, "a", 1, 200}, {1, "make", 200, 1000}, {3, "b", 200, 600}, {3, "c", 600, 1000}}};
static const struct story computing = {{{0, "make", 0, 400}, {1, "a", 1, 400}, {1, "b", 1, 400}},
                                       {{1, 0, "format 1"},
                                        {1, 0, "machine cores=2"},
                                        {400, 0, "usage pid=2 cpu_ns=399000000 core_wait_ns=0"},
                                        {400, 0, "usage pid=3 cpu_ns=399000000 core_wait_ns=0"}}};

static const struct prediction_case {
	const char *name;
	const struct story *story;
	uint32_t jobs, cores;
	const char *removed; /* a pattern for the step that takes no time */
	int expected_ms;
	const char *chain;
} cases[] = {
    {"the replay", &two_slots, .expected_ms = 800, "d"},
    {"more slots", &two_slots, 4, .expected_ms = 401, "d"},
    {"one slot", &two_slots, 1, .expected_ms = 1599, "d"},
    {"a dependency that a free slot shows", &free_slot, 8, .expected_ms = 800, "b c"},
    {"without a step on the chain", &free_slot, .removed = "^b$", 300, "a c"},
    {"without a step beside the chain", &free_slot, .removed = "^a$", 800, "b c"},
    {"sub-makes share the slots", &sub_makes, 1, .expected_ms = 1599, "d"},
    {"a script keeps its order", &script, 2, .expected_ms = 600, "a c"},
    {"jobs that compute share the cores", &computing, .cores = 1, .expected_ms = 799, "b"},
    {"spare cores gain nothing", &computing, .cores = 8, .expected_ms = 400, "b"},
};

static void check_case(const struct prediction_case *row)
{
	CLEANUP(forest_deinit) struct forest forest = {0};
	struct summary summary = {0};
	story_read(row->story, &forest, &summary);
	struct speedup removal = {0};
	struct question question = {
	    row->jobs, row->cores * INT64_C(1000), {&removal, row->removed != NULL}, .wants_overview = true};
	if (row->removed)
		assert_ok(filter_add_pattern(&removal.filter, row->removed, true));
	CLEANUP(prediction_deinit) struct prediction prediction;
	assert_ok(prediction_init(&prediction, &forest, &summary, &question));
	filter_deinit(&removal.filter);

	AUTO_BUFFER struct buffer chain = {0};
	VECTOR_EACH(step, &prediction.chain) {
		buffer_add_string(&chain, chain.length ? " " : "");
		story_add_label(&chain, &forest, step->exec);
	}
	int ms = (int)((prediction.answer.ns + NS_PER_MS / 2) / NS_PER_MS);
	if (ms != row->expected_ms || strcmp(buffer_string(&chain), row->chain) != 0)
		fail_msg("%s: got %d ms and the chain \"%s\"", row->name, ms, buffer_string(&chain));
	assert_in_range(prediction.answer.ns, prediction.answer.low_ns, prediction.answer.high_ns);
}

static void small_runs_take_what_their_schedule_says(void **state)
{
	(void)state;
	for (size_t i = 0; i < COUNT_OF(cases); i++)
		check_case(&cases[i]);
}

int main(void)
{
	const struct CMUnitTest tests[] = {cmocka_unit_test(small_runs_take_what_their_schedule_says)};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
