/* exectime tree: who ran what. */
#include "../command.h"
#include "../reading.h"
#include "../stack_options.h"
#include "report/tree_report.h"

struct tree_settings {
	size_t limit, depth, id;
	enum format format;
	bool no_fold;
	struct filter_options filter;
	struct stack_options stacks;
	struct general_options general;
};

static const struct option_spec specs[] = {
    {"id", 0, OPTION_NUMBER, offsetof(struct tree_settings, id), "ID",
     "take the exec with this id as the root"},
    {"limit", 'n', OPTION_LIMIT, offsetof(struct tree_settings, limit), "N|all",
     "how many lines of text to show below one parent, longest first (default: 30)"},
    {"depth", 0, OPTION_LIMIT, offsetof(struct tree_settings, depth), "N|all",
     "how many levels to show below the roots (default: all)"},
    {"no-fold", 0, OPTION_FLAG, offsetof(struct tree_settings, no_fold), NULL,
     "give similar siblings, and the execs of a shim, a line each; add -n all to see every exec"},
    {"format", 0, OPTION_FORMAT, offsetof(struct tree_settings, format), "text|json",
     "how to write the result (default: text)"},
    {0},
};

static const struct option_group groups[] = {
    {"Options", specs, 0},
    {"Selecting execs", filter_option_specs, offsetof(struct tree_settings, filter)},
    {"Stacks, in JSON", stack_option_specs, offsetof(struct tree_settings, stacks), .is_detail = true},
    {"General", general_option_specs, offsetof(struct tree_settings, general)},
    {0},
};

static void write_text(const struct tree_settings *settings, const struct tree_report *report)
{
	CLEANUP(critical_path_deinit) struct critical_path path = {0};
	if (critical_path_is_possible(report->forest, report->summary))
		critical_path_init(&path, report->forest);
	struct document document = document_for(stdout, FORMAT_TEXT, settings->general.color);
	tree_report_write_text(report, &(struct outline_options){settings->limit, !settings->no_fold}, &path,
	                       &document);
}

static void write_json(const struct tree_settings *settings, struct tree_report report,
                       struct strings *warnings)
{
	struct resolved_launches *launches = stack_options_launches(&settings->stacks, &report.summary->log);
	for (size_t i = 0; launches && i < report.forest->execs.count; i++)
		if (report.selected[i])
			resolved_launches_add(launches, report.forest->execs.items[i].exec);
	if (launches)
		resolved_launches_resolve(launches, warnings);
	report.launches = launches;
	tree_report_write_json(&report, warnings, stdout);
	resolved_launches_destroy(launches);
}

static struct error *run_tree(const void *untyped, const struct arguments *operands, int *status)
{
	(void)status;
	const struct tree_settings *settings = untyped;
	TRY(stack_options_check(&settings->stacks));
	CLEANUP(filter_deinit) struct filter filter;
	TRY(shared_make_filter(&settings->filter, &filter));
	CLEANUP(reading_deinit) struct reading reading = {0};
	struct reading_request request = {&settings->general, .keeps_forest = true, .allows_untimed = true};
	TRY(reading_read_one(operands, &request, &reading));
	if (filter.min_ns && !reading.summary.log.timed)
		return error_format("--min needs timestamps, and the log has none; record it with strace -ttt");

	TRY(forest_finish_below(&reading.forest, settings->id));
	AUTO_FREE bool *selected = outline_select(&reading.forest, &filter, settings->depth);
	TRY(filter_check(&filter));

	struct tree_report report = {&reading.forest, selected, &reading.summary};
	if (settings->format == FORMAT_JSON)
		write_json(settings, report, &reading.warnings);
	else
		write_text(settings, &report);
	TRY(shared_flush_stdout());
	shared_print_warnings(&reading.warnings);
	return NULL;
}

const struct command tree_command = {
    .name = "tree",
    .usage = "[OPTIONS] [RUN]",
    .summary = "who ran what",
    .description =
        "Shows each exec below the one that started it. An arrow marks an exec that replaced the one\n"
        "above it in the same process. Siblings that run the same program fold into one line, with\n"
        "their times summed. Selected execs are shown with their ancestors. The log needs no timestamps.\n",
    .options = groups,
    .defaults = &(const struct tree_settings){.limit = 30, .depth = SIZE_MAX, .id = FOREST_WHOLE},
    .settings_size = sizeof(struct tree_settings),
    .run = run_tree,
};
