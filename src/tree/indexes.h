/* Arrays and sets of indexes into a forest, for the caller to free. */
#pragma once
#include "tree/forest.h"

struct indexes VECTOR_OF(uint32_t);

/** Gets pointers to two indexes. */
typedef int index_order(const void *a, const void *b, void *context);

/** An array of `count` times FOREST_NONE. */
NEVER_NULL uint32_t *indexes_create_unset(size_t count);
/** The numbers below `count`, sorted. */
NEVER_NULL uint32_t *indexes_create_sorted(size_t count, index_order *order, const void *context);
/** The order must be total. It takes linear time where the indexes are nearly in order already. */
void indexes_sort(uint32_t *indexes, size_t count, index_order *order, const void *context);

/** Processes by their end, then by their start. The context is the forest. */
int indexes_by_process_end(const void *a, const void *b, void *forest);

/** The time by which an index is sorted. */
typedef int64_t index_time(const void *context, uint32_t index);

/** How many of the indexes, which are sorted by `time_of`, have a time before `time_ns`. */
static ALWAYS_INLINE size_t indexes_count_before(const uint32_t *indexes, size_t count, index_time *time_of,
                                                 const void *context, int64_t time_ns)
{
	size_t low = 0, high = count;
	while (low < high) {
		size_t middle = low + (high - low) / 2;
		if (time_of(context, indexes[middle]) < time_ns)
			low = middle + 1;
		else
			high = middle;
	}
	return low;
}

struct index_slot {
	uint32_t index; /* FOREST_NONE in a free slot */
	uint32_t hash;
};

/**
 * A hash set of indexes, whose items the caller stores and compares, at a fraction of the memory of a map. Go
 * from index_set_first() through index_set_next() until a slot has an equal item or is free. All zeroes is
 * empty.
 */
struct index_set {
	struct index_slot *slots;
	size_t count, capacity;
	uint32_t hash; /* of the search under way */
};

/** Both return a slot that has the hash or is free. The pointer is valid until the next search. */
NEVER_NULL struct index_slot *index_set_first(struct index_set *set, uint64_t hash);
NEVER_NULL struct index_slot *index_set_next(struct index_set *set, struct index_slot *slot);
void index_set_fill(struct index_set *set, struct index_slot *free_slot, uint32_t index);
void index_set_deinit(struct index_set *set);
