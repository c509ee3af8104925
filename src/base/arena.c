#include "base/arena.h"

#include <stdint.h>
#include <sys/mman.h>

#define MIN_CHUNK_SIZE ((size_t)4096)
#define HUGE_PAGE_SIZE ((size_t)2 << 20)
/* A new chunk is this fraction of the total so far, which bounds the share of memory that goes unused. */
#define GROWTH_DIVISOR 8

struct arena_chunk {
	struct arena_chunk *older;
	size_t size;
	uint64_t room[];
};

/*
 * One fault for a huge page costs far less than the 512 for small ones. The kernel may decline.
 * aligned_alloc() would keep twice the address space, which `ulimit -v` counts.
 */
static void *map_huge_page(void)
{
	char *span = mmap(NULL, 2 * HUGE_PAGE_SIZE, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	if (span == MAP_FAILED)
		alloc_failed();
	size_t before = HUGE_PAGE_SIZE - (uintptr_t)span % HUGE_PAGE_SIZE;
	munmap(span, before);
	if (before < HUGE_PAGE_SIZE)
		munmap(span + before + HUGE_PAGE_SIZE, HUGE_PAGE_SIZE - before);
	madvise(span + before, HUGE_PAGE_SIZE, MADV_HUGEPAGE);
	return span + before;
}

static void add_chunk(struct arena *arena, size_t wanted)
{
	size_t size = MIN(MIN_CHUNK_SIZE + arena->total_size / GROWTH_DIVISOR, HUGE_PAGE_SIZE);
	size = MAX(size, sizeof(struct arena_chunk) + wanted);
	struct arena_chunk *chunk = size == HUGE_PAGE_SIZE ? map_huge_page() : xmalloc(size);
	*chunk = (struct arena_chunk){arena->newest, size};
	*arena = (struct arena){chunk, (char *)chunk->room, size - sizeof(*chunk), arena->total_size + size};
}

void *arena_take(struct arena *arena, size_t size)
{
	size = (size + sizeof(uint64_t) - 1) / sizeof(uint64_t) * sizeof(uint64_t);
	if (!arena->room || size > arena->room_size)
		add_chunk(arena, size);
	void *taken = arena->room;
	arena->room += size;
	arena->room_size -= size;
	return taken;
}

void arena_deinit(struct arena *arena)
{
	for (struct arena_chunk *chunk = arena->newest, *older; chunk; chunk = older) {
		older = chunk->older;
		if (chunk->size == HUGE_PAGE_SIZE)
			munmap(chunk, HUGE_PAGE_SIZE);
		else
			free(chunk);
	}
	*arena = (struct arena){0};
}
