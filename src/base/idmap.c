#include "base/idmap.h"

#include "base/alloc.h"

#define SPARSE_CAPACITY 8192

static size_t home_of(const struct idmap *map, int64_t key)
{
	return (size_t)(((uint64_t)key * UINT64_C(0x9e3779b97f4a7c15)) >> 32) & (map->capacity - 1);
}

/* The slot that holds the key, or the free one where it would go. */
static struct idmap_slot *probe(const struct idmap *map, int64_t key)
{
	size_t index = home_of(map, key);
	while (map->slots[index].value && map->slots[index].key != key)
		index = (index + 1) & (map->capacity - 1);
	return &map->slots[index];
}

static void grow(struct idmap *map)
{
	struct idmap old = *map;
	map->capacity = MAX(old.capacity * 2, 16);
	map->slots = xcalloc(map->capacity, sizeof(*map->slots));
	for (size_t i = 0; i < old.capacity; i++)
		if (old.slots[i].value)
			*probe(map, old.slots[i].key) = old.slots[i];
	free(old.slots);
}

void *idmap_get(const struct idmap *map, int64_t key)
{
	return map->count ? probe(map, key)->value : NULL;
}

void *idmap_put(struct idmap *map, int64_t key, void *value)
{
	/* A collision is a mispredicted branch, so a map that is small enough for the cache is kept emptier. */
	if (map->count * (map->capacity < SPARSE_CAPACITY ? 8 : 2) >= map->capacity)
		grow(map);
	struct idmap_slot *slot = probe(map, key);
	void *replaced = slot->value;
	map->count += !replaced;
	*slot = (struct idmap_slot){key, value};
	return replaced;
}

void *idmap_remove(struct idmap *map, int64_t key)
{
	struct idmap_slot *slot = map->count ? probe(map, key) : NULL;
	if (!slot || !slot->value)
		return NULL;
	void *removed = slot->value;

	/* Pull later entries back over the hole, so that no search stops short of its key. */
	size_t mask = map->capacity - 1, hole = (size_t)(slot - map->slots);
	for (size_t i = (hole + 1) & mask; map->slots[i].value; i = (i + 1) & mask) {
		if (((i - home_of(map, map->slots[i].key)) & mask) >= ((i - hole) & mask)) {
			map->slots[hole] = map->slots[i];
			hole = i;
		}
	}
	map->slots[hole].value = NULL;
	map->count--;
	return removed;
}

void idmap_deinit(struct idmap *map, void (*release)(void *value))
{
	for (size_t i = 0; release && i < map->capacity; i++)
		if (map->slots[i].value)
			release(map->slots[i].value);
	free(map->slots);
	*map = (struct idmap){0};
}

void idmap_prefetch(const struct idmap *map, int64_t key)
{
	if (map->capacity)
		__builtin_prefetch(&map->slots[home_of(map, key)]);
}
