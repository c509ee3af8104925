/*
 * What `addr2line -a -f -i` prints: the address, then a function and a place for each inlined call.
 * Nothing marks the end of that, so a record is whole only once the next address has been echoed.
 */
#pragma once
#include "base/buffer.h"
#include "event/stack.h"

/** Initialize with zeroes. Append the tool's output to `text`. */
struct answer_reader {
	struct buffer text;
	size_t body, scanned; /* where the open record's lines start, and where the first unseen line does */
	uint64_t address;     /* of the open record */
	bool is_open;
};

enum answer_status {
	ANSWER_INCOMPLETE,
	ANSWER_READY,
	ANSWER_GARBLED, /* the program is not an addr2line; stop reading */
};

/** Takes the next complete record. `body` is valid until the reader is next used. */
enum answer_status answer_next(struct answer_reader *reader, uint64_t *address, struct slice *body);

/** False if `body` is garbled. The items and their text are one allocation, for answer_free(). */
bool answer_parse(struct slice body, struct source_locations *out);
void answer_free(struct source_locations answer);
