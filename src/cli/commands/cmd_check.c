/* exectime check: the gate. */
#include "../command.h"
#include "../gate_input.h"
#include "../verdict_options.h"
#include "steps/comparable.h"

struct check_settings {
	struct arguments baselines;
	struct verdict_options verdict;
	struct gate_options gate;
};

#define FIELD(name) offsetof(struct check_settings, name)

static const struct option_spec baseline_specs[] = {
    {"baseline", 0, OPTION_TEXTS, FIELD(baselines), "FILE_OR_RUN",
     "the old side: a file from `exectime baseline`, a run, or a quoted wildcard such as 'old/*.log'; "
     "may be repeated"},
    {0},
};

static const struct option_group groups[] = {
    {"Baseline", baseline_specs, 0},
    {"Comparison", verdict_rule_specs, FIELD(verdict)},
    {"Budgets", verdict_budget_specs, FIELD(verdict)},
    {"Output", verdict_output_specs, FIELD(verdict)},
    {"Runs", gate_option_specs, FIELD(gate)},
    {"General", general_option_specs, FIELD(gate.general)},
    {0},
};

static struct error *make_budget(const struct check_settings *settings, struct budget *budget)
{
	TRY(verdict_options_add_rules(&settings->verdict, budget));
	if (!settings->baselines.count && !budget_has_limits(budget))
		return error_format("there is no rule to check; give --baseline, a --budget with a limit, --max-total, "
		                    "--max-exec or --max-execs");
	return NULL;
}

static bool in_same_folder(const char *a, const char *b)
{
	struct slice one = slice_from_string(a), other = slice_from_string(b);
	return slice_equals(slice_take(one, one.length - slice_basename(one).length),
	                    slice_take(other, other.length - slice_basename(other).length));
}

/* Whether the names differ only in digits, as "old-1.log" and "old-2.log" do. */
static bool in_same_series(const char *a, const char *b)
{
	for (;; a++, b++) {
		a += strspn(a, "0123456789");
		b += strspn(b, "0123456789");
		if (*a != *b || !*a)
			return *a == *b;
	}
}

/*
 * The shell turns an unquoted wildcard after --baseline
 * into one old run and several new ones, which would pass.
 */
static struct error *check_sides(const struct check_settings *settings, const struct arguments *operands)
{
	if (settings->baselines.count != 1 || operands->count < 2)
		return NULL;
	const char *old = settings->baselines.items[0], *first = operands->items[0];
	const char *last = operands->items[operands->count - 1];
	if (!in_same_folder(old, first) || !in_same_series(old, first) || in_same_series(old, last) ||
	    strcmp(old, first) >= 0)
		return NULL;
	return error_format("'%s' would count as a new run, but looks like an old one; quote the wildcard after "
	                    "--baseline, or if it is new, put it last",
	                    first);
}

static struct error *judge(const struct check_settings *settings, const struct arguments *operands,
                           struct gate_input *input, struct verdict *verdict)
{
	CLEANUP(run_set_deinit) struct run_set old = {0};
	CLEANUP(run_set_deinit) struct run_set new = {0};
	TRY(check_sides(settings, operands));
	TRY(make_budget(settings, input->budget));
	CLEANUP(strings_deinit) struct strings paths = {0};
	gate_expand_wildcards(&settings->baselines, &paths);
	struct arguments baselines = {(const char **)paths.items, paths.count};
	TRY(verdict_options_check_outputs(&settings->verdict, &baselines));
	TRY(gate_read_baselines(input, &baselines, &old));
	if (old.runs.count && old.runs.items[0].measures_version == 1)
		new.first_release = &old;
	TRY(gate_read_runs(input, operands, true, &new));
	comparable_warn_of_shared_runs(&old, &new, &input->warnings);
	if (input->is_compared)
		TRY(judge_runs(&old, &new, input->budget, &settings->verdict.judge, verdict));
	TRY(budget_judge(input->budget, &new, verdict, &input->warnings));
	verdict_finish(verdict, &old, &new);
	return NULL;
}

static struct error *run(const void *untyped_settings, const struct arguments *operands, int *status)
{
	const struct check_settings *settings = untyped_settings;
	TRY(verdict_options_check_outputs(&settings->verdict, operands));
	CLEANUP(budget_deinit) struct budget budget = {0};
	CLEANUP(verdict_deinit) struct verdict verdict = {0};
	struct gate_input input = {&settings->gate, &budget, .is_compared = settings->baselines.count};
	struct error *error = judge(settings, operands, &input, &verdict);
	if (!error) {
		error = verdict_options_write(&settings->verdict, (struct verdict_view){&verdict, &input.warnings},
		                              settings->gate.general.color);
		*status = verdict_fails(&verdict) ? STATUS_GATE_FAILED : STATUS_DONE;
	}
	shared_print_warnings(&input.warnings);
	strings_deinit(&input.warnings);
	return error;
}

const struct command check_command = {
    .name = "check",
    .usage = "[--baseline FILE_OR_RUN]... [--budget FILE] [OPTIONS] RUN...",
    .summary = "fail if runs are slower than a baseline or over a budget",
    .description =
        "Compares runs with a baseline, label by label, and holds them against budgets. With one run a\n"
        "side it finds new steps, many more execs and gross slowdowns; with more runs, smaller ones.\n"
        "\n"
        "The status is 0 for a pass, 1 for a regression, and 2 if there can be no verdict.\n",
    .options = groups,
    .defaults = &(const struct check_settings){.verdict = VERDICT_OPTION_DEFAULTS},
    .settings_size = sizeof(struct check_settings),
    .run = run,
};
