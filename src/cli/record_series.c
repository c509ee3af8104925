#include "record_series.h"

#include <signal.h>
#include <unistd.h>

#include "files.h"
#include "shared.h"

char *record_series_path(const struct record_series *series, size_t run)
{
	if (!series->is_numbered)
		return xstrdup(series->name);
	struct slice name = slice_from_string(series->name);
	const char *packing = slice_ends_with(name, ".zst") ? ".zst" : "";
	name.length -= strlen(packing);
	if (slice_ends_with(name, ".log"))
		name.length -= strlen(".log");
	return xasprintf("%.*s-%zu.log%s", SLICE_ARGS(name), run, packing);
}

void record_series_deinit(struct record_series *series)
{
	VECTOR_EACH(pattern, &series->request.untraced)
		regex_destroy(*pattern);
	VECTOR_FREE(&series->request.untraced);
	free(series->log_path);
}

/* The earlier logs of this run and of the following ones would be in the command's way too. */
static struct error *list_replaced_logs(const struct record_series *series, struct strings *paths)
{
	for (size_t run = series->runs; run <= series->wanted_runs; run++) {
		AUTO_FREE char *path = record_series_path(series, run);
		if (access(path, F_OK) != 0 || !default_log_can_be_staged(path))
			break;
		TRY(files_check_log_output(path, series->command));
		strings_addf(paths, "%s", path);
	}
	return NULL;
}

static struct error *record_staged(struct record_series *series, struct record_request request)
{
	CLEANUP(strings_deinit) struct strings replaced = {0};
	TRY(list_replaced_logs(series, &replaced));
	struct staged_log log;
	TRY(default_log_stage(series->log_path, &log));
	AUTO_FREE char *note = xasprintf("%s, to be moved to %s at the end", log.temporary_path, log.path);
	request.log_path = log.temporary_path;
	request.replaced_logs = &replaced;
	/* A broken pipe on standard error must not keep the command from running. */
	sighandler_t inherited = signal(SIGPIPE, SIG_IGN);
	if (!series->quiet)
		shared_print_message("recording in ", note);
	signal(SIGPIPE, inherited);

	struct error *error = record_run(&request, &series->outcome);
	if (series->outcome.ran) {
		VECTOR_PUSH(&series->staged, log);
	} else {
		unlink(log.temporary_path);
		default_log_deinit(&log);
	}
	return error;
}

static struct error *record_next_run(struct record_series *series)
{
	free(series->log_path);
	series->log_path = record_series_path(series, ++series->runs);
	series->outcome = (struct record_outcome){0};
	TRY(files_check_log_output(series->log_path, series->command));
	struct record_request request = series->request;
	request.log_path = series->log_path;
	request.is_last = series->runs == series->wanted_runs;
	if (series->has_default_name && default_log_can_be_staged(series->log_path))
		return record_staged(series, request);
	return record_run(&request, &series->outcome);
}

static struct error *publish_staged_logs(struct record_series *series)
{
	struct error *error = NULL;
	VECTOR_EACH(log, &series->staged) {
		AUTO_FREE char *wanted_path = xstrdup(log->path);
		error = error_first(error, default_log_publish(log, series->request.no_redact));
		if (strcmp(log->path, wanted_path) != 0) {
			AUTO_FREE char *message =
			    xasprintf("'%s' appeared while the command ran, so the log is '%s'", wanted_path, log->path);
			shared_print_message("warning: ", message);
		}
		if (strcmp(series->log_path, wanted_path) == 0) {
			free(series->log_path);
			series->log_path = xstrdup(log->path);
		}
		default_log_deinit(log);
	}
	VECTOR_FREE(&series->staged);
	return error;
}

struct error *record_series_run(struct record_series *series)
{
	struct error *error;
	do {
		error = record_next_run(series);
	} while (series->runs < series->wanted_runs && !error && series->outcome.wait_status == 0 &&
	         !series->outcome.interrupted && !series->outcome.timed_out);

	/* Nothing more will inherit these, and a closed standard error must not change the status. */
	signal(SIGPIPE, SIG_IGN);
	signal(SIGXFSZ, SIG_IGN);
	return error_first(error, publish_staged_logs(series));
}
