/* A hash map from bytes to a zeroed value of the caller's type. A zeroed map is empty. */
#pragma once
#include "base/alloc.h"
#include "base/slice.h"

struct map {
	struct map_entry *entries;
};

/** The value stored under `key`, or NULL. */
void *map_find(const struct map *map, struct slice key);
/**
 * The value under `key`, added as `value_size` zero bytes if it is new.
 * Values never move; the key is copied.
 */
NEVER_NULL void *map_obtain(struct map *map, struct slice key, size_t value_size);
/** The map's own copy of a value's key. A NUL follows it. */
struct slice map_key(const void *value);
/** A copy of `text` that lasts as long as the map, the same one each time. A NUL follows it. */
struct slice map_intern(struct map *map, struct slice text);
void map_remove(struct map *map, void *value);
size_t map_count(const struct map *map);
/** Values in the order in which they were added, then NULL. */
void *map_first(const struct map *map);
void *map_next(const void *value);
/** Frees the entries, but nothing that the values point to. */
void map_deinit(struct map *map);
