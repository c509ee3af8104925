/* exectime explain: what one exec spent its time on. */
#include "analysis/explain.h"

#include "base/output.h"
#include "command.h"
#include "reading.h"
#include "report/explain_report.h"

#define ANY_ID SIZE_MAX

enum explain_format {
	EXPLAIN_AS_TEXT,
	EXPLAIN_AS_JSON,
};

struct explain_settings {
	size_t limit, id;
	int format; /* enum explain_format */
	struct filter_options filter;
	struct general_options general;
};

static const struct option_spec specs[] = {
    {"id", 0, OPTION_NUMBER, offsetof(struct explain_settings, id), "ID",
     "the exec with this id, as `exectime tree` and the JSON show it"},
    {"limit", 'n', OPTION_LIMIT, offsetof(struct explain_settings, limit), "N|all",
     "how many rows to show in each list (default: 10)"},
    {"format", 0, OPTION_CHOICE, offsetof(struct explain_settings, format), "text|json",
     "how to write the result (default: text)"},
    {0},
};

static const struct option_group groups[] = {
    {"Options", specs, 0},
    {"Selecting execs", filter_option_specs, offsetof(struct explain_settings, filter)},
    {"General", general_option_specs, offsetof(struct explain_settings, general)},
    {0},
};

static struct error *nothing_to_explain(const struct explain_settings *settings, const struct summary *summary)
{
	if (!summary->exec_count)
		return error_format("the log has no exec to explain; trace the command from its start");
	if (settings->id != ANY_ID)
		return error_format("no selected exec has the id %zu; `exectime tree` lists the ids", settings->id);
	return error_format("no exec matches the selection; `exectime tree` lists what ran");
}

static struct error *run_explain(const void *untyped, const struct arguments *operands, int *status)
{
	(void)status;
	const struct explain_settings *settings = untyped;
	if (settings->id == 0)
		return error_format("ids start at 1; `exectime tree` lists them");
	CLEANUP(filter_deinit) struct filter filter;
	TRY(shared_make_filter(&settings->filter, &filter));
	CLEANUP(reading_deinit) struct reading reading = {0};
	CLEANUP(explainer_deinit)
	struct explainer explainer = {&filter, settings->id == ANY_ID ? 0 : settings->id, settings->limit};
	TRY(reading_read_one(
	    operands, &(struct reading_request){&settings->general, explainer_consumer(&explainer)}, &reading));
	TRY(filter_check(&filter));
	if (!explainer.exec)
		return nothing_to_explain(settings, &reading.summary);
	if (!reading.summary.log.has_other_calls)
		strings_addf(&reading.warnings,
		             "the log shows only calls about processes, so its gaps hide all the others; "
		             "record with `strace -ttt -T -f` and no -e trace");

	struct output output;
	TRY(output_open(&output, NULL));
	struct terminal terminal = terminal_for(output.file, settings->general.color);
	if (settings->format == EXPLAIN_AS_JSON)
		explain_report_write_json(explainer.exec, explainer.profile, &reading.warnings, output.file);
	else
		explain_report_write_text(explainer.exec, explainer.profile, &terminal);
	TRY(output_commit(&output));
	shared_print_warnings(&reading.warnings);
	return NULL;
}

const struct command explain_command = {
    .name = "explain",
    .usage = "[--id ID | --match RE] [OPTIONS] [RUN]",
    .summary = "what one exec spent its time on",
    .description =
        "Takes the exec with the most self time, among those selected, and shows its time by system call,\n"
        "its longest calls and its longest gaps between calls. It needs a full trace, best recorded with\n"
        "`strace -ttt -T -f`.\n",
    .options = groups,
    .defaults = &(const struct explain_settings){.limit = 10, .id = ANY_ID},
    .settings_size = sizeof(struct explain_settings),
    .run = run_explain,
};
