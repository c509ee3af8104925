/* Arrays of indexes into a forest, for the caller to free. */
#pragma once
#include "tree/forest.h"

struct indexes VECTOR_OF(uint32_t);

/** Gets pointers to two indexes. */
typedef int index_order(const void *a, const void *b, void *context);

/** An array of `count` times FOREST_NONE. */
NEVER_NULL uint32_t *indexes_create_unset(size_t count);
/** The numbers below `count`, sorted. */
NEVER_NULL uint32_t *indexes_create_sorted(size_t count, index_order *order, const void *context);
void indexes_sort(uint32_t *indexes, size_t count, index_order *order, const void *context);

/** Processes by their end, then by their start. The context is the forest. */
int indexes_by_process_end(const void *a, const void *b, void *forest);
