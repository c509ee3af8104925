/* Makes, copies and removes the temporary folders of a comparison. Symbolic links are never followed. */
#pragma once
#include <time.h>

#include "base/buffer.h"
#include "base/error.h"

/** A new private folder under TMPDIR. Its absolute path is the caller's to free. */
MUST_CHECK struct error *scratch_create(char **path);
/** Makes the folders that lead to `path`. */
MUST_CHECK struct error *scratch_make_parents(const char *path);
/** Copies a file or a link, and dates it `time`. Anything else, or nothing, is passed over. */
MUST_CHECK struct error *scratch_copy_file(const char *from, const char *to, struct timespec time);
/** Likewise for all that a folder holds. `to` must not exist. */
MUST_CHECK struct error *scratch_copy(const char *from, const char *to, struct timespec time);
/** With all that it holds, read-only folders too. One that is not there is no error. */
MUST_CHECK struct error *scratch_remove(const char *path);

/** Replaces the contents of `out` with the last `most` bytes of a file, or with nothing if it cannot be read.
 */
struct slice scratch_read_file(const char *path, size_t most, struct buffer *out);
