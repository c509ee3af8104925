#include "base/map.h"

#include <stdalign.h>

#include "base/hash.h"

#define uthash_fatal(message) alloc_failed()
#include <uthash.h>

/* One allocation holds the handle, the value and then the key. */
struct map_entry {
	UT_hash_handle hh;
	alignas(max_align_t) char value[];
};

static struct map_entry *entry_of(const void *value)
{
	return (struct map_entry *)((const char *)value - offsetof(struct map_entry, value));
}

static void *find_hashed(const struct map *map, struct slice key, unsigned hash)
{
	struct map_entry *entry;
	HASH_FIND_BYHASHVALUE(hh, map->entries, key.data ? key.data : "", key.length, hash, entry);
	return entry ? entry->value : NULL;
}

void *map_find(const struct map *map, struct slice key)
{
	return map->entries ? find_hashed(map, key, (unsigned)hash_add(0, key)) : NULL;
}

void *map_obtain(struct map *map, struct slice key, size_t value_size)
{
	unsigned hash = (unsigned)hash_add(0, key);
	void *value = find_hashed(map, key, hash);
	if (value)
		return value;

	struct map_entry *entry = xcalloc(1, sizeof(*entry) + value_size + key.length + 1);
	char *own_key = entry->value + value_size;
	if (key.length)
		memcpy(own_key, key.data, key.length);
	HASH_ADD_KEYPTR_BYHASHVALUE(hh, map->entries, own_key, key.length, hash, entry);
	/* Left alone, uthash lets chains grow to ten, and each link is a cache miss. */
	UT_hash_table *table = entry->hh.tbl;
	if (table->num_items > table->num_buckets)
		HASH_EXPAND_BUCKETS(hh, table, unused);
	return entry->value;
}

struct slice map_key(const void *value)
{
	const struct map_entry *entry = entry_of(value);
	return (struct slice){entry->hh.key, entry->hh.keylen};
}

struct slice map_intern(struct map *map, struct slice text)
{
	return map_key(map_obtain(map, text, 0));
}

void map_remove(struct map *map, void *value)
{
	struct map_entry *entry = entry_of(value);
	HASH_DEL(map->entries, entry);
	free(entry);
}

size_t map_count(const struct map *map)
{
	return HASH_COUNT(map->entries);
}

void *map_first(const struct map *map)
{
	return map->entries ? map->entries->value : NULL;
}

void *map_next(const void *value)
{
	struct map_entry *next = entry_of(value)->hh.next;
	return next ? next->value : NULL;
}

void map_deinit(struct map *map)
{
	struct map_entry *entry = map->entries;
	HASH_CLEAR(hh, map->entries);
	while (entry) {
		struct map_entry *next = entry->hh.next;
		free(entry);
		entry = next;
	}
}
