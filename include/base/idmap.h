/*
 * A hash map from an integer to a pointer. A zeroed map is empty. Every event looks up a pid, so this is
 * one flat array with no allocation per entry.
 */
#pragma once
#include <stddef.h>
#include <stdint.h>

struct idmap_slot {
	int64_t key;
	void *value; /* NULL in a free slot */
};

struct idmap {
	struct idmap_slot *slots; /* to visit every entry, loop over `capacity` of these */
	size_t count, capacity;
};

void *idmap_get(const struct idmap *map, int64_t key);
/** Prefetches the slot of a key that will be looked up soon. */
void idmap_prefetch(const struct idmap *map, int64_t key);
/** Stores a value that is not NULL. Returns the one that it replaces, or NULL. */
void *idmap_put(struct idmap *map, int64_t key, void *value);
/** Returns the removed value, or NULL. */
void *idmap_remove(struct idmap *map, int64_t key);
/** Calls `release`, unless it is NULL, on each value. */
void idmap_deinit(struct idmap *map, void (*release)(void *value));
