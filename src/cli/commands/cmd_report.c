/* exectime [report] */
#include "cmd_report.h"

#include "../command.h"
#include "../reading.h"
#include "../stack_options.h"
#include "../unfinished.h"
#include "report/overview.h"
#include "report/running_report.h"

#define DEFAULT_LIMIT 10
/* The value of -n when it is not given. A table of totals is then shown in full. */
#define LIMIT_NOT_GIVEN (SIZE_MAX - 1)

enum {
	SORT_NOT_GIVEN = -1
};

struct report_settings {
	size_t limit;
	enum format format;
	int sort; /* enum slowest_order */
	int by;   /* enum overview_rows */
	struct filter_options filter;
	struct stack_options stacks;
	struct general_options general;
};

static const struct report_settings defaults = {.limit = LIMIT_NOT_GIVEN, .sort = SORT_NOT_GIVEN};

static const struct option_spec report_specs[] = {
    {"limit", 'n', OPTION_LIMIT, offsetof(struct report_settings, limit), "N|all",
     "how many rows to show; with all, wrappers such as sh get rows of their own (default: 10 execs; with "
     "--by, all)"},
    {"sort", 0, OPTION_CHOICE, offsetof(struct report_settings, sort), "wall|self",
     "order by elapsed time, or by the part of it in which no child ran (default: wall; with --by, self)"},
    {"by", 0, OPTION_CHOICE, offsetof(struct report_settings, by), "exec|program|label|site",
     "what a row stands for; a site is the line that started the execs (default: one exec)"},
    {"format", 0, OPTION_FORMAT, offsetof(struct report_settings, format), "text|json|csv|markdown|snapd",
     "the form of the output; snapd is that of `snap run --trace-exec` (default: text)"},
    {0},
};

static const struct option_group groups[] = {
    {"Report", report_specs, 0},
    {"Selection", filter_option_specs, offsetof(struct report_settings, filter)},
    {"Stacks", stack_option_specs, offsetof(struct report_settings, stacks), .is_detail = true},
    {"General", general_option_specs, offsetof(struct report_settings, general)},
    {0},
};

struct report_collector {
	struct filter filter;
	struct slowest slowest;
	struct chained_execs rows;
	struct totals totals;
	struct sites sites;
	struct resolved_launches *launches; /* or NULL */
	uint64_t selected_count;
	struct reading reading;
};

static void collector_deinit(struct report_collector *collector)
{
	resolved_launches_destroy(collector->launches);
	sites_deinit(&collector->sites);
	filter_deinit(&collector->filter);
	VECTOR_FREE(&collector->rows);
	slowest_deinit(&collector->slowest);
	totals_deinit(&collector->totals);
	reading_deinit(&collector->reading);
}

static void collect(void *context, struct exec *exec)
{
	struct report_collector *collector = context;
	if (!filter_accepts(&collector->filter, exec))
		return;
	collector->selected_count++;
	slowest_offer(&collector->slowest, exec);
	totals_add(&collector->totals, exec,
	           exec_env_script(exec) && filter_accepts(&collector->filter, exec_env_script(exec))
	               ? exec_env_script(exec)
	               : NULL);
}

static struct error *collect_run(const struct report_settings *settings, const struct arguments *operands,
                                 struct report_collector *collector)
{
	size_t limit = settings->limit == LIMIT_NOT_GIVEN ? DEFAULT_LIMIT : settings->limit;
	/* Wrappers are folded only in a short report for people, and only when it is sorted by wall time. */
	bool folds = (settings->format == FORMAT_TEXT || settings->format == FORMAT_MARKDOWN) &&
	             limit != SIZE_MAX && settings->sort != SLOWEST_BY_SELF;
	size_t kept = folds ? wrapper_chains_candidates(limit) : limit;
	slowest_init(&collector->slowest, settings->by == BY_EXEC ? kept : 0,
	             settings->sort == SLOWEST_BY_SELF ? SLOWEST_BY_SELF : SLOWEST_BY_WALL);
	collector->totals =
	    (struct totals){.by_label = settings->by == BY_LABEL, .wants_medians = settings->by != BY_EXEC};

	struct reading_request request = {&settings->general, {.on_exec = collect, .context = collector}};
	TRY(reading_read_one(operands, &request, &collector->reading));
	slowest_finish(&collector->slowest);
	collector->rows = wrapper_chains_list(&collector->slowest, limit, folds);
	totals_finish(&collector->totals, settings->by != BY_EXEC && settings->sort == SLOWEST_BY_WALL);
	return NULL;
}

static struct error *collect_sites(const struct report_settings *settings, const struct arguments *operands,
                                   struct report_collector *collector)
{
	struct reading *reading = &collector->reading;
	struct reading_request request = {&settings->general, .keeps_forest = true};
	TRY(reading_read_one(operands, &request, reading));
	forest_finish(&reading->forest);
	collector->launches = stack_options_launches(&settings->stacks, &reading->summary.log);
	sites_init(&collector->sites, &reading->forest, &collector->filter, collector->launches,
	           &reading->warnings);
	collector->selected_count = collector->sites.selected_count;
	return sites_check(&collector->sites, &reading->summary.log, &reading->warnings);
}

static void resolve_stacks(const struct report_settings *settings, struct report_collector *collector)
{
	collector->launches = stack_options_launches(&settings->stacks, &collector->reading.summary.log);
	if (!collector->launches)
		return;
	VECTOR_EACH(row, &collector->rows)
		resolved_launches_add(collector->launches, row->exec);
	resolved_launches_resolve(collector->launches, &collector->reading.warnings);
}

static void write_running(const struct report_settings *settings, const struct arguments *operands,
                          const struct summary *summary, const struct document *document)
{
	if (settings->by != BY_EXEC || (settings->format != FORMAT_TEXT && settings->format != FORMAT_MARKDOWN))
		return;
	CLEANUP(unfinished_deinit) struct unfinished_run run;
	unfinished_read(&run, operands, &settings->general, summary);
	running_report_write(&run.running, &run.reading.forest, document);
}

static struct error *report(const struct report_settings *settings, const struct arguments *operands, FILE *out)
{
	if (settings->format == FORMAT_SNAPD && settings->by != BY_EXEC)
		return error_format("--format snapd lists single execs; leave out --by, or choose another format");
	if (settings->by == BY_SITE && settings->sort == SLOWEST_BY_SELF)
		return error_format("sites are ordered by the wall time of what they started; leave out --sort");
	CLEANUP(collector_deinit) struct report_collector collector = {0};
	TRY(stack_options_check(&settings->stacks));
	TRY(shared_make_filter(&settings->filter, &collector.filter));
	TRY((settings->by == BY_SITE ? collect_sites : collect_run)(settings, operands, &collector));
	TRY(filter_check(&collector.filter));
	if (collector.reading.summary.exec_count && !collector.selected_count)
		strings_addf(&collector.reading.warnings, "--match, --exclude and --min leave no exec");
	if (settings->by == BY_EXEC && settings->format != FORMAT_CSV && settings->format != FORMAT_SNAPD)
		resolve_stacks(settings, &collector);

	shared_print_warnings(&collector.reading.warnings);
	struct document document = document_for(out, settings->format, settings->general.color);
	write_running(settings, operands, &collector.reading.summary, &document);
	struct overview overview = {settings->by,           &collector.reading.summary, &collector.reading.warnings,
	                            &collector.rows,        &collector.totals,          &collector.sites,
	                            settings->limit,        collector.selected_count,   collector.launches,
	                            settings->stacks.detail};
	overview_write(&overview, &document);
	return NULL;
}

struct error *report_print_default(const char *log_path, FILE *out, enum color_choice color)
{
	struct report_settings settings = defaults;
	settings.general.color = color;
	return report(&settings, &(struct arguments){&log_path, 1}, out);
}

static struct error *run(const void *settings, const struct arguments *operands, int *status)
{
	(void)status;
	TRY(report(settings, operands, stdout));
	return shared_flush_stdout();
}

const struct command report_command = {
    .name = "report",
    .usage = "[OPTIONS] [RUN]",
    .summary = "the slowest execs (the default command)",
    .description =
        "Lists the slowest execs of a log from `exectime record` or `strace -f -ttt`, and who started them.\n"
        "\n"
        "RUN is a log (plain, gzip, zstd or xz), or the folder, prefix or files of one `strace -ff`.\n"
        "If it is - or absent, the log is read from standard input.\n",
    .options = groups,
    .defaults = &defaults,
    .settings_size = sizeof(defaults),
    .run = run,
};
