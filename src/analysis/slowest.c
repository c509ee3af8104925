#include "analysis/slowest.h"

/* Less means nearer the bottom of the report. */
static int compare_wall(const void *left, const void *right)
{
	const struct exec *a = left, *b = right;
	return a->duration_ns != b->duration_ns ? COMPARE(a->duration_ns, b->duration_ns)
	                                        : exec_compare_start(b, a);
}

static int compare_self(const void *left, const void *right)
{
	const struct exec *a = left, *b = right;
	if (a->self_ns != b->self_ns)
		return COMPARE(a->self_ns, b->self_ns);
	return a->self_ns == UNKNOWN ? compare_wall(a, b) : exec_compare_start(b, a);
}

void slowest_init(struct slowest *slowest, size_t limit, enum slowest_order order)
{
	*slowest = (struct slowest){limit, {order == SLOWEST_BY_SELF ? compare_self : compare_wall}};
}

void slowest_deinit(struct slowest *slowest)
{
	VECTOR_EACH(exec, &slowest->heap.items)
		exec_release(*exec);
	VECTOR_EACH(exec, &slowest->execs)
		exec_release(*exec);
	heap_deinit(&slowest->heap);
	VECTOR_FREE(&slowest->execs);
}

void slowest_offer(struct slowest *slowest, struct exec *exec)
{
	struct heap *heap = &slowest->heap;
	if (heap->items.count == slowest->limit) {
		if (!slowest->limit || heap->compare(exec, heap_top(heap)) < 0)
			return;
		exec_release(heap_pop(heap));
	}
	heap_push(heap, exec_retain(exec));
}

void slowest_finish(struct slowest *slowest)
{
	size_t count = slowest->heap.items.count;
	VECTOR_RESERVE(&slowest->execs, count);
	slowest->execs.count = count;
	while (count-- > 0)
		slowest->execs.items[count] = heap_pop(&slowest->heap);
}
