#include "read_ahead.h"

#include <pthread.h>

#define SLOT_COUNT 12
/* The second thread parses with no recursion, and its stack counts against `ulimit -v`. */
#define STACK_SIZE ((size_t)1 << 20)

struct slot {
	struct parsed_block parsed;
	struct error *error;
	bool is_parsed;
};

struct worker {
	struct line_parser parser;
	struct buffer
	    storage; /* lent to each block of a plain file that this thread reads, so it stays in its cache */
};

struct pipeline {
	struct blocks *blocks;
	struct worker own, second;
	pthread_t thread;
	bool has_thread;

	pthread_mutex_t lock; /* guards the rest, apart from a slot that a thread has taken on */
	pthread_cond_t changed;
	struct slot slots[SLOT_COUNT];
	uint64_t claimed, parsing, handed_out, released; /* how many blocks have reached each step */
	bool is_exhausted, is_stopping;
};

static struct slot *slot_of(struct pipeline *pipeline, uint64_t index)
{
	return &pipeline->slots[index % SLOT_COUNT];
}

static size_t free_slots(const struct pipeline *pipeline)
{
	return pipeline->is_exhausted ? 0 : SLOT_COUNT - (size_t)(pipeline->claimed - pipeline->released);
}

/*
 * These steps start and end with the lock held, and work without it.
 * Only one thread ever claims from a stream.
 */
static void claim(struct pipeline *pipeline)
{
	struct slot *slot = slot_of(pipeline, pipeline->claimed);
	bool takes_time = !blocks_are_independent(pipeline->blocks);
	if (takes_time)
		pthread_mutex_unlock(&pipeline->lock);
	slot->error = blocks_claim(pipeline->blocks, &slot->parsed.block);
	if (takes_time)
		pthread_mutex_lock(&pipeline->lock);
	pipeline->is_exhausted = slot->error || slot->parsed.block.is_last;
	pipeline->claimed++;
	if (takes_time)
		pthread_cond_broadcast(&pipeline->changed);
}

static void swap_storage(struct worker *worker, struct block *block)
{
	struct buffer storage = block->storage;
	block->storage = worker->storage;
	block->storage.length = 0;
	worker->storage = storage;
}

static void parse(struct pipeline *pipeline, struct worker *worker)
{
	uint64_t index = pipeline->parsing++;
	struct slot *slot = slot_of(pipeline, index);
	pthread_mutex_unlock(&pipeline->lock);

	bool needs_filling = index > 0 && blocks_are_independent(pipeline->blocks);
	if (needs_filling) {
		swap_storage(worker, &slot->parsed.block);
		slot->error = blocks_fill(pipeline->blocks, &slot->parsed.block);
	}
	batch_clear(&slot->parsed.batch);
	if (!slot->error)
		line_parser_parse(&worker->parser, &slot->parsed.block, &slot->parsed.batch);
	if (needs_filling)
		swap_storage(worker, &slot->parsed.block);

	pthread_mutex_lock(&pipeline->lock);
	slot->is_parsed = true;
	pthread_cond_broadcast(&pipeline->changed);
}

static void *work_ahead(void *argument)
{
	struct pipeline *pipeline = argument;
	bool reads_first = !blocks_are_independent(pipeline->blocks);
	pthread_mutex_lock(&pipeline->lock);
	while (!pipeline->is_stopping) {
		bool can_parse = pipeline->parsing < pipeline->claimed;
		if (free_slots(pipeline) && (reads_first || !can_parse))
			claim(pipeline);
		else if (can_parse)
			parse(pipeline, &pipeline->second);
		else
			pthread_cond_wait(&pipeline->changed, &pipeline->lock);
	}
	pthread_mutex_unlock(&pipeline->lock);
	return NULL;
}

/* If no thread can be had, the caller's does everything. */
static bool start_thread(struct pipeline *pipeline)
{
	pthread_attr_t attributes;
	if (pthread_attr_init(&attributes) != 0)
		return false;
	pthread_attr_setstacksize(&attributes, STACK_SIZE);
	bool started = pthread_create(&pipeline->thread, &attributes, work_ahead, pipeline) == 0;
	pthread_attr_destroy(&attributes);
	return started;
}

struct pipeline *pipeline_create(struct blocks *blocks, struct block *first, const struct layout *layout,
                                 bool wants_calls, bool uses_second_thread)
{
	struct pipeline *pipeline = xcalloc(1, sizeof(*pipeline));
	pipeline->blocks = blocks;
	line_parser_init(&pipeline->own.parser, layout, wants_calls);
	line_parser_init(&pipeline->second.parser, layout, wants_calls);
	pthread_mutex_init(&pipeline->lock, NULL);
	pthread_cond_init(&pipeline->changed, NULL);
	pipeline->slots[0].parsed.block = *first;
	pipeline->claimed = 1;
	pipeline->is_exhausted = first->is_last;
	*first = (struct block){0};
	pipeline->has_thread = uses_second_thread && !pipeline->is_exhausted && start_thread(pipeline);
	return pipeline;
}

static void worker_deinit(struct worker *worker)
{
	line_parser_deinit(&worker->parser);
	buffer_deinit(&worker->storage);
}

void pipeline_destroy(struct pipeline *pipeline)
{
	if (pipeline->has_thread) {
		source_cancel(pipeline->blocks->source);
		pthread_mutex_lock(&pipeline->lock);
		pipeline->is_stopping = true;
		pthread_cond_broadcast(&pipeline->changed);
		pthread_mutex_unlock(&pipeline->lock);
		pthread_join(pipeline->thread, NULL);
	}
	for (size_t i = 0; i < SLOT_COUNT; i++) {
		block_deinit(&pipeline->slots[i].parsed.block);
		batch_deinit(&pipeline->slots[i].parsed.batch);
		error_destroy(pipeline->slots[i].error);
	}
	worker_deinit(&pipeline->own);
	worker_deinit(&pipeline->second);
	pthread_cond_destroy(&pipeline->changed);
	pthread_mutex_destroy(&pipeline->lock);
	free(pipeline);
}

struct error *pipeline_next(struct pipeline *pipeline, struct parsed_block **next)
{
	bool may_claim = !pipeline->has_thread || blocks_are_independent(pipeline->blocks);
	pthread_mutex_lock(&pipeline->lock);
	pipeline->released = pipeline->handed_out;
	pthread_cond_broadcast(&pipeline->changed);

	struct slot *slot = slot_of(pipeline, pipeline->handed_out);
	while (!slot->is_parsed) {
		if (pipeline->parsing < pipeline->claimed)
			parse(pipeline, &pipeline->own);
		else if (may_claim && free_slots(pipeline))
			claim(pipeline);
		else
			pthread_cond_wait(&pipeline->changed, &pipeline->lock);
	}
	slot->is_parsed = false;
	pipeline->handed_out++;
	pthread_mutex_unlock(&pipeline->lock);

	*next = &slot->parsed;
	struct error *error = slot->error;
	slot->error = NULL;
	return error;
}
