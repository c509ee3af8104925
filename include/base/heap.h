/* A binary heap of pointers, with the smallest on top. Set `compare` and zero the rest. */
#pragma once
#include "base/vector.h"

struct heap {
	int (*compare)(const void *left, const void *right); /* receives the items, not pointers to them */
	VECTOR(void *) items;
};

void heap_push(struct heap *heap, void *item);
/** The heap must not be empty. */
void *heap_pop(struct heap *heap);

/** NULL if it is empty. */
static inline void *heap_top(const struct heap *heap)
{
	return heap->items.count ? heap->items.items[0] : NULL;
}

static inline void heap_deinit(struct heap *heap)
{
	VECTOR_FREE(&heap->items);
}
