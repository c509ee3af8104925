#include "input/blocks.h"

#include <sys/stat.h>
#include <unistd.h>

/* Read past the end of a claim, in the hope of finding the end of its last line there. */
#define OVERRUN ((size_t)4096)
/*
 * Read before the start of a claim. One byte would do, but AMD processors copy four times as slowly if the
 * destination lies 1 to 31 bytes further into its page than the source, and malloc() puts a large buffer at 16.
 */
#define LEAD ((uint64_t)64)

struct error *blocks_open(struct blocks *blocks, const char *path, size_t block_size,
                          bool (*long_line_matters)(struct slice start))
{
	*blocks = (struct blocks){.block_size = block_size, .long_line_matters = long_line_matters};
	TRY(source_open(path, &blocks->source));
	blocks->next_start = source_file(blocks->source)->text_start;
	return NULL;
}

void blocks_close(struct blocks *blocks)
{
	mapping_deinit(&blocks->mapping);
	source_close(blocks->source);
	buffer_deinit(&blocks->carried);
	blocks->source = NULL;
}

void block_deinit(struct block *block)
{
	buffer_deinit(&block->storage);
}

/*
 * Appends `wanted` bytes to the block's storage, or fewer at the end.
 * `origin` is the storage's offset in a plain file.
 */
static struct error *read_more(const struct blocks *blocks, struct block *block, uint64_t origin, size_t wanted,
                               size_t *total)
{
	const struct source_file *file = source_file(blocks->source);
	struct buffer *storage = &block->storage;
	if (file->is_plain)
		wanted = (size_t)MIN(wanted, file->size - MIN(origin + storage->length, file->size));
	char *into = buffer_reserve(storage, wanted + 1);

	size_t count = 1;
	for (*total = 0; count && *total < wanted; *total += count, storage->length += count) {
		if (!file->is_plain) {
			TRY(source_read(blocks->source, into + *total, wanted - *total, &count));
			continue;
		}
		ssize_t got =
		    pread(file->descriptor, into + *total, wanted - *total, (off_t)(origin + storage->length));
		if (got < 0)
			return error_errno("cannot read %s", source_name(blocks->source));
		count = (size_t)got;
		block->found_file_shorter |= got == 0;
	}
	return NULL;
}

static bool find_newline(const struct buffer *storage, size_t from, size_t *after)
{
	const char *newline =
	    from < storage->length ? memchr(storage->data + from, '\n', storage->length - from) : NULL;
	if (newline)
		*after = (size_t)(newline - storage->data) + 1;
	return newline;
}

/*
 * Reads on to the end of the line at offset `line`, which has no newline yet, and returns the offset after it.
 * What was read beyond that stays in the storage.
 */
static struct error *complete_line(const struct blocks *blocks, struct block *block, uint64_t origin,
                                   size_t line, size_t *end)
{
	struct buffer *storage = &block->storage;
	for (bool matters = false;;) {
		size_t length = storage->length - line, count = 0;
		if (length > LINE_LIMIT) {
			block->before_overlong_line = true;
			*end = line;
			return NULL;
		}
		if (length >= LONG_LINE_SIZE && !matters)
			matters = blocks->long_line_matters((struct slice){storage->data + line, length});
		bool is_cut = length >= LONG_LINE_SIZE && !matters;
		if (is_cut)
			storage->length = line + LONG_LINE_SIZE;

		/*
		 * The rest of a cut line must be drained from a stream.
		 * In a file, the blocks that it covers find no line.
		 */
		size_t searched = storage->length;
		if (!is_cut || !blocks_are_independent(blocks)) {
			size_t wanted = MIN(MAX(searched - line, OVERRUN), LINE_LIMIT + 1 - (searched - line));
			TRY(read_more(blocks, block, origin, wanted, &count));
			block->ends_mid_line = !count;
		}
		if (!count)
			buffer_add_char(storage, '\n');
		if (find_newline(storage, searched, end))
			return NULL;
	}
}

static size_t start_of_last_line(const struct buffer *storage)
{
	const char *newline = memrchr(storage->data, '\n', storage->length);
	return newline ? (size_t)(newline - storage->data) + 1 : 0;
}

static struct error *read_from_stream(struct blocks *blocks, struct block *block)
{
	struct buffer *storage = &block->storage;
	size_t count;
	buffer_add(storage, buffer_slice(&blocks->carried));
	TRY(read_more(blocks, block, 0, blocks->block_size, &count));

	size_t end = start_of_last_line(storage);
	bool source_ended = count < blocks->block_size;
	if (end < storage->length && (end == 0 || source_ended))
		TRY(complete_line(blocks, block, 0, end, &end));
	blocks->carried.length = 0;
	if (!block->before_overlong_line)
		buffer_add(&blocks->carried, slice_drop(buffer_slice(storage), end));
	block->text = storage->data;
	block->length = end;
	block->is_last = source_ended || block->ends_mid_line || block->before_overlong_line;
	block->position = source_file(blocks->source)->position;
	return NULL;
}

struct error *blocks_claim(struct blocks *blocks, struct block *block)
{
	/* One huge line should not leave every block huge. */
	if (block->storage.capacity > 4 * (blocks->block_size + LONG_LINE_SIZE))
		buffer_deinit(&block->storage);
	*block = (struct block){.storage = {block->storage.data, 0, block->storage.capacity}};
	if (!blocks_are_independent(blocks))
		return read_from_stream(blocks, block);

	uint64_t size = source_file(blocks->source)->size;
	block->start = MIN(blocks->next_start, size);
	block->position = blocks->next_start = MIN(block->start + blocks->block_size, size);
	block->is_last = block->position == size;
	return NULL;
}

/*
 * A block of a plain file has the lines that start within its claim.
 * The byte before the range shows whether a line starts at its first byte.
 */
struct error *blocks_fill(const struct blocks *blocks, struct block *block)
{
	if (!blocks_are_independent(blocks))
		return NULL;
	struct buffer *storage = &block->storage;
	bool is_first = block->start == source_file(blocks->source)->text_start;
	uint64_t origin = block->start - (is_first ? 0 : MIN(LEAD, block->start));
	size_t claimed = (size_t)(block->position - origin), count, first = 0, end;
	TRY(read_more(blocks, block, origin, claimed + OVERRUN, &count));

	block->text = storage->data;
	claimed = MIN(claimed, count);
	if ((!is_first && !find_newline(storage, block->start - origin - 1, &first)) || first >= claimed)
		return NULL;
	if (!find_newline(storage, claimed - 1, &end))
		TRY(complete_line(blocks, block, origin, start_of_last_line(storage), &end));
	block->text = storage->data + first;
	block->length = end - first;
	return NULL;
}

void blocks_map(struct blocks *blocks)
{
	const struct source_file *file = source_file(blocks->source);
	if (file->is_plain && blocks->next_start < file->size)
		mapping_init(&blocks->mapping, file->descriptor, file->size);
}

/* A line that is long or lacks its newline is left to complete_line(). */
void blocks_fill_mapped(const struct blocks *blocks, struct block *block)
{
	const char *bytes = blocks->mapping.bytes, *last = bytes + block->position - 1;
	uint64_t text_start = source_file(blocks->source)->text_start;
	if (block->start == text_start)
		return;
	const char *before = memchr(bytes + block->start - 1, '\n', (size_t)(block->position - block->start));
	const char *end = memchr(last, '\n', (size_t)MIN(OVERRUN, blocks->mapping.size - block->position + 1));
	if (!before || !end)
		return;
	block->mapped = before + 1;
	block->length = (size_t)(end - before);
	block->text = buffer_reserve(&block->storage, blocks->block_size + OVERRUN);
}

void blocks_note_read(struct blocks *blocks, const struct block *block)
{
	/* The next block looks at the byte before its claim. */
	if (blocks->mapping.bytes)
		mapping_release(&blocks->mapping, block->position - 1);
}

struct error *blocks_next(struct blocks *blocks, struct block *block)
{
	TRY(blocks_claim(blocks, block));
	return blocks_fill(blocks, block);
}

bool blocks_file_changed(const struct blocks *blocks)
{
	const struct source_file *file = source_file(blocks->source);
	struct stat status;
	return file->size && fstat(file->descriptor, &status) == 0 && (uint64_t)status.st_size != file->size;
}
