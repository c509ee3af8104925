/* exectime explain: what one exec, or a whole run, spent its time on. */
#include "analysis/explain.h"

#include "../command.h"
#include "../reading.h"
#include "../unfinished.h"
#include "report/explain_report.h"

#define ANY_ID SIZE_MAX
#define FULL_TRACE "`strace -f -ttt -T -o full.log COMMAND`"

struct explain_settings {
	size_t limit, id;
	bool all;
	enum format format;
	struct filter_options filter;
	struct general_options general;
};

static const struct option_spec specs[] = {
    {"id", 0, OPTION_NUMBER, offsetof(struct explain_settings, id), "ID",
     "the exec with this id, as `exectime tree` and the JSON show it"},
    {"all", 0, OPTION_FLAG, offsetof(struct explain_settings, all), NULL,
     "sum the system calls of the whole run"},
    {"limit", 'n', OPTION_LIMIT, offsetof(struct explain_settings, limit), "N|all",
     "how many rows to show in each list (default: 10)"},
    {"format", 0, OPTION_FORMAT, offsetof(struct explain_settings, format), "text|json",
     "how to write the result (default: text)"},
    {0},
};

static const struct option_group groups[] = {
    {"Options", specs, 0},
    {"Selecting execs", filter_option_specs, offsetof(struct explain_settings, filter)},
    {"General", general_option_specs, offsetof(struct explain_settings, general)},
    {0},
};

static struct error *check_explanation(const struct explain_settings *settings, bool selects,
                                       bool has_call_times, const struct explanation *explanation)
{
	const struct summary *summary = explanation->summary;
	if (!summary->log.timed && !has_call_times)
		return error_format("the log has no timestamps and no call times; record one with " FULL_TRACE);
	if (!explanation->exec && summary->log.from_recorder && explanation->profile)
		return error_format("a recorded log has no system calls to sum; record one with " FULL_TRACE);
	if (selects && !summary->exec_count)
		return error_format(
		    "the log has no exec to select; leave out --id, --match and the like to see all its calls");
	if (!explanation->profile && settings->id != ANY_ID)
		return error_format("no selected exec has the id %zu; `exectime tree` lists the ids", settings->id);
	if (!explanation->profile)
		return error_format("no exec matches the selection; `exectime tree` lists what ran");
	if (!explanation->exec && !explanation->profile->call_count)
		return error_format("the log has no exec and no system call to explain; record one with " FULL_TRACE);
	return NULL;
}

static void add_advice(bool selects, const struct explanation *explanation, struct strings *warnings)
{
	const struct summary *summary = explanation->summary;
	if (summary->log.from_recorder)
		strings_addf(warnings,
		             "a recorded log has no system calls; to see them, run that command under " FULL_TRACE
		             " and explain full.log");
	else if (!summary->log.has_other_calls)
		strings_addf(warnings, "the log shows only calls about processes, so its gaps hide all the others; "
		                       "record with `strace -ttt -T -f` and no -e trace");
	if (explanation->exec && summary->lacks_head && !selects)
		strings_addf(warnings,
		             "what ran before the log began has no exec, so it was not considered; --all includes it");
}

/* The id of the exec that an unfinished run was waiting for, or 0. */
static size_t find_stuck_exec(const struct explain_settings *settings, const struct arguments *operands,
                              const struct summary *summary)
{
	CLEANUP(unfinished_deinit) struct unfinished_run run;
	unfinished_read(&run, operands, &settings->general, summary);
	return run.running.execs.count ? run.reading.forest.execs.items[run.running.execs.items[0].exec].exec->id
	                               : 0;
}

static struct error *run_explain(const void *untyped, const struct arguments *operands, int *status)
{
	(void)status;
	const struct explain_settings *settings = untyped;
	if (settings->id == 0)
		return error_format("ids start at 1; `exectime tree` lists them");
	CLEANUP(filter_deinit) struct filter filter;
	TRY(shared_make_filter(&settings->filter, &filter));
	bool selects = settings->id != ANY_ID || filter.wanted.count || filter.unwanted.count || filter.min_ns;
	if (settings->all && selects)
		return error_format(
		    "--all takes the whole run, so it cannot go with --id, --match, --exclude or --min");

	CLEANUP(reading_deinit) struct reading reading = {0};
	CLEANUP(explainer_deinit)
	struct explainer explainer = {&filter, settings->id == ANY_ID ? 0 : settings->id, settings->limit,
	                              settings->all};
	struct reading_request request = {&settings->general, explainer_consumer(&explainer),
	                                  .allows_untimed = true, .allows_no_exec = true};
	TRY(reading_read_one(operands, &request, &reading));
	TRY(filter_check(&filter));
	size_t stuck_id = selects || settings->all ? 0 : find_stuck_exec(settings, operands, &reading.summary);
	if (stuck_id && !(explainer.exec && explainer.exec->id == stuck_id)) {
		explainer_deinit(&explainer);
		reading_deinit(&reading);
		explainer = (struct explainer){&filter, stuck_id, settings->limit};
		TRY(reading_read_one(operands, &request, &reading));
	}
	struct explanation explanation = explainer_finish(&explainer, &reading.summary);
	TRY(check_explanation(settings, selects, explainer.saw_call_time, &explanation));
	add_advice(selects, &explanation, &reading.warnings);

	struct document document = document_for(stdout, settings->format, settings->general.color);
	if (settings->format == FORMAT_JSON)
		explain_report_write_json(&explanation, &reading.warnings, stdout);
	else
		explain_report_write_text(&explanation, &document);
	TRY(shared_flush_stdout());
	shared_print_warnings(&reading.warnings);
	return NULL;
}

const struct command explain_command = {
    .name = "explain",
    .usage = "[--id ID | --match RE | --all] [OPTIONS] [RUN]",
    .summary = "what one exec spent its time on",
    .description =
        "Takes the exec with the most self time, among those selected, and shows its time by system call,\n"
        "its longest calls and its longest gaps between calls. It needs a full trace, best recorded with\n"
        "`strace -ttt -T -f`. A log with no exec, as of `strace -p`, is explained as a whole. From a log of\n"
        "`exectime record` it shows the time by cause, threads and memory. If the run did not\n"
        "finish, the default is the exec that it was waiting for.\n",
    .options = groups,
    .defaults = &(const struct explain_settings){.limit = 10, .id = ANY_ID},
    .settings_size = sizeof(struct explain_settings),
    .run = run_explain,
};
