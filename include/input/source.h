/* The text of one log as a stream of bytes: decompressed, and turned from UTF-16 into UTF-8, as its first bytes
 * ask. */
#pragma once
#include <stdbool.h>
#include <stdint.h>

#include "base/error.h"

struct source;

/** "-" is standard input. */
MUST_CHECK struct error *source_open(const char *path, struct source **out);
void source_close(struct source *source);
/** Reads at least one byte, or none at the end. Ctrl-C (see interrupt.h) and source_cancel() look like the end.
 */
MUST_CHECK struct error *source_read(struct source *source, char *into, size_t capacity, size_t *count);
/** Ends a read that another thread is waiting in. */
void source_cancel(struct source *source);
/** For messages: the path, or "standard input". */
const char *source_name(const struct source *source);
