#include "read_ahead.h"

#include <pthread.h>

#include "parse/parser.h"

#define SLOT_COUNT 12
/* A worker parses with no recursion, and its stack counts against `ulimit -v`. */
#define STACK_SIZE ((size_t)1 << 20)

struct block_slot {
	struct parsed_block parsed;
	struct error *error;
	bool is_parsed;
};

struct block_reader {
	struct read_ahead *ahead;
	pthread_t thread; /* of a worker */
	struct line_parser parser;
	struct buffer
	    storage; /* lent to each block of a plain file that this thread reads, so it stays in its cache */
};

struct read_ahead {
	struct blocks *blocks;
	struct block_reader readers[PARSE_THREAD_LIMIT]; /* the caller's, and then the workers' */
	size_t reader_count;
	size_t slot_count; /* a single thread reuses one slot, which then stays in its cache */

	pthread_mutex_t lock; /* guards the rest, apart from a slot that a thread has taken on */
	pthread_cond_t changed;
	struct block_slot slots[SLOT_COUNT];
	uint64_t claimed, parsing, handed_out, released; /* how many blocks have reached each step */
	bool is_exhausted, is_stopping;
};

static struct block_slot *slot_of(struct read_ahead *ahead, uint64_t index)
{
	return &ahead->slots[index % ahead->slot_count];
}

static size_t free_slots(const struct read_ahead *ahead)
{
	return ahead->is_exhausted ? 0 : ahead->slot_count - (size_t)(ahead->claimed - ahead->released);
}

/*
 * These steps start and end with the lock held, and work without it.
 * Only one thread ever claims from a stream.
 */
static void claim(struct read_ahead *ahead)
{
	struct block_slot *slot = slot_of(ahead, ahead->claimed);
	bool takes_time = !blocks_are_independent(ahead->blocks);
	if (takes_time)
		pthread_mutex_unlock(&ahead->lock);
	slot->error = blocks_claim(ahead->blocks, &slot->parsed.block);
	if (takes_time)
		pthread_mutex_lock(&ahead->lock);
	ahead->is_exhausted = slot->error || slot->parsed.block.is_last;
	ahead->claimed++;
	if (takes_time)
		pthread_cond_broadcast(&ahead->changed);
}

static void swap_storage(struct block_reader *worker, struct block *block)
{
	struct buffer storage = block->storage;
	block->storage = worker->storage;
	block->storage.length = 0;
	worker->storage = storage;
}

struct mapped_job {
	struct block_reader *worker;
	struct parsed_block *parsed;
};

static void fill_and_parse_mapped(void *context)
{
	const struct mapped_job *job = context;
	blocks_fill_mapped(job->worker->ahead->blocks, &job->parsed->block);
	if (job->parsed->block.mapped)
		line_parser_parse(&job->worker->parser, &job->parsed->block, &job->parsed->batch);
}

/* If it fails, reading the block in the usual way finds out why. */
static bool parse_mapped(struct block_reader *worker, struct parsed_block *parsed)
{
	const struct mapping *mapping = &worker->ahead->blocks->mapping;
	if (!mapping->bytes)
		return false;
	if (mapping_try(mapping, fill_and_parse_mapped, &(struct mapped_job){worker, parsed}))
		return parsed->block.mapped;
	parsed->block.mapped = NULL;
	parsed->block.length = 0;
	batch_clear(&parsed->batch);
	return false;
}

static struct error *fill_and_parse(struct block_reader *worker, struct parsed_block *parsed)
{
	struct error *error = NULL;
	swap_storage(worker, &parsed->block);
	if (!parse_mapped(worker, parsed) && !(error = blocks_fill(worker->ahead->blocks, &parsed->block)))
		line_parser_parse(&worker->parser, &parsed->block, &parsed->batch);
	swap_storage(worker, &parsed->block);
	return error;
}

static void parse(struct read_ahead *ahead, struct block_reader *worker)
{
	uint64_t index = ahead->parsing++;
	struct block_slot *slot = slot_of(ahead, index);
	pthread_mutex_unlock(&ahead->lock);

	batch_clear(&slot->parsed.batch);
	if (index > 0 && blocks_are_independent(ahead->blocks))
		slot->error = fill_and_parse(worker, &slot->parsed);
	else if (!slot->error)
		line_parser_parse(&worker->parser, &slot->parsed.block, &slot->parsed.batch);

	pthread_mutex_lock(&ahead->lock);
	slot->is_parsed = true;
	pthread_cond_broadcast(&ahead->changed);
}

static void *work_ahead(void *argument)
{
	struct block_reader *reader = argument;
	struct read_ahead *ahead = reader->ahead;
	bool is_stream = !blocks_are_independent(ahead->blocks),
	     reads_stream = is_stream && reader == &ahead->readers[1];
	pthread_mutex_lock(&ahead->lock);
	while (!ahead->is_stopping) {
		bool can_parse = ahead->parsing < ahead->claimed;
		if (free_slots(ahead) && (reads_stream || (!is_stream && !can_parse)))
			claim(ahead);
		else if (can_parse)
			parse(ahead, reader);
		else
			pthread_cond_wait(&ahead->changed, &ahead->lock);
	}
	pthread_mutex_unlock(&ahead->lock);
	return NULL;
}

/* If no thread can be started, the calling thread does all the work. */
static bool start_thread(struct block_reader *reader)
{
	pthread_attr_t attributes;
	if (pthread_attr_init(&attributes) != 0)
		return false;
	pthread_attr_setstacksize(&attributes, STACK_SIZE);
	bool started = pthread_create(&reader->thread, &attributes, work_ahead, reader) == 0;
	pthread_attr_destroy(&attributes);
	return started;
}

struct read_ahead *read_ahead_create(struct blocks *blocks, struct block *first, const struct layout *layout,
                                     bool wants_calls, size_t thread_count)
{
	struct read_ahead *ahead = xcalloc(1, sizeof(*ahead));
	ahead->blocks = blocks;
	pthread_mutex_init(&ahead->lock, NULL);
	pthread_cond_init(&ahead->changed, NULL);
	ahead->slots[0].parsed.block = *first;
	ahead->claimed = 1;
	ahead->is_exhausted = first->is_last;
	*first = (struct block){0};
	size_t wanted = ahead->is_exhausted ? 1 : MIN(thread_count, PARSE_THREAD_LIMIT);
	ahead->slot_count = wanted > 1 ? SLOT_COUNT : 1;
	do {
		struct block_reader *reader = &ahead->readers[ahead->reader_count];
		reader->ahead = ahead;
		line_parser_init(&reader->parser, layout, wants_calls);
		if (ahead->reader_count && !start_thread(reader)) {
			line_parser_deinit(&reader->parser);
			break;
		}
	} while (++ahead->reader_count < wanted);
	return ahead;
}

void read_ahead_destroy(struct read_ahead *ahead)
{
	if (ahead->reader_count > 1) {
		source_cancel(ahead->blocks->source);
		pthread_mutex_lock(&ahead->lock);
		ahead->is_stopping = true;
		pthread_cond_broadcast(&ahead->changed);
		pthread_mutex_unlock(&ahead->lock);
	}
	for (size_t i = 0; i < ahead->reader_count; i++) {
		if (i > 0)
			pthread_join(ahead->readers[i].thread, NULL);
		line_parser_deinit(&ahead->readers[i].parser);
		buffer_deinit(&ahead->readers[i].storage);
	}
	for (size_t i = 0; i < SLOT_COUNT; i++) {
		block_deinit(&ahead->slots[i].parsed.block);
		batch_deinit(&ahead->slots[i].parsed.batch);
		error_destroy(ahead->slots[i].error);
	}
	pthread_cond_destroy(&ahead->changed);
	pthread_mutex_destroy(&ahead->lock);
	free(ahead);
}

struct error *read_ahead_next(struct read_ahead *ahead, struct parsed_block **next)
{
	bool may_claim = ahead->reader_count == 1 || blocks_are_independent(ahead->blocks);
	pthread_mutex_lock(&ahead->lock);
	ahead->released = ahead->handed_out;
	/* Waking a worker takes time from this thread, which sets the pace, so it is done for several slots at
	 * once. */
	if (2 * free_slots(ahead) >= ahead->slot_count)
		pthread_cond_broadcast(&ahead->changed);

	struct block_slot *slot = slot_of(ahead, ahead->handed_out);
	while (!slot->is_parsed) {
		if (ahead->parsing < ahead->claimed)
			parse(ahead, &ahead->readers[0]);
		else if (may_claim && free_slots(ahead))
			claim(ahead);
		else
			pthread_cond_wait(&ahead->changed, &ahead->lock);
	}
	slot->is_parsed = false;
	uint64_t last_parsed = ahead->handed_out++;
	while (last_parsed + 1 < ahead->parsing && slot_of(ahead, last_parsed + 1)->is_parsed)
		last_parsed++;
	pthread_mutex_unlock(&ahead->lock);
	blocks_note_read(ahead->blocks, &slot_of(ahead, last_parsed)->parsed.block);

	*next = &slot->parsed;
	struct error *error = slot->error;
	slot->error = NULL;
	return error;
}
