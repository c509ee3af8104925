#include "indexes.h"

/* Past this, a merge sort compares less. */
#define MOVES_PER_INDEX 16

uint32_t *indexes_create_unset(size_t count)
{
	uint32_t *indexes = xreallocarray(NULL, count, sizeof(*indexes));
	for (size_t i = 0; i < count; i++)
		indexes[i] = FOREST_NONE;
	return indexes;
}

uint32_t *indexes_create_sorted(size_t count, index_order *order, const void *context)
{
	uint32_t *indexes = xreallocarray(NULL, count, sizeof(*indexes));
	for (uint32_t i = 0; i < count; i++)
		indexes[i] = i;
	indexes_sort(indexes, count, order, context);
	return indexes;
}

/* Gives up, with the indexes in some other order, once they prove to be far from sorted. */
static bool sort_by_insertion(uint32_t *indexes, size_t count, index_order *order, void *context)
{
	size_t moves = 0;
	for (size_t i = 1; i < count; i++) {
		uint32_t index = indexes[i];
		size_t at = i;
		for (; at > 0 && order(&indexes[at - 1], &index, context) > 0; at--)
			indexes[at] = indexes[at - 1];
		indexes[at] = index;
		moves += i - at;
		if (moves > MOVES_PER_INDEX * i)
			return false;
	}
	return true;
}

void indexes_sort(uint32_t *indexes, size_t count, index_order *order, const void *context)
{
	if (!sort_by_insertion(indexes, count, order, (void *)context))
		qsort_r(indexes, count, sizeof(*indexes), order, (void *)context);
}

int indexes_by_process_end(const void *a, const void *b, void *forest)
{
	uint32_t left = *(const uint32_t *)a, right = *(const uint32_t *)b;
	int64_t left_end = forest_process_span(forest, left).end_ns;
	int64_t right_end = forest_process_span(forest, right).end_ns;
	return left_end != right_end ? COMPARE(left_end, right_end) : COMPARE(left, right);
}

static struct index_slot *probe(const struct index_set *set, size_t at)
{
	for (;; at++) {
		struct index_slot *slot = &set->slots[at & (set->capacity - 1)];
		if (slot->index == FOREST_NONE || slot->hash == set->hash)
			return slot;
	}
}

static void grow(struct index_set *set)
{
	struct index_set old = *set;
	set->capacity = MAX(2 * old.capacity, 64);
	set->slots = xreallocarray(NULL, set->capacity, sizeof(*set->slots));
	for (size_t i = 0; i < set->capacity; i++)
		set->slots[i] = (struct index_slot){FOREST_NONE};
	for (size_t i = 0; i < old.capacity; i++) {
		if (old.slots[i].index == FOREST_NONE)
			continue;
		size_t at = old.slots[i].hash & (set->capacity - 1);
		while (set->slots[at].index != FOREST_NONE)
			at = (at + 1) & (set->capacity - 1);
		set->slots[at] = old.slots[i];
	}
	free(old.slots);
}

struct index_slot *index_set_first(struct index_set *set, uint64_t hash)
{
	if (set->count >= set->capacity / 4 * 3)
		grow(set);
	set->hash = (uint32_t)hash;
	return probe(set, set->hash);
}

struct index_slot *index_set_next(struct index_set *set, struct index_slot *slot)
{
	return probe(set, (size_t)(slot - set->slots) + 1);
}

void index_set_fill(struct index_set *set, struct index_slot *free_slot, uint32_t index)
{
	*free_slot = (struct index_slot){index, set->hash};
	set->count++;
}

void index_set_deinit(struct index_set *set)
{
	free(set->slots);
	*set = (struct index_set){0};
}
