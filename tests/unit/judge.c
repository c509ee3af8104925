/* The gate's rules, as tables of invented runs and the failures that they must give. */
#include "../support/unit.h"

#include "gate/judge.h"

#define MAX_STEPS 6

/* Each array has the old side's value and the new side's. */
struct invented_step {
	const char *label; /* "%d" in it is replaced by the number of the copy */
	double ms[2];      /* self time; 0 if the side lacks the step */
	double cpu_ms[2];  /* 0 if it is not known, as for the next two */
	int mib[2];
	uint32_t arguments[2];
	double timer_ms[2]; /* 0 if it did not sleep */
	int count[2];       /* 0 stands for 1 */
	int copies;         /* likewise */
};

struct gate_case {
	const char *name;
	const char *failures; /* "RULE LABEL, ...", the heaviest first */
	struct invented_step steps[MAX_STEPS];
	size_t runs;         /* on each side; 0 stands for 1 */
	double slowdown;     /* of everything on the new side; 0 stands for 1 */
	double jobs[2];      /* how many steps run at once; likewise */
	double core_wait[2]; /* the share of self time that was spent waiting for one of two cores */
	const char *rule;    /* a line of a budget */
};

/* Every job has these too. */
static const struct invented_step small_tools = {"tool%d", {30, 30}, .copies = 4};

static int64_t measure(double value, double unit)
{
	return value > 0 ? (int64_t)(value * unit) : UNKNOWN;
}

static void add_step(struct run_set *set, const struct invented_step *given, size_t side, double scale)
{
	for (int copy = 0; given->ms[side] > 0 && copy < MAX(given->copies, 1); copy++) {
		const char *mark = strstr(given->label, "%d");
		AUTO_FREE char *label =
		    mark ? xasprintf("%.*s%d%s", (int)(mark - given->label), given->label, copy, mark + 2)
		         : xstrdup(given->label);
		struct step *step = run_set_step(set, slice_from_string(label), set->runs.count + 1);
		step->program_length = (uint32_t)strcspn(label, " ");
		step->names_source = slice_ends_with(slice_from_string(label), ".c");
		struct sample *sample = &step->samples.items[set->runs.count];
		sample->of[METRIC_COUNT] = MAX(given->count[side], 1);
		sample->of[METRIC_SELF] = measure(given->ms[side], scale * NS_PER_MS);
		sample->of[METRIC_CPU] = measure(given->cpu_ms[side], scale * NS_PER_MS);
		sample->of[METRIC_MEMORY] = measure(given->mib[side], 1 << 20);
		sample->of[METRIC_TIMER] = (int64_t)(given->timer_ms[side] * NS_PER_MS);
		sample->arguments_digest = given->arguments[side];
	}
}

static void add_runs(struct run_set *set, const struct gate_case *given, size_t side)
{
	static const double jitter[] = {1, 1.02, 0.98, 1.01, 0.99};
	for (size_t run = 0; run < MAX(given->runs, 1); run++) {
		double scale = jitter[run] * (side && given->slowdown > 0 ? given->slowdown : 1);
		add_step(set, &small_tools, side, scale);
		for (const struct invented_step *step = given->steps; step->label; step++)
			add_step(set, step, side, scale);
		VECTOR_PUSH(&set->runs, {.name = xstrdup("invented"), .millicores = 2000, .start = RUN_START_SEEN});
		run_set_pad(set);
		double work_ns = (double)run_set_work_ns(set, run);
		set->runs.items[run].total_ns = (int64_t)(work_ns / MAX(given->jobs[side], 1));
		for (struct step *step = map_first(&set->steps); step; step = map_next(step)) {
			int64_t *of = step->samples.items[run].of;
			of[METRIC_CORE_WAIT] = (int64_t)((double)of[METRIC_SELF] * given->core_wait[side]);
		}
	}
}

static void check_cases(const struct gate_case *cases)
{
	for (const struct gate_case *given = cases; given->name; given++) {
		CLEANUP(run_set_deinit) struct run_set old = {0};
		CLEANUP(run_set_deinit) struct run_set new = {0};
		CLEANUP(budget_deinit) struct budget budget = {0};
		CLEANUP(verdict_deinit) struct verdict verdict = {0};
		add_runs(&old, given, 0);
		add_runs(&new, given, 1);
		assert_ok(budget_parse_line(&budget, "test", slice_from_string(given->rule ? given->rule : "")));
		assert_ok(judge_runs(&old, &new, &budget, &(struct judge_options){0}, &verdict));
		verdict_finish(&verdict, &old, &new);

		AUTO_BUFFER struct buffer failures = {0};
		VECTOR_EACH(finding, &verdict.findings)
			if (finding->level == FINDING_FAILURE)
				buffer_addf(&failures, "%s%s %s", failures.length ? ", " : "", finding->rule, finding->label);
		if (strcmp(buffer_string(&failures), given->failures) != 0)
			fail_msg("%s: expected '%s', got '%s'", given->name, given->failures, buffer_string(&failures));
	}
}

static void each_rule_fires_from_its_threshold(void **state)
{
	(void)state;
	static const struct gate_case cases[] = {
	    {"19 more execs", "", {{"sed", {40, 78}, .count = {20, 39}}}},
	    {"20 more execs", "count sed", {{"sed", {40, 80}, .count = {20, 40}}}},
	    {"a tenth more execs", "", {{"sed", {400, 440}, .count = {400, 440}}}},
	    {"a small new step", "", {{"lint", {0, 95}}}},
	    {"a new step", "new lint", {{"lint", {0, 105}}}},
	    {"under three times as long", "", {{"xz", {400, 1150}}}},
	    {"over three times as long", "gross xz", {{"xz", {400, 1250}}}},
	    {"a short step that is five times as long", "", {{"xz", {100, 500}}}},
	    {"twice the CPU time", "gross xz", {{"xz", {400, 850}, {400, 850}}}},
	    {"other arguments at little cost", "", {{"xz", {800, 1200}, .arguments = {1, 2}}}},
	    {"other arguments at a cost", "changed xz", {{"xz", {800, 1400}, .arguments = {1, 2}}}},
	    {"the main step runs twice", "changed pytest", {{"pytest", {3000, 6000}, .count = {1, 2}}}},
	    {"a little more memory", "", {{"ld", {50, 50}, .mib = {200, 290}}}},
	    {"more memory", "memory ld", {{"ld", {50, 50}, .mib = {200, 310}}}},
	    {"a slightly longer sleep", "", {{"db", {1000, 1200}, .timer_ms = {1000, 1200}}}},
	    {"a longer sleep", "wait db", {{"db", {1000, 1300}, .timer_ms = {1000, 1300}}}},
	    {"a first sleep", "wait xz", {{"xz", {9000, 9200}, .timer_ms = {0, 200}}}},
	    {"more polls in one run",
	     "",
	     {{"poll", {300, 600}, .timer_ms = {300, 600}, .count = {3, 6}}, {"xz", {900, 900}}}},
	    {"more polls in every run",
	     "wait poll",
	     {{"poll", {300, 600}, .timer_ms = {300, 600}, .count = {3, 6}}},
	     3},
	    {"30% in one run", "", {{"xz", {400, 520}}}},
	    {"30% in five runs", "slower xz", {{"xz", {400, 520}}}, 5},
	    {"15% in five runs", "", {{"xz", {400, 460}}}, 5},
	    {"fewer jobs", "parallelism (whole run)", {{"cc1 f%d.c", {300, 300}, .copies = 8}}, .jobs = {4, 1}},
	    {"a third longer with fewer jobs",
	     "parallelism (whole run)",
	     {{"cc1 f%d.c", {300, 300}, .copies = 12}},
	     .jobs = {4, 3}},
	    {"fewer jobs on a slower machine",
	     "parallelism (whole run)",
	     {{"cc1 f%d.c", {300, 300}, .copies = 8}},
	     1,
	     2,
	     {2, 1}},
	    {"fewer jobs on a busy machine",
	     "parallelism (whole run)",
	     {{"cc1 f%d.c", {300, 300}, .copies = 8}},
	     1,
	     0.5,
	     {2, 1},
	     {0.5}},
	    {"fewer jobs, but one for each core",
	     "",
	     {{"cc1 f%d.c", {300, 300}, .copies = 8}},
	     1,
	     0.25,
	     {8, 2},
	     {0.75}},
	    {"less work in fewer jobs", "", {{"cc1 f%d.c", {300, 300}, .copies = 8}}, 1, 0.4, {2, 1}},
	    {"more jobs", "", {{"cc1 f%d.c", {300, 300}, .copies = 8}}, .jobs = {1, 4}},
	    {"a rule that is off", "", {{"xz", {400, 4000}}}, .rule = "threshold gross off xz"},
	    {"an ignored step", "", {{"lint", {0, 900}}}, .rule = "ignore lint"},
	    {0},
	};
	check_cases(cases);
}

static void a_slower_machine_excuses_only_what_kept_pace(void **state)
{
	(void)state;
	static const struct gate_case cases[] = {
	    {"everything alike", "", {{"xz", {400, 400}, {400, 400}}, {"ld", {300, 300}, {300, 300}}}, 1, 4},
	    {"everything alike in five runs", "", {{"xz", {400, 400}}, {"ld", {300, 300}}}, 5, 1.5},
	    {"one step far more", "gross xz", {{"xz", {400, 1600}}, {"ld", {300, 300}}}, 1, 4},
	    {"a step that waited for a core", "", {{"xz", {400, 1600}}}, .core_wait = {0, 0.75}},
	    {"two slower steps", "gross xz, gross ld", {{"xz", {400, 1600}}, {"ld", {300, 1200}}}},
	    {"other arguments that cost nothing", "", {{"xz", {800, 800}, .arguments = {1, 2}}}, 1, 2.5},
	    {0},
	};
	check_cases(cases);
}

static void steps_are_judged_together(void **state)
{
	(void)state;
	static const struct gate_case cases[] = {
	    {"a compiler that is slower on each small file", "gross cc1", {{"cc1 f%d.c", {30, 120}, .copies = 40}}},
	    {"and on each large one", "gross cc1", {{"cc1 f%d.c", {300, 2400}, .copies = 9}}},
	    {"other flags for each file",
	     "changed cc1",
	     {{"cc1 f%d.c", {90, 180}, .arguments = {1, 2}, .copies = 9}}},
	    {"one slow file", "gross cc1 a.c", {{"cc1 f%d.c", {30, 30}, .copies = 9}, {"cc1 a.c", {300, 3000}}}},
	    {"more memory for each file", "memory cc1", {{"cc1 f%d.c", {300, 300}, .mib = {40, 140}, .copies = 9}}},
	    {"many slightly longer sleeps",
	     "wait (whole run)",
	     {{"db%d", {100, 150}, .timer_ms = {100, 150}, .copies = 9}}},
	    {"small new scripts", "new sh", {{"sh old.sh", {900, 900}}, {"sh s%d.sh", {0, 40}, .copies = 3}}},
	    {"small new programs", "new (whole run)", {{"xz", {900, 900}}, {"lint%d", {0, 40}, .copies = 8}}},
	    {"and a vanished one", "new (whole run)", {{"xz", {90, 0}}, {"lint%d", {0, 40}, .copies = 8}}},
	    {"the same in a long job", "", {{"xz", {90000, 90000}}, {"lint%d", {0, 40}, .copies = 8}}},
	    {"many tiny new programs", "count (whole run)", {{"probe%d", {0, 1}, .copies = 50}}},
	    {0},
	};
	check_cases(cases);
}

static void ordinary_growth_passes(void **state)
{
	(void)state;
	const struct invented_step files = {"cc1 f%d.c", {200, 200}, .copies = 12};
	const struct gate_case cases[] = {
	    {"one more file", "", {files, {"cc1 extra.c", {0, 300}}}},
	    {"a costly file", "new cc1 extra.c", {files, {"cc1 extra.c", {0, 900}}}},
	    {"many more files", "new cc1", {files, {"cc1 extra%d.c", {0, 200}, .copies = 9}}},
	    {"the assembler runs for each new file",
	     "",
	     {{"cc1 f%d.c", {200, 200}, .copies = 90},
	      {"cc1 new%d.c", {0, 200}, .copies = 25},
	      {"as", {900, 1150}, .count = {90, 115}}}},
	    {"a script", "new sh extra.sh", {{"sh s%d.sh", {200, 200}, .copies = 12}, {"sh extra.sh", {0, 200}}}},
	    {0},
	};
	check_cases(cases);
}

static void a_faster_job_may_run_more_execs(void **state)
{
	(void)state;
	const struct invented_step polls = {"sleep", {0, 250}, .count = {0, 25}};
	const struct gate_case cases[] = {
	    {"polls in place of a fixed wait", "", {polls, {"pause", {1500, 0}}}},
	    {"polls that save nothing", "count sleep", {polls, {"pause", {1500, 1500}}}},
	    {"a quicker program", "", {{"python3 gen.py", {2000, 0}}, {"protoc", {0, 500}}}},
	    {"work that is split and runs at once", "", {{"gzip", {2000, 2200}, .count = {1, 40}}}, .jobs = {1, 2}},
	    {"work that is only split", "count gzip", {{"gzip", {2000, 2200}, .count = {1, 40}}}},
	    {"a saving does not excuse a slower step", "gross xz", {{"xz", {400, 1300}}, {"pause", {5000, 0}}}},
	    {0},
	};
	check_cases(cases);
}

static void only_the_accepted_step_passes(void **state)
{
	(void)state;
	static const struct gate_case cases[] = {
	    {"one of two", "new lint", {{"docs", {0, 900}}, {"lint", {0, 400}}}, .rule = "accept docs"},
	    {"a program", "", {{"cc1 f%d.c", {30, 120}, .copies = 40}}, .rule = "accept cc1"},
	    {"one member of a group",
	     "gross cc1",
	     {{"cc1 f%d.c", {30, 120}, .copies = 40}},
	     .rule = "accept cc1 f1.c"},
	    {"small steps", "", {{"lint%d", {0, 40}, .copies = 8}}, .rule = "accept lint*"},
	    {"fewer jobs",
	     "",
	     {{"cc1 f%d.c", {300, 300}, .copies = 8}},
	     .jobs = {4, 1},
	     .rule = "accept (whole run)"},
	    {"the whole run is not each step", "new lint", {{"lint", {0, 400}}}, .rule = "accept (whole run)"},
	    {0},
	};
	check_cases(cases);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
	    cmocka_unit_test(each_rule_fires_from_its_threshold),
	    cmocka_unit_test(a_slower_machine_excuses_only_what_kept_pace),
	    cmocka_unit_test(steps_are_judged_together),
	    cmocka_unit_test(ordinary_growth_passes),
	    cmocka_unit_test(a_faster_job_may_run_more_execs),
	    cmocka_unit_test(only_the_accepted_step_passes),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
