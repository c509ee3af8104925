#include "base/vector.h"

void *vector_grow(void *items, size_t *capacity, size_t wanted, size_t item_size)
{
	*capacity = MAX(MAX(wanted, *capacity * 2), 4);
	return xreallocarray(items, *capacity, item_size);
}

void vector_sort_items(void *items, size_t count, size_t item_size, int (*compare)(const void *, const void *))
{
	/* Much of what comes from a log is in order already. */
	const char *item = items;
	size_t sorted = 1;
	for (; sorted < count && compare(item, item + item_size) <= 0; item += item_size)
		sorted++;
	if (sorted < count)
		qsort(items, count, item_size, compare);
}

size_t vector_count_up_to(const void *items, size_t count, size_t item_size, size_t key_offset, uint64_t key)
{
	size_t low = 0, high = count;
	while (low < high) {
		size_t middle = low + (high - low) / 2;
		if (*(const uint64_t *)((const char *)items + middle * item_size + key_offset) <= key)
			low = middle + 1;
		else
			high = middle;
	}
	return low;
}

void strings_addf(struct strings *strings, const char *format, ...)
{
	va_list arguments;
	va_start(arguments, format);
	VECTOR_PUSH(strings, xvasprintf(format, arguments));
	va_end(arguments);
}

void strings_deinit(struct strings *strings)
{
	VECTOR_EACH(string, strings)
		free(*string);
	VECTOR_FREE(strings);
}
