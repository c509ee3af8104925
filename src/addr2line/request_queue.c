#include "request_queue.h"

void request_queue_push(struct request_queue *queue, struct request *request)
{
	request->next = NULL;
	*(queue->first ? &queue->last->next : &queue->first) = request;
	queue->last = request;
	queue->count++;
}

struct request *request_queue_pop(struct request_queue *queue)
{
	struct request *request = queue->first;
	if (request) {
		queue->first = request->next;
		queue->count--;
	}
	return request;
}

void request_queue_prepend(struct request_queue *queue, struct request_queue *front)
{
	if (!front->first)
		return;
	front->last->next = queue->first;
	*queue = (struct request_queue){front->first, queue->first ? queue->last : front->last,
	                                front->count + queue->count};
	*front = (struct request_queue){0};
}

struct sort_item {
	uint64_t address;
	struct request *request;
};

static int compare_addresses(const void *a, const void *b)
{
	return COMPARE(((const struct sort_item *)a)->address, ((const struct sort_item *)b)->address);
}

void request_queue_sort(struct request_queue *queue)
{
	VECTOR(struct sort_item) sorted = {0};
	for (struct request *request; (request = request_queue_pop(queue));)
		VECTOR_PUSH(&sorted, (struct sort_item){request->address, request});
	VECTOR_SORT(&sorted, compare_addresses);
	VECTOR_EACH(item, &sorted)
		request_queue_push(queue, item->request);
	VECTOR_FREE(&sorted);
}
