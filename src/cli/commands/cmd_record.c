/* exectime record: run a command under the recorder, then report on it. */
#include "record/record.h"

#include <errno.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "../command.h"
#include "../record_series.h"
#include "../shared.h"
#include "../unfinished.h"
#include "cmd_report.h"
#include "report/running_report.h"
#include "secret/redact.h"

#define DEFAULT_FRAMES 64
/* Compared by address, to distinguish the default from "-o exectime.log". */
static const char default_log_path[] = "exectime.log";
#define NOT_GIVEN SIZE_MAX
/* The statuses that a shell uses. */
#define STATUS_NOT_EXECUTABLE 126
#define STATUS_NOT_FOUND 127
#define STATUS_SIGNAL_BASE 128
/* The status that timeout(1) uses. */
#define STATUS_TIMED_OUT 124

struct record_settings {
	const char *log_path;
	bool stacks, no_scripts, quiet;
	size_t frames, repeat;
	struct arguments untraced;
	int64_t timeout_ns;
	int color;
};

static const struct option_spec record_option_specs[] = {
    {"output", 'o', OPTION_TEXT, offsetof(struct record_settings, log_path), "LOG",
     "write the log here, compressed if it ends in .zst (default: exectime.log, which is kept in the temporary "
     "folder until the command ends)"},
    {"stacks", 'k', OPTION_FLAG, offsetof(struct record_settings, stacks), NULL,
     "take the stack at each fork, to show which function started each program"},
    {"frames", 0, OPTION_NUMBER, offsetof(struct record_settings, frames), "N",
     "keep this many frames of a stack (default: 64); implies -k"},
    {"no-scripts", 0, OPTION_FLAG, offsetof(struct record_settings, no_scripts), NULL,
     "do not find the line of the script, Makefile or Python program that started each exec"},
    {"timeout", 0, OPTION_DURATION, offsetof(struct record_settings, timeout_ns), "DURATION",
     "after this long, end the command and all that it started, say what was running, and exit with 124"},
    {"untraced", 0, OPTION_TEXTS, offsetof(struct record_settings, untraced), "RE",
     "time, but do not trace, the programs whose path or command line matches; may be repeated"},
    {"repeat", 0, OPTION_NUMBER, offsetof(struct record_settings, repeat), "N",
     "record N runs, as NAME-1.log and so on for -o NAME.log; a run that fails is the last"},
    {"quiet", 'q', OPTION_FLAG, offsetof(struct record_settings, quiet), NULL,
     "write the log and print no report"},
    {"color", 0, OPTION_CHOICE, offsetof(struct record_settings, color), "auto|always|never",
     "when to use colour (default: on a terminal, unless NO_COLOR is set)"},
    {0},
};

static struct error *check_usage(const struct record_settings *settings, const struct arguments *operands)
{
	if (!operands->count)
		return error_format("no command to record; try `exectime record -- make`");
	if (strcmp(settings->log_path, "-") == 0)
		return error_format("the log cannot go to standard output, which is the command's; give -o a file");
	static const char *const packed[] = {".gz", ".xz"};
	for (size_t i = 0; i < COUNT_OF(packed); i++)
		if (slice_ends_with(slice_from_string(settings->log_path), packed[i]))
			return error_format("the log is plain text or zstd, so it cannot be named '%s'; end it in .zst, or "
			                    "leave off the suffix and compress it afterwards",
			                    settings->log_path);
	if (settings->frames == 0)
		return error_format("--frames cannot be 0; leave out -k and --frames to take no stacks");
	if (settings->repeat == 0)
		return error_format("--repeat cannot be 0; give 1 or more");
	struct stat status;
	if (settings->repeat != NOT_GIVEN && stat(settings->log_path, &status) == 0 && !S_ISREG(status.st_mode) &&
	    (!S_ISDIR(status.st_mode) || slice_ends_with(slice_from_string(settings->log_path), "/")))
		return error_format(
		    "--repeat cannot number its logs after '%s'; give -o a file's name, such as run.log",
		    settings->log_path);
	return NULL;
}

static void print_warning(const char *message)
{
	shared_print_message("warning: ", message);
}

/* `exectime check NAME-*.log` would take such a file for one of these runs. */
static void warn_of_leftover(const struct record_series *series)
{
	AUTO_FREE char *path = record_series_path(series, series->runs + 1);
	AUTO_FREE char *message =
	    xasprintf("'%s' is left from an earlier recording; remove it and any after it", path);
	if (access(path, F_OK) == 0)
		print_warning(message);
}

static struct error *print_report(const struct record_series *series, enum color_choice color)
{
	const char *log_path = series->log_path;
	size_t runs = series->runs;
	AUTO_FREE char *first_path = record_series_path(series, 1);
	AUTO_FREE char *where =
	    runs > 1 ? xasprintf("%zu runs in %s to %s; this is the last", runs, first_path, log_path)
	             : xasprintf("in %s", log_path);
	shared_print_message("recorded ", where);
	/*
	 * Standard error is unbuffered, which would cost a write for each cell and let a daemon's output
	 * interleave.
	 */
	FILE *out = fdopen(dup(STDERR_FILENO), "w");
	struct error *error = report_print_default(log_path, out ? out : stderr, color);
	if (out)
		fclose(out);
	return error;
}

static void print_running(const char *log_path)
{
	struct unfinished_run run;
	unfinished_read(&run, &(struct arguments){&log_path, 1}, &(struct general_options){0}, NULL);
	struct document document = document_for(stderr, FORMAT_TEXT, COLOR_AUTO);
	running_report_write(&run.running, &run.reading.forest, &document);
	unfinished_deinit(&run);
}

/*
 * The command's own failure comes first. A failure of the recorder sets the status only if the command
 * succeeded.
 */
static int choose_status(const struct record_outcome *outcome, bool failed)
{
	if (outcome->timed_out)
		return STATUS_TIMED_OUT;
	if (outcome->exec_errno)
		return outcome->exec_errno == ENOENT ? STATUS_NOT_FOUND : STATUS_NOT_EXECUTABLE;
	if (!outcome->ran || outcome->wait_status == 0)
		return failed ? STATUS_UNUSABLE : STATUS_DONE;
	if (WIFEXITED(outcome->wait_status))
		return WEXITSTATUS(outcome->wait_status);
	record_die_by_signal(WTERMSIG(outcome->wait_status));
	return STATUS_SIGNAL_BASE + WTERMSIG(outcome->wait_status);
}

static struct error *run_record(const void *untyped_settings, const struct arguments *operands, int *status)
{
	const struct record_settings *settings = untyped_settings;
	TRY(check_usage(settings, operands));
	AUTO_FREE const char **argv = xcalloc(operands->count + 1, sizeof(*argv));
	memcpy(argv, operands->items, operands->count * sizeof(*argv));
	size_t frames = settings->frames != NOT_GIVEN ? settings->frames : settings->stacks ? DEFAULT_FRAMES : 0;
	size_t wanted = settings->repeat == NOT_GIVEN ? 1 : settings->repeat;
	CLEANUP(record_series_deinit)
	struct record_series series = {
	    settings->log_path,
	    settings->log_path == default_log_path,
	    settings->repeat != NOT_GIVEN,
	    settings->quiet,
	    operands,
	    {.argv = argv,
	     .frame_limit = frames,
	     .warn = print_warning,
	     .timeout_ns = settings->timeout_ns,
	     .on_stuck = settings->quiet ? NULL : print_running,
	     .skips_scripts = settings->no_scripts,
	     .no_redact = !redact_is_enabled()},
	    wanted,
	};
	VECTOR_EACH(pattern, &settings->untraced) {
		struct regex *regex;
		TRY(regex_create(*pattern, &regex));
		VECTOR_PUSH(&series.request.untraced, regex);
	}
	struct error *error = record_series_run(&series);
	struct record_outcome outcome = series.outcome;
	size_t runs = series.runs;
	if (!error && runs < wanted && outcome.wait_status == 0 && !outcome.timed_out)
		error = error_format("interrupted after %zu of %zu runs; record them again", runs, wanted);
	if (settings->repeat != NOT_GIVEN && outcome.ran)
		warn_of_leftover(&series);
	bool failed = error;
	if (!error && outcome.log_is_file && !settings->quiet)
		error = print_report(&series, (enum color_choice)settings->color);
	else if (!error && outcome.log_is_file && outcome.timed_out)
		print_running(series.log_path);
	else if (outcome.timed_out)
		shared_print_message("the command timed out after ", duration_format(settings->timeout_ns).text);
	if (error)
		shared_print_message("", error->message);
	error_destroy(error);
	*status = choose_status(&outcome, failed);
	return NULL;
}

static const struct option_group record_options[] = {
    {"Options", record_option_specs, 0},
    {0},
};

static const struct record_settings record_defaults = {
    .log_path = default_log_path,
    .frames = NOT_GIVEN,
    .repeat = NOT_GIVEN,
};

const struct command record_command = {
    .name = "record",
    .usage = "[OPTIONS] -- COMMAND...",
    .summary = "run a command, log its execs at almost no cost, and report on them",
    .description =
        "Runs COMMAND, logs every program that it starts, and prints the report on standard error.\n"
        "It needs neither strace nor root, and every exectime command reads the log. The exit status\n"
        "is the command's; 127 if that is not found, 126 if it cannot be run, 124 after --timeout, and 2\n"
        "if recording fails.\n",
    .options = record_options,
    .defaults = &record_defaults,
    .settings_size = sizeof(record_defaults),
    .runs_a_program = true,
    .run = run_record,
};
