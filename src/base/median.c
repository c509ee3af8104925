#include "base/median.h"

#include "base/vector.h"

static int compare_values(const void *left, const void *right)
{
	return COMPARE(*(const int64_t *)left, *(const int64_t *)right);
}

void median_sort(int64_t *values, size_t count)
{
	vector_sort_items(values, count, sizeof(*values), compare_values);
}

int64_t median_upper(int64_t *values, size_t count)
{
	median_sort(values, count);
	return values[count / 2];
}

int64_t median_averaging(int64_t *values, size_t count)
{
	int64_t high = median_upper(values, count), low = values[(count - 1) / 2];
	return low + (high - low) / 2;
}
