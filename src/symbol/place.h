/* One distinct address of an object, and as much of addr2line's answer for it as can be believed. */
#pragma once
#include "unwinder.h"

struct place {
	struct object *object;
	struct frame_reading reading;
	struct source_locations answer;    /* once the pool has been joined */
	struct source_location *corrected; /* what `answer` points to when the tool's own will not do */
	bool is_asked, is_compared;
};

void place_ask(struct place *place, struct pool *pool, bool allow_network);
void place_destroy(void *place);
