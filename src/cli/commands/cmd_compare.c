/* exectime compare: run a command on the old and the new code at once, and gate on small slowdowns. */
#include <unistd.h>

#include "../command.h"
#include "../files.h"
#include "../gate_input.h"
#include "../reading.h"
#include "../verdict_options.h"
#include "base/output.h"
#include "compare/rounds.h"
#include "report/compare_report.h"

#define NOT_GIVEN SIZE_MAX

struct compare_settings {
	const char *git_ref, *prepare;
	size_t pairs;
	bool in_turns, quiet;
	struct verdict_options verdict;
	struct gate_options gate;
};

#define FIELD(name) offsetof(struct compare_settings, name)

static const struct option_spec side_specs[] = {
    {"git", 0, OPTION_TEXT, FIELD(git_ref), "REF",
     "compare this commit with the tracked files of the working tree, both in temporary copies"},
    {"prepare", 0, OPTION_TEXT, FIELD(prepare), "CMD",
     "run this shell command on each side before each pair, such as 'make clean'; it is not measured"},
    {"pairs", 0, OPTION_NUMBER, FIELD(pairs), "N",
     "measure exactly N pairs (default: 3 to 10, until the answer is clear; 5 in turns)"},
    {"in-turns", 0, OPTION_FLAG, FIELD(in_turns), NULL,
     "never run both sides at once, for a command that needs a port or a lock; it misses small slowdowns"},
    {"quiet", 'q', OPTION_FLAG, FIELD(quiet), NULL, "show no progress"},
    {0},
};

static const struct option_group groups[] = {
    {"Sides", side_specs, 0},
    {"Comparison", verdict_rule_specs, FIELD(verdict)},
    {"Budgets", verdict_budget_specs, FIELD(verdict)},
    {"Output", verdict_output_specs, FIELD(verdict)},
    {"Runs", gate_option_specs, FIELD(gate)},
    {"General", general_option_specs, FIELD(gate.general)},
    {0},
};

struct compare_context {
	const struct compare_settings *settings;
	struct gate_input input;
};

static struct error *add_log(void *untyped_context, enum side_index side, const char *path, bool applies_limits,
                             struct run_set *set)
{
	struct compare_context *context = untyped_context;
	AUTO_FREE char *name = xasprintf("the %s side", side_name(side));
	return gate_read_named_run(&context->input, name, path, applies_limits, set);
}

static struct error *read_log(void *untyped_context, const char *path, struct model_consumer consumer)
{
	const struct compare_context *context = untyped_context;
	CLEANUP(reading_deinit) struct reading reading;
	return reading_read_one(&(struct arguments){&path, 1},
	                        &(struct reading_request){&context->settings->gate.general, consumer}, &reading);
}

static void report_progress(void *untyped_context, const char *message)
{
	const struct compare_context *context = untyped_context;
	if (!context->settings->quiet)
		shared_print_message("", message);
}

/* Removes duplicates from index `kept` on, since every run of a side tends to give the same warnings. */
static void drop_repeats(struct strings *warnings, size_t kept)
{
	CLEANUP(map_deinit) struct map seen = {0};
	for (size_t i = kept; i < warnings->count; i++) {
		char *warning = warnings->items[i];
		bool *is_seen = map_obtain(&seen, slice_from_string(warning), sizeof(*is_seen));
		if (*is_seen)
			free(warning);
		else
			warnings->items[kept++] = warning;
		*is_seen = true;
	}
	warnings->count = kept;
}

static struct error *run_rounds(struct compare_context *context, const struct arguments *operands,
                                struct rounds *rounds)
{
	const struct compare_settings *settings = context->settings;
	size_t folder_count = settings->git_ref ? 0 : SIDES;
	AUTO_FREE const char **words = xcalloc(operands->count + SIDES, sizeof(*words));
	memcpy(words, operands->items, operands->count * sizeof(*words));
	struct sides_request sides_request = {words + folder_count,
	                                      {words[0], words[1]},
	                                      settings->git_ref,
	                                      settings->prepare,
	                                      settings->gate.allow_failure};
	struct rounds_request request = {.pairs = settings->pairs == NOT_GIVEN ? 0 : settings->pairs,
	                                 .in_turns = settings->in_turns,
	                                 .budget = context->input.budget,
	                                 .judge = settings->verdict.judge,
	                                 .add_log = add_log,
	                                 .read_log = read_log,
	                                 .report_progress = report_progress,
	                                 .context = context};

	struct strings *warnings = &context->input.warnings;
	struct sides *sides;
	struct error *error = sides_open(&sides_request, warnings, &sides);
	/* A warning about the sides may be a reason to stop at once. */
	shared_print_warnings(warnings);
	size_t printed = warnings->count;
	if (!error)
		error = rounds_run(&request, sides, rounds, warnings);
	VECTOR_EACH(line, sides_last_output(sides))
		shared_print_message("| ", *line);
	sides_close(sides, warnings);
	drop_repeats(warnings, printed);
	for (size_t i = printed; i < warnings->count; i++)
		shared_print_message("warning: ", warnings->items[i]);
	return error;
}

static struct error *write_verdict(const struct compare_context *context, const struct rounds *rounds)
{
	const struct compare_settings *settings = context->settings;
	CLEANUP(compare_report_deinit) struct compare_report report;
	compare_report_init(&report, &(struct compare_view){&rounds->paired, &rounds->verdict, settings->in_turns,
	                                                    settings->verdict.limit});
	return verdict_options_write(
	    &settings->verdict,
	    (struct verdict_view){&rounds->verdict, &context->input.warnings, .extra = &report.extra},
	    settings->gate.general.color);
}

static struct error *check_output(const char *path, const struct compare_settings *settings,
                                  const struct arguments *operands)
{
	TRY(files_check_not_named(path, ".", operands));
	for (size_t side = 0; !settings->git_ref && side < SIDES; side++)
		TRY(files_check_not_named(path, operands->items[side], operands));
	/* Opening a FIFO now would use up its reader. */
	if (!path || access(path, F_OK) == 0)
		return NULL;
	CLEANUP(output_deinit) struct output output = {0};
	return output_open(&output, path);
}

/* A mistake should not show only after the first pair, which may take an hour. */
static struct error *check_usage(const struct compare_settings *settings, const struct arguments *operands)
{
	if (operands->count <= (settings->git_ref ? 0 : SIDES))
		return error_format("give two folders and a command, as in `exectime compare old new -- make`, or "
		                    "`exectime compare --git main -- make`");
	if (settings->pairs == 0)
		return error_format("--pairs cannot be 0; give 1 or more");
	CLEANUP(filter_deinit) struct filter filter = {0};
	TRY(shared_make_filter(&settings->gate.filter, &filter));
	TRY(check_output(settings->verdict.output, settings, operands));
	for (enum format format = 0; format < FORMAT_COUNT; format++)
		TRY(check_output(settings->verdict.copies[format], settings, operands));
	return verdict_options_check_outputs(&settings->verdict, &(struct arguments){0});
}

/* A stray word, as in `--same-runner true`, would otherwise become the command that is measured. */
static struct error *check_before_dashes(const void *untyped_settings, const struct arguments *operands)
{
	const struct compare_settings *settings = untyped_settings;
	size_t folder_count = settings->git_ref ? 0 : SIDES;
	if (operands->count > folder_count)
		return error_format("unexpected '%s' before '--'; the whole command goes after it",
		                    operands->items[folder_count]);
	return operands->count < folder_count ? error_format("give two folders before '--', or --git REF") : NULL;
}

static struct error *run(const void *untyped_settings, const struct arguments *operands, int *status)
{
	const struct compare_settings *settings = untyped_settings;
	TRY(check_usage(settings, operands));
	CLEANUP(budget_deinit) struct budget budget = {0};
	if (!settings->in_turns)
		TRY(rounds_add_default_thresholds(&budget));
	TRY(verdict_options_add_rules(&settings->verdict, &budget));

	CLEANUP(rounds_deinit) struct rounds rounds = {0};
	struct compare_context context = {settings, {&settings->gate, &budget, .is_compared = true}};
	struct error *error = run_rounds(&context, operands, &rounds);
	if (!error) {
		error = write_verdict(&context, &rounds);
		*status = verdict_fails(&rounds.verdict) ? STATUS_GATE_FAILED : STATUS_DONE;
	}
	strings_deinit(&context.input.warnings);
	return error;
}

const struct command compare_command = {
    .name = "compare",
    .usage = "[OPTIONS] (OLD_DIR NEW_DIR | --git REF) -- COMMAND...",
    .summary = "run a command on old and new code at once, and fail on a small slowdown",
    .description =
        "Runs COMMAND in both folders at the same time, held in step at each exec. The two execs of a\n"
        "large step share a core, so that both meet the same noise. A step fails if its CPU time rose by\n"
        "over 5% and 10ms, beyond doubt. Waits, parallelism, new steps, counts and budgets are judged as\n"
        "by `exectime check`, on runs of each side alone.\n"
        "\n"
        "The status is 0 for a pass, 1 for a regression, and 2 if there can be no verdict.\n",
    .options = groups,
    .defaults = &(const struct compare_settings){.pairs = NOT_GIVEN, .verdict = VERDICT_OPTION_DEFAULTS},
    .settings_size = sizeof(struct compare_settings),
    .run = run,
    .check_before_dashes = check_before_dashes,
};
