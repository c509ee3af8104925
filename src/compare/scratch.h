/* Creates, copies and removes the temporary folders of a comparison. Symbolic links are never followed. */
#pragma once
#include <fts.h>
#include <time.h>

#include "base/buffer.h"
#include "base/error.h"

/** Creates a private folder under TMPDIR. The caller frees its absolute path. */
MUST_CHECK struct error *scratch_create(char **path);
/** Creates the folders that lead to `path`. */
MUST_CHECK struct error *scratch_make_parents(const char *path);
/** Copies a file or a link, and sets its date to `time`. Skips a missing file, and any other kind of file. */
MUST_CHECK struct error *scratch_copy_file(const char *from, const char *to, struct timespec time);
/** Copies a folder with its contents in the same way. `to` must not exist. */
MUST_CHECK struct error *scratch_copy(const char *from, const char *to, struct timespec time);
/** Removes a folder with its contents, even read-only ones, but never enters a mount. It may be missing. */
MUST_CHECK struct error *scratch_remove(const char *path);

/** Starts a walk for fts_read(). Declare the result with AUTO_WALK. */
NEVER_NULL FTS *scratch_walk(const char *top);
void scratch_end_walk(FTS **walk);
#define AUTO_WALK CLEANUP(scratch_end_walk)

/** Replaces the contents of `out` with at most the last `limit` bytes of a file. Unreadable means empty. */
struct slice scratch_read_file(const char *path, size_t limit, struct buffer *out);
MUST_CHECK struct error *scratch_write_file(const char *path, struct slice text);
bool scratch_files_are_equal(const char *one_path, const char *other_path);
/** `magic` has at most eight bytes. */
bool scratch_file_starts_with(const char *path, const char *magic);
/** What follows the last dot of the file's name, or the whole name if it has none. */
struct slice scratch_file_ending(const char *path);
