/* The rule that judges CPU times pair by pair, on invented runs. */
#include <math.h>

#include "../support/random.h"
#include "../support/unit.h"

#include "base/duration.h"
#include "gate/judge.h"

#define MAX_PAIRS 10

/* A step's CPU milliseconds and execs on each side; a count of 0 stands for 1, unless the time is 0 too. */
struct invented_step {
	const char *label;
	double ms[2];
	int64_t count[2];
	bool lacks_cpu;
};

struct invented_job {
	const struct invented_step *steps; /* ends with a NULL label */
	double deviation;                  /* of each ratio's logarithm */
	const char *rule;
	uint64_t seed;
};

static double normal(uint64_t *seed)
{
	double sum = -6;
	for (int i = 0; i < 12; i++)
		sum += (double)random_below(seed, 1 << 20) / (1 << 20);
	return sum;
}

static void add_pair(struct invented_job *job, struct run_set sets[2])
{
	double machine = exp(0.3 * normal(&job->seed));
	for (size_t side = 0; side < 2; side++) {
		size_t run = sets[side].runs.count;
		for (const struct invented_step *given = job->steps; given->label; given++) {
			if (given->ms[side] == 0)
				continue;
			struct step *step = run_set_step(&sets[side], slice_from_string(given->label), run + 1);
			step->program_length = strcspn(given->label, " ");
			double noise = side ? exp(job->deviation * normal(&job->seed)) : 1;
			int64_t ns = (int64_t)(given->ms[side] * NS_PER_MS * machine * noise);
			step->samples.items[run] =
			    (struct sample){{MAX(given->count[side], 1), ns, given->lacks_cpu ? UNKNOWN : ns, UNKNOWN}};
		}
		VECTOR_PUSH(&sets[side].runs, {xstrdup("invented")});
	}
}

/* Looks after each pair, as the command does. Gives the number of pairs, and the failing labels in `out`. */
static size_t judge(struct invented_job *job, struct buffer *out)
{
	CLEANUP(budget_deinit) struct budget budget = {0};
	assert_ok(budget_parse(&budget, "test", SLICE("threshold slower 5% 10ms\nthreshold new off")));
	assert_ok(budget_parse_line(&budget, "test", slice_from_string(job->rule ? job->rule : "")));
	struct run_set sets[2] = {0};
	CLEANUP(paired_result_deinit) struct paired_result result = {0};
	CLEANUP(verdict_deinit) struct verdict verdict = {0};
	struct paired_runs runs = {&sets[0], &sets[1], PAIRED_MIN_PAIRS, MAX_PAIRS, &result};
	do {
		add_pair(job, sets);
		verdict_deinit(&verdict);
		verdict = (struct verdict){0};
		assert_ok(judge_runs(&sets[0], &sets[1], &budget, &(struct judge_options){SLOWER_FAILS, true, &runs},
		                     &verdict));
	} while (result.pairs < PAIRED_MIN_PAIRS ||
	         (result.pairs < MAX_PAIRS && !verdict_fails(&verdict) && paired_open_question(&result)));

	out->length = 0;
	VECTOR_EACH(finding, &verdict.findings)
		if (finding->level == FINDING_FAILURE)
			buffer_addf(out, "%s%s", out->length ? ", " : "", finding->label);
	run_set_deinit(&sets[0]);
	run_set_deinit(&sets[1]);
	return result.pairs;
}

static void assert_failures(const struct invented_step *steps, const char *rule, const char *expected)
{
	AUTO_BUFFER struct buffer labels = {0};
	judge(&(struct invented_job){steps, 0.005, rule, 1}, &labels);
	assert_string_equal(buffer_string(&labels), expected);
}

static size_t count_outcomes(const struct invented_step *steps, double deviation, const char *outcome)
{
	AUTO_BUFFER struct buffer labels = {0};
	struct invented_job job = {steps, deviation, NULL, 7};
	size_t count = 0;
	for (int i = 0; i < 1000; i++) {
		judge(&job, &labels);
		count += strcmp(buffer_string(&labels), outcome) == 0;
	}
	return count;
}

static void repeated_looks_raise_few_false_alarms_at_any_noise(void **state)
{
	(void)state;
	static const struct invented_step steps[] = {{"cc1 a.c", {400, 400}},
	                                             {"cc1 b.c", {300, 300}},
	                                             {"xz", {250, 250}},
	                                             {"python3 x.py", {200, 200}},
	                                             {0}};
	assert_in_range(count_outcomes(steps, 0.03, ""), 995, 1000);
	assert_in_range(count_outcomes(steps, 0.2, ""), 985, 1000);
}

static void a_tenth_more_is_named_through_noise(void **state)
{
	(void)state;
	static const struct invented_step steps[] = {{"cc1 a.c", {400, 400}},
	                                             {"cc1 b.c", {300, 300}},
	                                             {"xz", {250, 250}},
	                                             {"python3 x.py", {200, 220}},
	                                             {0}};
	assert_in_range(count_outcomes(steps, 0.03, "python3 x.py"), 950, 1000);
}

static void a_clear_answer_needs_few_pairs(void **state)
{
	(void)state;
	AUTO_BUFFER struct buffer labels = {0};
	static const struct invented_step same[] = {{"xz", {500, 500}}, {0}},
	                                  doubled[] = {{"xz", {500, 1000}}, {0}};
	assert_int_equal(judge(&(struct invented_job){same, 0.002, NULL, 1}, &labels), PAIRED_MIN_PAIRS);
	assert_int_equal(judge(&(struct invented_job){doubled, 0.002, NULL, 1}, &labels), PAIRED_MIN_PAIRS);

	struct invented_job noisy = {same, 0.3, NULL, 1};
	size_t pairs = 0;
	for (int i = 0; i < 100; i++)
		pairs += judge(&noisy, &labels);
	assert_in_range(pairs, 600, 100 * MAX_PAIRS);
}

static void thresholds_and_ignored_steps_hold(void **state)
{
	(void)state;
	static const struct invented_step steps[] = {
	    {"xz", {500, 600}}, {"ld", {100, 108}}, {"tar", {900, 927}}, {0}};
	assert_failures(steps, NULL, "xz");
	assert_failures(steps, "threshold slower 30% xz", "");
	assert_failures(steps, "threshold slower off", "");
	assert_failures(steps, "ignore xz", "");
}

static void a_rise_that_is_spread_thinly_is_found_in_its_group(void **state)
{
	(void)state;
	static const struct invented_step program[] = {
	    {"cc1 a.c", {30, 39}}, {"cc1 b.c", {30, 39}}, {"cc1 c.c", {30, 39}}, {"ld", {60, 60}}, {0}};
	static const struct invented_step all[] = {
	    {"sed", {30, 39}}, {"awk", {30, 39}}, {"grep", {30, 39}}, {"daemon", {5, 5}, .lacks_cpu = true}, {0}};
	assert_failures(program, NULL, "cc1");
	assert_failures(all, NULL, VERDICT_WHOLE_RUN);
}

static void a_new_file_may_add_a_run_of_the_assembler(void **state)
{
	(void)state;
	struct invented_step steps[] = {
	    {"as", {200, 240}, {5, 6}}, {"cc1 a.c", {300, 300}}, {"cc1 new.c", {0, 300}}, {0}};
	assert_failures(steps, NULL, "");
	steps[2].ms[1] = 0;
	assert_failures(steps, NULL, "as");
}

static void a_rename_hides_nothing(void **state)
{
	(void)state;
	static const struct invented_step steps[] = {{"cc1 a/x.c", {300, 0}}, {"cc1 b/x.c", {0, 360}}, {0}};
	assert_failures(steps, NULL, "cc1 b/x.c");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
	    cmocka_unit_test(repeated_looks_raise_few_false_alarms_at_any_noise),
	    cmocka_unit_test(a_tenth_more_is_named_through_noise),
	    cmocka_unit_test(a_clear_answer_needs_few_pairs),
	    cmocka_unit_test(thresholds_and_ignored_steps_hold),
	    cmocka_unit_test(a_rise_that_is_spread_thinly_is_found_in_its_group),
	    cmocka_unit_test(a_new_file_may_add_a_run_of_the_assembler),
	    cmocka_unit_test(a_rename_hides_nothing),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
