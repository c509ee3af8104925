/* exectime diff: why one run took longer than another. */
#include <assert.h>
#include <unistd.h>

#include "../command.h"
#include "../files.h"
#include "../reading.h"
#include "analysis/log_warnings.h"
#include "base/output.h"
#include "base/side_task.h"
#include "base/text_locale.h"
#include "export/export.h"
#include "gate/baseline.h"
#include "report/diff_report.h"

struct diff_settings {
	size_t limit;
	enum format format;
	const char *output;
	struct filter_options filter;
	struct general_options general;
};

#define FIELD(name) offsetof(struct diff_settings, name)

static const struct option_spec specs[] = {
    {"limit", 'n', OPTION_LIMIT, FIELD(limit), "N|all",
     "how many rows to show before one that sums the rest (default: 10)"},
    {"format", 0, OPTION_FORMAT, FIELD(format), "text|json|markdown|csv|html",
     "how to write the result (default: by the ending of FILE, or else text)"},
    {"output", 'o', OPTION_TEXT, FIELD(output), "FILE", "write to this file (default: standard output)"},
    {0},
};

static const struct option_group groups[] = {
    {"Options", specs, 0},
    {"Selecting execs", filter_option_specs, FIELD(filter)},
    {"General", general_option_specs, FIELD(general)},
    {0},
};

static const char *const endings[FORMAT_COUNT] = {
    [FORMAT_JSON] = ".json", [FORMAT_MARKDOWN] = ".md", [FORMAT_CSV] = ".csv", [FORMAT_HTML] = ".html"};

struct diff_side {
	const struct run *source;
	struct filter filter;
	struct reading reading;
	struct diff_run run;
};

static void side_deinit(struct diff_side *side)
{
	diff_run_deinit(&side->run);
	reading_deinit(&side->reading);
	filter_deinit(&side->filter);
}

static struct error *read_side(const struct diff_settings *settings, struct diff_side *side)
{

	const char *name = side->source->name;
	TRY(shared_make_filter(&settings->filter, &side->filter));
	if (files_start_matches(name, baseline_is_likely))
		return error_format(
		    "'%s' is JSON, not a log; diff needs two logs, and check --baseline takes a stored baseline", name);
	return reading_read(side->source, &(struct reading_request){&settings->general, .keeps_forest = true},
	                    &side->reading);
}

/* This touches only its own side, so it can run while the other side is being read. */
static void analyse_side(void *untyped)
{
	struct diff_side *side = untyped;
	struct forest *forest = &side->reading.forest;
	forest_finish(forest);
	if (!forest->execs.count)
		return;
	diff_run_init(&side->run, forest, &side->reading.summary, &side->filter, &side->reading.warnings);
	if (side->reading.summary.root_failed)
		strings_addf(&side->reading.warnings, "the command failed, so it may have stopped early");
}

static struct error *check_side(const struct diff_side *side)
{
	const struct forest *forest = &side->reading.forest;
	if (!forest->execs.count || !critical_path_is_possible(forest, &side->reading.summary))
		return error_format(
		    "'%s' has no %s, so it does not show what the run waited for; record it with " ADVICE_LEAN_STRACE,
		    side->source->name, forest->execs.count ? "fork lines" : "exec");
	return filter_check(&side->filter);
}

static struct error *read_sides(const struct diff_settings *settings, struct diff_side *old,
                                struct diff_side *new)
{
	TRY(read_side(settings, old));
	struct side_task task;
	side_task_start(&task, analyse_side, old, old->reading.forest.threads > 1);
	struct error *error = read_side(settings, new);
	if (!error)
		analyse_side(new);
	side_task_finish(&task);
	TRY(error);
	TRY(check_side(old));
	return check_side(new);
}

static void collect_warnings(const struct diff_side *old, const struct diff_side *new, const struct diff *diff,
                             struct strings *warnings)
{
	VECTOR_EACH(warning, &old->reading.warnings)
		strings_addf(warnings, "%s: %s", old->source->name, *warning);
	VECTOR_EACH(warning, &new->reading.warnings)
		strings_addf(warnings, "%s: %s", new->source->name, *warning);
	diff_run_warn_of_tracers(&old->run, &new->run, warnings);
	if (!diff->has_common_step)
		strings_addf(warnings, "the two runs have no step in common; give runs of the same command");
}

static struct error *write_diff(const struct diff_settings *settings, const struct diff_side *old,
                                const struct diff_side *new, enum format format, struct output *output)
{
	CLEANUP(diff_deinit) struct diff diff;
	diff_init(&diff, &old->run, &new->run);
	CLEANUP(strings_deinit) struct strings warnings = {0};
	collect_warnings(old, new, &diff, &warnings);
	struct document document = document_for(output->file, format, settings->general.color);
	if (settings->limit != SIZE_MAX || (format != FORMAT_JSON && format != FORMAT_CSV))
		diff_condense(&diff, settings->limit);
	diff_find_lines(&diff);
	if (format == FORMAT_HTML)
		export_html_diff(output->file,
		                 &(struct export_diff){&diff, &old->reading.summary, &new->reading.summary,
		                                       slice_from_string(old->source->name),
		                                       slice_from_string(new->source->name), &warnings});
	else if (format == FORMAT_JSON)
		diff_report_write_json(&diff, &warnings, output->file);
	else if (format == FORMAT_CSV)
		diff_report_write_csv(&diff, &document);
	else
		diff_report_write(&diff, &warnings, &document);
	struct error *error = output_commit(output);
	shared_print_warnings(&warnings);
	return error;
}

static struct error *find_two_runs(const struct arguments *operands, struct runs *runs)
{
	if (operands->count < 2)
		return error_format("diff takes two runs; give the old one and then the new one");
	if (strcmp(operands->items[0], "-") == 0 && strcmp(operands->items[1], "-") == 0)
		return error_format("standard input can be only one of the two runs; give the other as a file");
	TRY(reading_find_runs(operands, runs));
	if (runs->count != 2)
		return error_format(
		    "that is %zu run%s, and diff takes two; name two logs, or the prefixes of two `strace -ff`",
		    runs->count, plural(runs->count));
	return NULL;
}

static struct error *run_diff(const void *untyped, const struct arguments *operands, int *status)
{
	(void)status;
	const struct diff_settings *settings = untyped;
	enum format format = settings->format;
	TRY(shared_choose_format(settings->output, endings, &format));
	format = format == FORMAT_BY_NAME ? FORMAT_TEXT : format;
	if (format != FORMAT_TEXT)
		text_locale_use_utf8();
	TRY(files_check_output(settings->output, OUTPUT_REPORT, operands));
	CLEANUP(runs_deinit) struct runs runs = {0};
	TRY(find_two_runs(operands, &runs));
	assert(runs.items);
	CLEANUP(output_deinit) struct output output = {0};
	TRY(output_open(&output, settings->output));

	CLEANUP(side_deinit) struct diff_side old = {&runs.items[0]};
	CLEANUP(side_deinit) struct diff_side new = {&runs.items[1]};
	TRY(read_sides(settings, &old, &new));
	return write_diff(settings, &old, &new, format, &output);
}

const struct command diff_command = {
    .name = "diff",
    .usage = "[OPTIONS] OLD_RUN NEW_RUN",
    .summary = "why one run took longer; the rows add up to the difference",
    .description =
        "Names the few changes that explain the difference, each with its share: a flag, the number of jobs, "
        "a\n"
        "new step, a longer wait. Then it sets the rows of `exectime blame` for the two runs side by side.\n"
        "The status is 0 whatever differs.\n",
    .options = groups,
    .defaults = &(const struct diff_settings){.limit = 10, .format = FORMAT_BY_NAME},
    .settings_size = sizeof(struct diff_settings),
    .run = run_diff,
};
