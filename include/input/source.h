/* The text of a file or pipe: unpacked, and turned from UTF-16 into UTF-8, according to its first bytes. */
#pragma once
#include <stdbool.h>
#include <stdint.h>

#include "base/error.h"

struct source;

/** "-" is standard input. */
MUST_CHECK struct error *source_open(const char *path, struct source **out);
/** False for a pipe or a terminal, and for what cannot be opened at all. */
bool source_is_regular_file(const char *path);
/** Unix time of the last change to a regular file; 0 for anything else. */
int64_t source_written_ns(const char *path);
void source_close(struct source *source);
/**
 * Reads at least one byte, or none at the end.
 * Ctrl-C (see interrupt.h) and source_cancel() look like the end.
 */
MUST_CHECK struct error *source_read(struct source *source, char *into, size_t capacity, size_t *count);
/** Ends a read that another thread is waiting in. */
void source_cancel(struct source *source);
/** For messages: the path in quotes, or standard input. */
const char *source_name(const struct source *source);

/** The file or pipe under a source. */
struct source_file {
	int descriptor;
	uint64_t size;     /* when it was opened; 0 unless it is a regular file */
	uint64_t position; /* how far source_read() has got */
	bool is_plain;     /* its text is its bytes from `text_start` on, so it may be read at any offset instead */
	uint64_t text_start;
};

const struct source_file *source_file(const struct source *source);
