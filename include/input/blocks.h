/*
 * Cuts a source into blocks of whole lines.
 *
 * Taking a block has two steps, so that threads can share a plain file: blocks_claim() is called in order, by
 * one thread at a time, and blocks_fill() by any. A plain file is read in the second step, anything else in the
 * first. A file is read up to the size that it had when it was opened.
 */
#pragma once
#include "base/buffer.h"
#include "input/mapping.h"
#include "input/source.h"

/** Small enough to stay in a core's own cache between the read and the search. */
#define BLOCK_SIZE ((size_t)256 << 10)
/** A line that the parser will skip is cut to this length. */
#define LONG_LINE_SIZE ((size_t)256 << 10)
/** The longest line that the parser accepts. */
#define LINE_LIMIT ((size_t)64 << 20)

/** All zeroes is ready for use, and a block may be used again and again. */
struct block {
	char *text; /* writable; every line ends in a newline */
	size_t length;
	/* Unless NULL, the lines lie here, in a mapping. `text` is then only scratch space, to which a line is
	 * copied at the same offset. */
	const char *mapped;
	bool is_last;
	bool ends_mid_line;        /* the log's last line had no newline */
	bool before_overlong_line; /* a line past LINE_LIMIT comes next */
	bool found_file_shorter;
	uint64_t position; /* how far into the file or pipe it reaches */

	uint64_t start; /* of the byte range that it covers in a plain file */
	struct buffer storage;
};

struct blocks {
	struct source *source;
	size_t block_size;
	bool (*long_line_matters)(struct slice start);
	uint64_t next_start;   /* in a plain file; may be set to that of an earlier reader of the same file */
	struct buffer carried; /* for a stream: the start of the next line */
	struct mapping mapping;
};

MUST_CHECK struct error *blocks_open(struct blocks *blocks, const char *path, size_t block_size,
                                     bool (*long_line_matters)(struct slice start));
/** Safe on a zeroed struct. */
void blocks_close(struct blocks *blocks);

static inline bool blocks_are_independent(const struct blocks *blocks)
{
	return source_file(blocks->source)->is_plain;
}

/** Not to be called again once it has set `is_last` or failed. */
MUST_CHECK struct error *blocks_claim(struct blocks *blocks, struct block *block);
MUST_CHECK struct error *blocks_fill(const struct blocks *blocks, struct block *block);
/** From now on, blocks_fill_mapped() may serve a plain file. */
void blocks_map(struct blocks *blocks);
/**
 * In place of blocks_fill(), under mapping_try(): gives the same lines without reading them. Where it cannot,
 * it leaves the block as it is.
 */
void blocks_fill_mapped(const struct blocks *blocks, struct block *block);
/** This block and all before it have been read. */
void blocks_note_read(struct blocks *blocks, const struct block *block);
/** Claims and fills. */
MUST_CHECK struct error *blocks_next(struct blocks *blocks, struct block *block);
/** Whether a regular file's size is no longer what it was. */
bool blocks_file_changed(const struct blocks *blocks);

void block_deinit(struct block *block);
