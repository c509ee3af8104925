/* exectime export: the whole run, for a browser, Perfetto or a flame graph. */
#include <unistd.h>

#include "../command.h"
#include "../files.h"
#include "../reading.h"
#include "../stack_options.h"
#include "analysis/log_warnings.h"
#include "base/output.h"
#include "base/text_locale.h"
#include "export/export.h"

struct export_settings {
	enum format format;
	const char *output;
	size_t limit;
	struct filter_options filter;
	struct stack_options stacks;
	struct general_options general;
};

static const struct option_spec specs[] = {
    {"format", 0, OPTION_FORMAT, offsetof(struct export_settings, format), "perfetto|html|folded",
     "what to write (default: by the ending of FILE, which is .json, .html or .folded)"},
    {"output", 'o', OPTION_TEXT, offsetof(struct export_settings, output), "FILE",
     "write to this file (default: standard output)"},
    {"limit", 'n', OPTION_LIMIT, offsetof(struct export_settings, limit), "N|all",
     "only this many of the slowest execs (default: all)"},
    {0},
};

static const struct option_group groups[] = {
    {"Options", specs, 0},
    {"Selecting execs", filter_option_specs, offsetof(struct export_settings, filter)},
    {"Launch stacks", stack_option_specs, offsetof(struct export_settings, stacks)},
    {"General", general_option_specs, offsetof(struct export_settings, general)},
    {0},
};

static const char *const endings[FORMAT_COUNT] = {
    [FORMAT_PERFETTO] = ".json", [FORMAT_HTML] = ".html", [FORMAT_FOLDED] = ".folded"};

struct export_job {
	enum format format;
	struct output output;
	struct filter filter;
	struct reading reading;
};

static void job_deinit(struct export_job *job)
{
	reading_deinit(&job->reading);
	filter_deinit(&job->filter);
	output_deinit(&job->output);
}

static struct error *write_folded(struct export_job *job, const struct stack_options *stacks)
{
	CLEANUP(flame_deinit) struct flame flame;
	flame_init(&flame, &job->reading.forest, &job->filter, stacks->detail != STACKS_NONE);
	TRY(filter_check(&job->filter));
	if (flame.estimated_count)
		strings_addf(&job->reading.warnings,
		             "the log does not record the self time of %zu of the execs, so those with no known child "
		             "count in full and others not at all; record with " ADVICE_LEAN_STRACE,
		             flame.estimated_count);
	export_folded(job->output.file, &job->reading.forest, &flame);
	return NULL;
}

static struct error *write_timeline(struct export_job *job, const struct stack_options *stacks)
{
	struct reading *reading = &job->reading;
	CLEANUP(timeline_deinit) struct timeline timeline;
	timeline_init(&timeline, &job->reading.forest, &reading->summary, &job->filter);
	TRY(filter_check(&job->filter));
	if (!timeline.lanes.count && job->reading.forest.execs.count)
		strings_addf(&reading->warnings, "no exec passes --match, --exclude and --min");
	bool is_page = job->format == FORMAT_HTML;
	timeline_add_stacks(&timeline, stack_options_launches(stacks, &reading->summary.log), is_page,
	                    &reading->warnings);
	if (is_page)
		timeline_add_analyses(&timeline);

	struct export_source source = {&timeline, &reading->warnings, stacks->detail, job->reading.forest.threads};
	(is_page ? export_html : export_perfetto)(job->output.file, &source);
	return NULL;
}

static struct error *run_export(const void *untyped, const struct arguments *operands, int *status)
{
	(void)status;
	const struct export_settings *settings = untyped;
	CLEANUP(job_deinit)
	struct export_job job = {settings->format};
	TRY(shared_choose_format(settings->output, endings, &job.format));
	if (job.format == FORMAT_BY_NAME)
		return error_format("no format is chosen; give --format perfetto, html or folded");
	text_locale_use_utf8();
	TRY(shared_make_filter(&settings->filter, &job.filter));
	TRY(stack_options_check(&settings->stacks));
	TRY(files_check_output(settings->output, OUTPUT_REPORT, operands));
	TRY(output_open(&job.output, settings->output));

	struct reading_request request = {&settings->general, .keeps_forest = true, .wants_causes = true};
	TRY(reading_read_one(operands, &request, &job.reading));
	forest_finish(&job.reading.forest);
	timeline_keep_slowest(&job.reading.forest, &job.filter, settings->limit);
	TRY(job.format == FORMAT_FOLDED ? write_folded(&job, &settings->stacks)
	                                : write_timeline(&job, &settings->stacks));
	TRY(output_commit(&job.output));
	shared_print_warnings(&job.reading.warnings);
	return NULL;
}

const struct command export_command = {
    .name = "export",
    .usage = "--format perfetto|html|folded [-o FILE] [OPTIONS] [RUN]",
    .summary = "the whole run as a timeline or a flame graph's input",
    .description = "Writes every exec for another viewer: html is one page that works offline, perfetto is\n"
                   "Chrome trace JSON for ui.perfetto.dev, and folded is the input of flame graph tools.\n"
                   "Selected execs are shown with their ancestors.\n",
    .options = groups,
    .defaults = &(const struct export_settings){.format = FORMAT_BY_NAME, .limit = SIZE_MAX},
    .settings_size = sizeof(struct export_settings),
    .run = run_export,
};
