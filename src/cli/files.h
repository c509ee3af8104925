/* Identifies the files on a command line, and stops an output from replacing one that matters. */
#pragma once
#include "base/buffer.h"
#include "options.h"

/** Decompresses and decodes, as for a log. Reads on until the end, or until `out` holds `enough` bytes. */
MUST_CHECK struct error *files_read_text(const char *path, size_t enough, struct buffer *out);
/** Whether it is a regular file whose text starts with bytes that pass the test. */
bool files_start_matches(const char *path, bool (*test)(struct slice start));
/** The kind of file that a command writes, and so may replace. */
enum output_kind {
	OUTPUT_REPORT,
	OUTPUT_BASELINE,
	OUTPUT_SYMBOLIZED_LOG,
};

/**
 * Fails if writing `path`, which may be NULL, would destroy a log or a baseline of another `kind`, a script, a
 * read-only file, one of `inputs` or a file that their runs used. `inputs` are all the files that the command
 * reads, with wildcards expanded.
 */
MUST_CHECK struct error *files_check_output(const char *path, enum output_kind kind,
                                            const struct arguments *inputs);
/** Only the part of those checks that fails if the output is one of `inputs`. */
MUST_CHECK struct error *files_check_not_read(const char *path, const struct arguments *inputs);
/** Fails if a word of `command`, which is about to run in `folder`, names the output. */
MUST_CHECK struct error *files_check_not_named(const char *path, const char *folder,
                                               const struct arguments *command);
/** Fails if two outputs lead to one file. NULL and "-" are standard output. */
MUST_CHECK struct error *files_check_distinct(const char *first, const char *second);
/** Fails unless the recording of `command` would replace nothing but an earlier log or an empty file. */
MUST_CHECK struct error *files_check_log_output(const char *path, const struct arguments *command);
