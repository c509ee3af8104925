#include "base/heap.h"

void heap_push(struct heap *heap, void *item)
{
	VECTOR_PUSH(&heap->items, item);
	void **items = heap->items.items;
	size_t hole = heap->items.count - 1;
	for (; hole > 0 && heap->compare(item, items[(hole - 1) / 2]) < 0; hole = (hole - 1) / 2)
		items[hole] = items[(hole - 1) / 2];
	items[hole] = item;
}

void *heap_pop(struct heap *heap)
{
	void **items = heap->items.items;
	size_t count = --heap->items.count, hole = 0;
	void *top = items[0], *last = items[count];
	for (size_t child; (child = 2 * hole + 1) < count; hole = child) {
		child += child + 1 < count && heap->compare(items[child + 1], items[child]) < 0;
		if (heap->compare(items[child], last) >= 0)
			break;
		items[hole] = items[child];
	}
	items[hole] = last;
	return top;
}
