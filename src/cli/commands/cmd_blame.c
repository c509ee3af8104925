/* exectime blame: where the elapsed time went. */
#include "../command.h"
#include "../reading.h"
#include "../stack_options.h"
#include "analysis/log_warnings.h"
#include "base/side_task.h"
#include "report/blame_report.h"

struct blame_settings {
	size_t limit, id;
	int key; /* enum grouping_key */
	enum format format;
	struct filter_options filter;
	struct stack_options stacks;
	struct general_options general;
};

static const struct option_spec specs[] = {
    {"by", 0, OPTION_CHOICE, offsetof(struct blame_settings, key), "label|phase|folder|site|source|target",
     "what a row is: a command, a step of the run, a working folder, a script line, the folder of a "
     "compiled source or a build target (default: label)"},
    {"id", 0, OPTION_NUMBER, offsetof(struct blame_settings, id), "ID",
     "take the exec with this id as the root"},
    {"limit", 'n', OPTION_LIMIT, offsetof(struct blame_settings, limit), "N|all",
     "how many rows to show before one that sums the rest (default: 10)"},
    {"format", 0, OPTION_FORMAT, offsetof(struct blame_settings, format), "text|json|markdown",
     "how to write the result (default: text)"},
    {0},
};

static const struct option_group groups[] = {
    {"Options", specs, 0},
    {"Selecting execs", filter_option_specs, offsetof(struct blame_settings, filter)},
    {"Symbols, for --by site", symbol_option_specs, offsetof(struct blame_settings, stacks), .is_detail = true},
    {"General", general_option_specs, offsetof(struct blame_settings, general)},
    {0},
};

static struct error *write_report(const struct blame_settings *settings, const struct blame_report *report)
{
	struct document document = document_for(stdout, settings->format, settings->general.color);
	if (settings->format == FORMAT_JSON)
		blame_report_write_json(report, stdout);
	else
		blame_report_write(report, &document);
	return shared_flush_stdout();
}

static struct error *check_usable(const struct forest *forest, const struct summary *summary)
{
	if (!forest->execs.count && !forest_elapsed_ns(forest))
		return error_format("the log has no exec, fork or exit, so there is no program to blame; "
		                    "`exectime explain` shows which system calls took its time");
	if (!critical_path_is_possible(forest, summary))
		return error_format("the log has no fork lines, so it does not show who waited for whom; record it "
		                    "with " ADVICE_LEAN_STRACE);
	return NULL;
}

static void group(struct grouping *grouping, const struct blame_settings *settings, const struct forest *forest,
                  const struct critical_path *path, struct reading *reading)
{
	const struct log_facts *log = &reading->summary.log;
	struct resolved_launches *launches =
	    settings->key == GROUP_BY_SITE ? stack_options_launches(&settings->stacks, log) : NULL;
	attribution_resolve_stacks(forest, launches, &reading->warnings);
	grouping_init(grouping, forest, path, settings->key, launches);
	resolved_launches_destroy(launches);
	if (grouping->is_informative)
		return;
	if (settings->key == GROUP_BY_FOLDER) {
		strings_addf(&reading->warnings,
		             "--by folder needs working folders, and this log has none; `exectime record` gives them");
	} else if (settings->key == GROUP_BY_SOURCE) {
		strings_addf(&reading->warnings, "--by source finds no compiler with a source file in this log%s",
		             reading->summary.truncated_exec_count ? "; strace cut some arguments, so try its -s 4096"
		                                                   : "");
	} else if (settings->key == GROUP_BY_TARGET) {
		strings_addf(&reading->warnings,
		             "--by target finds no target of make, CMake, Meson, ninja or npm in this log%s",
		             log->from_recorder ? "" : "; `exectime record` gives them");
	} else {
		struct error *why = exec_site_explain_absence(log);
		strings_addf(&reading->warnings, "%s", why->message);
		error_destroy(why);
	}
}

/* What does not depend on the rows, and is worked out beside them. */
struct blame_overview {
	const struct blame_settings *settings;
	const struct reading *reading;
	const struct critical_path *path;
	struct findings findings;
	struct main_groups phases, compiles;
};

static void overview_deinit(struct blame_overview *overview)
{
	main_groups_deinit(&overview->phases);
	main_groups_deinit(&overview->compiles);
}

static void make_overview(void *context)
{
	struct blame_overview *overview = context;
	const struct forest *forest = &overview->reading->forest;
	overview->findings = findings_collect(forest, overview->path, &overview->reading->summary, NULL);
	if (overview->settings->key == GROUP_BY_LABEL && overview->settings->format != FORMAT_JSON) {
		main_groups_of_phases(&overview->phases, forest, overview->path);
		main_groups_of_compiles(&overview->compiles, forest, overview->path);
	}
}

static struct error *analyse(const struct blame_settings *settings, struct filter *filter,
                             struct reading *reading)
{
	struct forest *forest = &reading->forest;
	TRY(forest_finish_below(forest, settings->id));
	TRY(check_usable(forest, &reading->summary));

	CLEANUP(critical_path_deinit) struct critical_path path;
	critical_path_init(&path, forest);
	CLEANUP(overview_deinit) struct blame_overview overview = {settings, reading, &path};
	struct side_task task;
	side_task_start(&task, make_overview, &overview, forest->threads > 1);

	struct grouping grouping;
	group(&grouping, settings, forest, &path, reading);
	CLEANUP(blame_deinit) struct blame blame;
	blame_init_grouped(&blame, &grouping, &path, filter);
	if (settings->format != FORMAT_JSON || settings->limit != SIZE_MAX)
		blame_condense(&blame, settings->limit);
	blame_find_parts(&blame);
	blame_find_causes(&blame);
	side_task_finish(&task);
	TRY(filter_check(filter));

	CLEANUP(running_deinit) struct running running;
	running_init(&running, forest, &reading->summary);
	struct error *error = write_report(settings, &(struct blame_report){forest, &path, &blame, &overview.phases,
	                                                                    &overview.compiles, &overview.findings,
	                                                                    reading->summary.log.from_recorder,
	                                                                    &reading->warnings, &running});
	shared_print_warnings(&reading->warnings);
	return error;
}

static struct error *run_blame(const void *untyped, const struct arguments *operands, int *status)
{
	(void)status;
	const struct blame_settings *settings = untyped;
	TRY(stack_options_check(&settings->stacks));
	CLEANUP(filter_deinit) struct filter filter;
	TRY(shared_make_filter(&settings->filter, &filter));
	CLEANUP(reading_deinit) struct reading reading = {0};
	TRY(reading_read_one(
	    operands, &(struct reading_request){&settings->general, .keeps_forest = true, .wants_causes = true},
	    &reading));
	return analyse(settings, &filter, &reading);
}

const struct command blame_command = {
    .name = "blame",
    .usage = "[OPTIONS] [RUN]",
    .summary = "where the elapsed time went; the rows add up to it",
    .description = "Charges each moment of the run to the program that it was waiting for: that is WAITED.\n"
                   "Wrappers and background jobs that delayed nothing drop out. Findings say what to change.\n"
                   "Execs that the selecting options leave out share one row, so the rows still add up.\n",
    .options = groups,
    .defaults = &(const struct blame_settings){.limit = 10, .id = FOREST_WHOLE},
    .settings_size = sizeof(struct blame_settings),
    .run = run_blame,
};
