#include "verdict_options.h"

#include <sys/stat.h>
#include <unistd.h>

#include "base/output.h"
#include "files.h"
#include "gate_input.h"

#define FIELD(name) offsetof(struct verdict_options, name)

const struct option_spec verdict_rule_specs[] = {
    {"accept", 0, OPTION_TEXTS, FIELD(accepted), "PATTERN",
     "let an intended slowdown of this step or program pass, and show it as accepted; may be repeated"},
    {"threshold", 0, OPTION_TEXTS, FIELD(thresholds), "TEXT",
     "change the rule count, new, wait, gross, changed, slower, memory or parallelism, as in "
     "'slower 30% 100ms' or 'gross off ld *'; may be repeated"},
    {"slower", 0, OPTION_CHOICE, FIELD(judge.slower), "auto|fail|warn",
     "what a small slowdown does (default: fail if the sides were recorded in the same hour, else warn)"},
    {"same-runner", 0, OPTION_FLAG, FIELD(judge.same_runner), NULL,
     "blame steps even when everything is slower across the board"},
    {0},
};

const struct option_spec verdict_budget_specs[] = {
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

const struct option_spec verdict_output_specs[] = {
    {"format", 0, OPTION_FORMAT, FIELD(format), "text|json|markdown|junit|github", "default: text"},
    {"output", 'o', OPTION_TEXT, FIELD(output), "FILE", "write that to a file instead of standard output"},
    {"json", 0, OPTION_TEXT, FIELD(copies[FORMAT_JSON]), "FILE", "also write JSON"},
    {"markdown", 0, OPTION_TEXT, FIELD(copies[FORMAT_MARKDOWN]), "FILE", "also write Markdown"},
    {"junit", 0, OPTION_TEXT, FIELD(copies[FORMAT_JUNIT]), "FILE", "also write JUnit XML"},
    {"github", 0, OPTION_TEXT, FIELD(copies[FORMAT_GITHUB]), "FILE",
     "also write GitHub annotations; - is standard output, where the runner looks for them"},
    {"limit", 'n', OPTION_LIMIT, FIELD(limit), "N|all",
     "findings in each section of text and Markdown (default: 10)"},
    {0},
};

struct error *verdict_options_add_rules(const struct verdict_options *options, struct budget *budget)
{
	VECTOR_EACH(path, &options->budgets)
		TRY(gate_read_budget(*path, budget));
	VECTOR_EACH(line, &options->rules)
		TRY(budget_parse_line(budget, "--rule", slice_from_string(*line)));
	VECTOR_EACH(text, &options->thresholds) {
		AUTO_FREE char *line = xasprintf("threshold %s", *text);
		TRY(budget_parse_line(budget, "--threshold", slice_from_string(line)));
	}
	VECTOR_EACH(pattern, &options->accepted)
		TRY(budget_accept(budget, "--accept", slice_from_string(*pattern)));
	if (options->max_total_ns != UNKNOWN)
		budget_add_limit(budget, "max-total", options->max_total_ns);
	if (options->max_exec_ns != UNKNOWN)
		budget_add_limit(budget, "max-exec", options->max_exec_ns);
	if (options->max_execs != SIZE_MAX)
		budget_add_limit(budget, "max-execs", (int64_t)options->max_execs);
	return NULL;
}

/* GitHub gives all the commands of a step one file to add to. */
static bool is_job_summary(const char *path)
{
	const char *summary = getenv("GITHUB_STEP_SUMMARY");
	struct stat one, other;
	return path && summary && stat(path, &one) == 0 && stat(summary, &other) == 0 && S_ISREG(one.st_mode) &&
	       one.st_dev == other.st_dev && one.st_ino == other.st_ino;
}

static struct error *open_job_summary(struct output *output, const char *path)
{
	output->file = fopen(path, "ae");
	if (!output->file)
		return error_errno("cannot write '%s'", path);
	output->path = xstrdup(path);
	/* Markdown needs an empty line between blocks, and the earlier text may end in mid-line. */
	if (ftell(output->file) > 0)
		fputs("\n\n", output->file);
	return NULL;
}

static struct error *write_verdict(const struct verdict_view *view, enum format format, const char *path,
                                   enum color_choice color)
{
	CLEANUP(output_deinit) struct output output = {0};
	TRY(is_job_summary(path) ? open_job_summary(&output, path) : output_open(&output, path));
	struct document document = document_for(output.file, format, color);
	if (format == FORMAT_JSON)
		verdict_report_write_json(view, output.file);
	else if (format == FORMAT_JUNIT)
		verdict_report_write_junit(view, output.file);
	else if (format == FORMAT_GITHUB)
		verdict_report_write_github(view, output.file);
	else
		verdict_report_write(view, &document);
	return output_commit(&output);
}

/*
 * GitHub expects an annotation's file relative to its repository. With the `path` input of actions/checkout,
 * that is a folder below the workspace: the outermost one with a .git on the way to the findings' scripts.
 */
static char *find_workspace(const struct verdict *verdict)
{
	const char *given = getenv("GITHUB_WORKSPACE");
	if (!given || !*given)
		return realpath(".", NULL);
	/* The recorder writes real paths. */
	char *workspace = realpath(given, NULL);
	if (!workspace)
		return xstrdup(given);
	VECTOR_EACH(finding, &verdict->findings) {
		const char *file = finding->line.file;
		if (!file || !slice_starts_with(slice_from_string(file), workspace) || file[strlen(workspace)] != '/')
			continue;
		for (const char *slash = file + strlen(workspace); slash; slash = strchr(slash + 1, '/')) {
			AUTO_FREE char *marker = xasprintf("%.*s/.git", (int)(slash - file), file);
			if (access(marker, F_OK) == 0) {
				free(workspace);
				return slice_dup(slice_between(file, slash));
			}
		}
	}
	return workspace;
}

struct error *verdict_options_write(const struct verdict_options *options, struct verdict_view view,
                                    enum color_choice color)
{
	view.limit = options->limit;
	AUTO_FREE char *workspace = find_workspace(view.verdict);
	view.workspace = workspace;
	/* If one output cannot be written, the others still are. */
	struct error *error = write_verdict(&view, options->format, options->output, color);
	for (enum format format = 0; format < FORMAT_COUNT; format++)
		if (options->copies[format])
			error = error_first(error, write_verdict(&view, format, options->copies[format], color));
	return error;
}

/* The index after the last format stands for -o. */
static const char *output_path(const struct verdict_options *options, enum format format)
{
	return format < FORMAT_COUNT ? options->copies[format] : options->output;
}

struct error *verdict_options_check_outputs(const struct verdict_options *options,
                                            const struct arguments *inputs)
{
	for (enum format format = 0; format <= FORMAT_COUNT; format++) {
		const char *path = output_path(options, format);
		if (!path || is_job_summary(path))
			continue;
		TRY(files_check_output(path, OUTPUT_REPORT, inputs));
		if (options->budgets.count)
			TRY(files_check_not_read(path, &options->budgets));
		for (enum format other = format + 1; other <= FORMAT_COUNT; other++)
			if (output_path(options, other) || other == FORMAT_COUNT)
				TRY(files_check_distinct(path, output_path(options, other)));
	}
	return NULL;
}
