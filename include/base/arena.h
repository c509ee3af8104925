/*
 * An arena allocator, for many small objects that are freed together. They are laid out in order of allocation.
 */
#pragma once
#include "base/alloc.h"

/** A zeroed arena is empty. */
struct arena {
	struct arena_chunk *newest;
	char *room;
	size_t room_size, total_size;
};

/** Aligned for pointers and 64-bit numbers, and not cleared. */
NEVER_NULL void *arena_take(struct arena *arena, size_t size);
void arena_deinit(struct arena *arena);
