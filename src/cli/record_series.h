/* Records the runs of one `exectime record` in turn, and puts their logs in place. */
#pragma once
#include "default_log.h"
#include "options.h"
#include "record/record.h"

/** Set the members up to `wanted_runs`, and zero the rest. */
struct record_series {
	const char *name; /* of the log, before any number is added */
	bool has_default_name, is_numbered, quiet;
	const struct arguments *command;
	struct record_request request; /* its `untraced` patterns belong to the series */
	size_t wanted_runs;

	size_t runs;
	VECTOR(struct staged_log) staged;
	char *log_path; /* these two are of the latest run */
	struct record_outcome outcome;
};

/** Stops after the first run that fails or is interrupted. SIGPIPE and SIGXFSZ are ignored from then on. */
MUST_CHECK struct error *record_series_run(struct record_series *series);
/** The name of the log of a run, counting from 1. The caller frees it. */
NEVER_NULL char *record_series_path(const struct record_series *series, size_t run);
void record_series_deinit(struct record_series *series);
