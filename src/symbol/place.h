/* One distinct address of an object, and the reliable part of addr2line's answer for it. */
#pragma once
#include "unwinder.h"

struct place {
	struct object *object;
	struct frame_reading reading;
	struct source_locations answer;    /* once the pool has been joined */
	struct source_location *corrected; /* what `answer` points to if the tool's answer had to be corrected */
	bool is_asked;
	bool is_compared; /* the symbol that the log gives it has been checked against the file */
};

/** Asks the pool, or answers from the symbols where addr2line would know no more. */
void place_ask(struct place *place, struct pool *pool);
void place_destroy(void *place);
