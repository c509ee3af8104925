/* One stage of the way from a descriptor to text. A stage owns the one that it reads from. */
#pragma once
#include "base/buffer.h"
#include "base/error.h"

/** The first member of each stage's own struct. */
struct stream {
	/** Reads at least one byte, or none at the end. */
	struct error *(*read)(struct stream *stream, char *into, size_t capacity, size_t *count);
	void (*deinit)(struct stream *stream); /* may be NULL */
	struct stream *below;
	const char *name; /* of the log, for messages */
	struct buffer peeked;
	size_t peeked_taken;
};

MUST_CHECK struct error *stream_read(struct stream *stream, char *into, size_t capacity, size_t *count);
/** Before any read: shows the first `wanted` bytes, or all if there are fewer, without consuming them. */
MUST_CHECK struct error *stream_peek(struct stream *stream, size_t wanted, struct slice *start);
/** Frees this stage and those below it. */
void stream_destroy(struct stream *stream);

/** If `start` is that of a compressed file, puts a stage that unpacks it on top of `*stream`. */
MUST_CHECK struct error *stream_add_decompression(struct stream **stream, struct slice start);
/** Likewise for UTF-16 with a byte-order mark, and for lines that end in a bare carriage return. */
MUST_CHECK struct error *stream_add_recoding(struct stream **stream, struct slice start);
