/* Looks at the files that a command line names, so that no output takes the place of one that matters. */
#pragma once
#include "base/slice.h"
#include "options.h"

/** Whether it is a regular file whose first bytes pass the test. */
bool files_begin_like(const char *path, bool (*test)(struct slice start));
/**
 * Fails if writing `path`, which may be NULL, would destroy a log in any form, a baseline, or one of `inputs`.
 * Those are all the files that the command reads, with wildcards expanded.
 */
MUST_CHECK struct error *files_check_output(const char *path, const struct arguments *inputs);
/** The same, but a baseline may be replaced. */
MUST_CHECK struct error *files_check_baseline_output(const char *path, const struct arguments *inputs);
/** The same, but a log that `exectime symbolize` wrote may be replaced. */
MUST_CHECK struct error *files_check_symbolize_output(const char *path, const struct arguments *inputs);
/** Only the part of those checks that fails if the output is one of `inputs`. */
MUST_CHECK struct error *files_check_not_read(const char *path, const struct arguments *inputs);
