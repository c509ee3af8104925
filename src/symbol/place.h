/* One distinct address of an object, and as much of addr2line's answer for it as can be believed. */
#pragma once
#include "unwinder.h"

struct place {
	struct object *object;
	struct frame_reading reading;
	struct source_locations answer;    /* once the pool has been joined */
	struct source_location *corrected; /* what `answer` points to when the tool's own will not do */
	bool is_asked;
	bool is_compared; /* the symbol that the log gives it has been checked against the file */
};

/** Asks the pool, or answers from the symbols where addr2line would know no more. */
void place_ask(struct place *place, struct pool *pool);
void place_destroy(void *place);
