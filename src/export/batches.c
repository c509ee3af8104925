#include "batches.h"

#include <pthread.h>
#include <stdatomic.h>

#include "base/side_task.h"

/* Long enough that threads seldom meet, and short enough that a batch stays in a core's cache. */
#define BATCH_ITEMS 1024
/* One thread at a time writes to the file, so more would only wait. */
#define MAX_THREADS 8

struct batch_queue {
	FILE *file;
	size_t count;
	batch_item_adder *add;
	const void *context;

	atomic_size_t next; /* the first item that no thread has taken */
	pthread_mutex_t lock;
	pthread_cond_t has_written;
	size_t written; /* items */
};

/* Returns false after a write error. */
static bool write_in_turn(struct batch_queue *queue, struct export_writer *writer, size_t first)
{
	pthread_mutex_lock(&queue->lock);
	while (queue->written != first)
		pthread_cond_wait(&queue->has_written, &queue->lock);
	export_writer_flush(writer);
	bool is_good = !ferror(queue->file);
	queue->written += BATCH_ITEMS;
	pthread_cond_broadcast(&queue->has_written);
	pthread_mutex_unlock(&queue->lock);
	return is_good;
}

static void write_batches(void *untyped)
{
	struct batch_queue *queue = untyped;
	CLEANUP(export_writer_deinit) struct export_writer writer = {queue->file};
	for (size_t first; (first = atomic_fetch_add(&queue->next, BATCH_ITEMS)) < queue->count;) {
		for (size_t i = first; i < MIN(first + BATCH_ITEMS, queue->count); i++)
			queue->add(&writer, queue->context, i);
		if (!write_in_turn(queue, &writer, first))
			break;
	}
}

void batches_write(struct export_writer *writer, size_t threads, size_t count, batch_item_adder *add,
                   const void *context)
{
	export_writer_flush(writer);
	struct batch_queue queue = {writer->file,
	                            count,
	                            add,
	                            context,
	                            .lock = PTHREAD_MUTEX_INITIALIZER,
	                            .has_written = PTHREAD_COND_INITIALIZER};
	struct side_task others[MAX_THREADS - 1];
	size_t wanted = MIN(MIN(threads, MAX_THREADS), count / BATCH_ITEMS);
	for (size_t i = 0; i + 1 < wanted; i++)
		side_task_start(&others[i], write_batches, &queue, true);
	write_batches(&queue);
	for (size_t i = 0; i + 1 < wanted; i++)
		side_task_finish(&others[i]);
}
