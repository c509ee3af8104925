/* exectime check: the gate. */
#include "base/output.h"
#include "command.h"
#include "files.h"
#include "gate/judge.h"
#include "gate_input.h"
#include "report/verdict_report.h"

enum check_format {
	FORMAT_TEXT,
	FORMAT_JSON,
	FORMAT_MARKDOWN,
	FORMAT_JUNIT,
	FORMAT_GITHUB,
	FORMATS,
};

struct check_settings {
	struct arguments baselines, budgets, rules, thresholds;
	int64_t max_total_ns, max_exec_ns;
	size_t max_execs;
	struct judge_options compare;
	int format;
	const char *output;
	const char *copies[FORMATS];
	size_t limit;
	bool no_redact;
	struct gate_options gate;
};

#define FIELD(name) offsetof(struct check_settings, name)

static const struct option_spec comparison_specs[] = {
    {"baseline", 0, OPTION_TEXTS, FIELD(baselines), "FILE_OR_RUN",
     "the old side: a file from `exectime baseline`, a run, or a quoted wildcard such as 'old/*.log'; "
     "may be repeated"},
    {"threshold", 0, OPTION_TEXTS, FIELD(thresholds), "TEXT",
     "change the rule count, new, gross, slower or memory, as in 'slower 30% 100ms' or 'gross off ld *'; "
     "may be repeated"},
    {"slower", 0, OPTION_CHOICE, FIELD(compare.slower), "auto|fail|warn",
     "what a small slowdown does (default: fail if the sides were recorded in the same hour, else warn)"},
    {"same-runner", 0, OPTION_FLAG, FIELD(compare.same_runner), NULL,
     "blame steps even when everything is slower across the board"},
    {0},
};

static const struct option_spec budget_specs[] = {
    {"max-total", 0, OPTION_DURATION, FIELD(max_total_ns), "DURATION",
     "fail if the run takes longer, such as " DURATION_EXAMPLES},
    {"max-exec", 0, OPTION_DURATION, FIELD(max_exec_ns), "DURATION",
     "fail if any exec takes longer, its children's time included"},
    {"max-execs", 0, OPTION_NUMBER, FIELD(max_execs), "N", "fail if there are more execs"},
    {"budget", 0, OPTION_TEXTS, FIELD(budgets), "FILE", "read rules from a file; may be repeated"},
    {"rule", 0, OPTION_TEXTS, FIELD(rules), "LINE",
     "one line of a budget, such as 'max-self 5s cc1', 'max-count 40 sed', 'forbid curl' or 'ignore sleep'; "
     "may be repeated"},
    {0},
};

static const struct option_spec output_specs[] = {
    {"format", 0, OPTION_CHOICE, FIELD(format), "text|json|markdown|junit|github", "default: text"},
    {"output", 'o', OPTION_TEXT, FIELD(output), "FILE", "write that to a file instead of standard output"},
    {"json", 0, OPTION_TEXT, FIELD(copies[FORMAT_JSON]), "FILE", "also write JSON"},
    {"markdown", 0, OPTION_TEXT, FIELD(copies[FORMAT_MARKDOWN]), "FILE", "also write Markdown"},
    {"junit", 0, OPTION_TEXT, FIELD(copies[FORMAT_JUNIT]), "FILE", "also write JUnit XML"},
    {"github", 0, OPTION_TEXT, FIELD(copies[FORMAT_GITHUB]), "FILE",
     "also write GitHub annotations; - is standard output, where the runner looks for them"},
    {"limit", 'n', OPTION_LIMIT, FIELD(limit), "N|all",
     "findings in each section of text and Markdown (default: 10)"},
    {"no-redact", 0, OPTION_FLAG, FIELD(no_redact), NULL,
     "do not mask likely secrets in Markdown, JUnit and annotations"},
    {0},
};

static const struct option_group groups[] = {
    {"Comparison", comparison_specs, 0},
    {"Budgets", budget_specs, 0},
    {"Output", output_specs, 0},
    {"Runs", gate_option_specs, FIELD(gate)},
    {"General", general_option_specs, FIELD(gate.general)},
    {0},
};

static struct error *make_budget(const struct check_settings *settings, struct budget *budget)
{
	VECTOR_EACH(path, &settings->budgets)
		TRY(gate_read_budget(*path, budget));
	VECTOR_EACH(line, &settings->rules)
		TRY(budget_parse_line(budget, "--rule", slice_from_string(*line)));
	VECTOR_EACH(text, &settings->thresholds) {
		AUTO_FREE char *line = xasprintf("threshold %s", *text);
		TRY(budget_parse_line(budget, "--threshold", slice_from_string(line)));
	}
	if (settings->max_total_ns != UNKNOWN)
		budget_add_limit(budget, "max-total", settings->max_total_ns);
	if (settings->max_exec_ns != UNKNOWN)
		budget_add_limit(budget, "max-exec", settings->max_exec_ns);
	if (settings->max_execs != SIZE_MAX)
		budget_add_limit(budget, "max-execs", (int64_t)settings->max_execs);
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
	TRY(gate_read_baselines(input, &settings->baselines, &old));
	TRY(gate_read_runs(input, operands, true, &new));
	run_set_warn_of_shared_runs(&old, &new, &input->warnings);
	if (input->is_compared)
		TRY(judge_runs(&old, &new, input->budget, &settings->compare, verdict));
	TRY(budget_judge(input->budget, &new, verdict, &input->warnings));
	verdict_finish(verdict, &old, &new);
	return NULL;
}

static struct error *write_verdict(const struct verdict_view *view, enum check_format format, const char *path)
{
	static void (*const writers[FORMATS])(const struct verdict_view *, FILE *) = {
	    verdict_report_write_text, verdict_report_write_json, verdict_report_write_markdown,
	    verdict_report_write_junit, verdict_report_write_github};
	CLEANUP(output_deinit) struct output output = {0};
	TRY(output_open(&output, path));
	writers[format](view, output.file);
	return output_commit(&output);
}

static struct error *check_outputs(const struct check_settings *settings, const struct arguments *operands)
{
	const struct arguments *inputs[] = {operands, &settings->baselines, &settings->budgets};
	for (size_t i = 0; i < COUNT_OF(inputs); i++) {
		TRY(files_check_output(settings->output, inputs[i]));
		for (enum check_format format = 0; format < FORMATS; format++)
			TRY(files_check_output(settings->copies[format], inputs[i]));
	}
	return NULL;
}

static struct error *run(const void *untyped_settings, const struct arguments *operands, int *status)
{
	const struct check_settings *settings = untyped_settings;
	TRY(check_outputs(settings, operands));
	CLEANUP(budget_deinit) struct budget budget = {0};
	CLEANUP(verdict_deinit) struct verdict verdict = {0};
	struct gate_input input = {&settings->gate, &budget, .is_compared = settings->baselines.count};
	struct error *error = judge(settings, operands, &input, &verdict);
	shared_print_warnings(&input.warnings);

	if (!error) {
		struct verdict_view view = {&verdict, &input.warnings, settings->limit, settings->gate.general.color,
		                            !settings->no_redact};
		/* One output that cannot be written does not cost the others. */
		error = write_verdict(&view, settings->format, settings->output);
		for (enum check_format format = 0; format < FORMATS; format++)
			if (settings->copies[format])
				error = error_first(error, write_verdict(&view, format, settings->copies[format]));
		*status = verdict_fails(&verdict) ? STATUS_GATE_FAILED : STATUS_DONE;
	}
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
    .defaults =
        &(const struct check_settings){
            .max_total_ns = UNKNOWN, .max_exec_ns = UNKNOWN, .max_execs = SIZE_MAX, .limit = 10},
    .settings_size = sizeof(struct check_settings),
    .run = run,
};
