/* exectime baseline: saves what each label cost, for `check` to compare with. */
#include "report/baseline_writer.h"

#include "../command.h"
#include "../files.h"
#include "../gate_input.h"
#include "base/output.h"
#include "steps/comparable.h"

struct baseline_settings {
	const char *output;
	struct gate_options gate;
};

static const struct option_spec specs[] = {
    {"output", 'o', OPTION_TEXT, offsetof(struct baseline_settings, output), "FILE",
     "where to save it (default: standard output)"},
    {0},
};

static const struct option_group groups[] = {
    {"Output", specs, 0},
    {"Runs", gate_option_specs, offsetof(struct baseline_settings, gate)},
    {"General", general_option_specs, offsetof(struct baseline_settings, gate.general)},
    {0},
};

static struct error *save(const struct baseline_settings *settings, const struct arguments *operands,
                          struct gate_input *input)
{
	CLEANUP(run_set_deinit) struct run_set set = {0};
	TRY(gate_read_runs(input, operands, false, &set));
	TRY(comparable_check(&set, &(struct run_set){0}));
	VECTOR_EACH(pattern, &settings->gate.filter.match)
		strings_addf(&set.match, "%s", *pattern);
	VECTOR_EACH(pattern, &settings->gate.filter.exclude)
		strings_addf(&set.exclude, "%s", *pattern);
	CLEANUP(output_deinit) struct output output = {0};
	TRY(output_open(&output, settings->output));
	baseline_write(&set, output.file);
	return output_commit(&output);
}

static struct error *run(const void *untyped_settings, const struct arguments *operands, int *status)
{
	(void)status;
	const struct baseline_settings *settings = untyped_settings;
	TRY(files_check_output(settings->output, OUTPUT_BASELINE, operands));
	CLEANUP(budget_deinit) struct budget no_budget = {0};
	struct gate_input input = {&settings->gate, &no_budget, .is_compared = true};
	struct error *error = save(settings, operands, &input);
	shared_print_warnings(&input.warnings);
	strings_deinit(&input.warnings);
	return error;
}

const struct command baseline_command = {
    .name = "baseline",
    .usage = "[OPTIONS] -o FILE RUN...",
    .summary = "save runs as a small file for the gate to compare with",
    .description =
        "Saves the count, self time, CPU time and peak memory of each label in each run, as sorted JSON\n"
        "that is fit to commit. `exectime check --baseline FILE` compares new runs with it.\n",
    .options = groups,
    .defaults = &(const struct baseline_settings){0},
    .settings_size = sizeof(struct baseline_settings),
    .run = run,
};
