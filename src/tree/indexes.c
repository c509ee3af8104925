#include "indexes.h"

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

void indexes_sort(uint32_t *indexes, size_t count, index_order *order, const void *context)
{
	if (count > 1)
		qsort_r(indexes, count, sizeof(*indexes), order, (void *)context);
}

int indexes_by_process_end(const void *a, const void *b, void *forest)
{
	uint32_t left = *(const uint32_t *)a, right = *(const uint32_t *)b;
	int64_t left_end = forest_process_span(forest, left).end_ns;
	int64_t right_end = forest_process_span(forest, right).end_ns;
	return left_end != right_end ? COMPARE(left_end, right_end) : COMPARE(left, right);
}
