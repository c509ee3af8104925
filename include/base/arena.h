/* Memory for many small things that all end together. They lie side by side, in the order of their making. */
#pragma once
#include "base/alloc.h"

/** All zeroes is an empty one. */
struct arena {
	struct arena_chunk *newest;
	char *room;
	size_t room_size, total_size;
};

/** Aligned for pointers and 64-bit numbers, and not cleared. */
NEVER_NULL void *arena_take(struct arena *arena, size_t size);
void arena_deinit(struct arena *arena);
