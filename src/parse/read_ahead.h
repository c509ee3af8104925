/*
 * Hands out a log's blocks, parsed and in order, with other threads working ahead.
 *
 * A block goes round a ring of slots: claimed, filled, parsed, taken. Whichever thread is free does the next
 * step, except that reading a pipe or unpacking is left to the first worker, which keeps the decompressor's
 * state in one core's cache and never stops it to parse while there is room to read.
 */
#pragma once
#include "lines.h"

struct read_ahead;

struct parsed_block {
	struct block block;
	struct batch batch;
};

/**
 * `first` is a block that was already read from `blocks`; ownership passes to the result.
 * The other two must outlive the result.
 */
struct read_ahead *read_ahead_create(struct blocks *blocks, struct block *first, const struct layout *layout,
                                     bool wants_calls, size_t thread_count);
/** Stops the workers, wherever they are. */
void read_ahead_destroy(struct read_ahead *ahead);
/** The next block, which is valid until the next call. Not to be called after the last block or a failure. */
MUST_CHECK struct error *read_ahead_next(struct read_ahead *ahead, struct parsed_block **next);
