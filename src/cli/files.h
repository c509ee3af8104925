/* Looks at the files that a command line names, before any is read or written. */
#pragma once
#include "base/slice.h"
#include "options.h"

/** Whether it is a regular file whose first bytes pass the test. */
bool files_begin_like(const char *path, bool (*test)(struct slice start));
/** Fails if writing `path`, which may be NULL, would destroy one of `inputs` or another log. */
MUST_CHECK struct error *files_check_output(const char *path, const struct arguments *inputs);
