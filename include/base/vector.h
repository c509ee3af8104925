/* A growable array of any type. A zeroed vector is empty. The macros evaluate `vector` several times. */
#pragma once
#include <stddef.h>
#include <stdint.h>

#include "base/alloc.h"

/** Declares the members: `struct numbers VECTOR_OF(int);` names a type, `VECTOR(int) numbers;` a field. */
#define VECTOR_OF(type)                                                                                        \
	{                                                                                                          \
		__typeof__(type) *items;                                                                               \
		size_t count, capacity;                                                                                \
	}
#define VECTOR(type) struct VECTOR_OF(type)

NEVER_NULL void *vector_grow(void *items, size_t *capacity, size_t wanted, size_t item_size);
void vector_sort_items(void *items, size_t count, size_t item_size, int (*compare)(const void *, const void *));

#define VECTOR_RESERVE(vector, wanted)                                                                         \
	((vector)->items && (wanted) <= (vector)->capacity                                                         \
	     ? (void)0                                                                                             \
	     : (void)((vector)->items =                                                                            \
	                  vector_grow((vector)->items, &(vector)->capacity, (wanted), sizeof(*(vector)->items))))

/** Adds an item and returns its address, which is valid until the next one is added. The caller fills it in. */
#define VECTOR_ADD(vector) (VECTOR_RESERVE(vector, (vector)->count + 1), &(vector)->items[(vector)->count++])

#define VECTOR_PUSH(vector, ...)                                                                               \
	do {                                                                                                       \
		__typeof__(*(vector)->items) pushed_item = __VA_ARGS__;                                                \
		*VECTOR_ADD(vector) = pushed_item;                                                                     \
	} while (0)

#define VECTOR_SORT(vector, compare)                                                                           \
	vector_sort_items((vector)->items, (vector)->count, sizeof(*(vector)->items), compare)

size_t vector_count_up_to(const void *items, size_t count, size_t item_size, size_t key_offset, uint64_t key);

/** In a vector sorted by a uint64_t `member`, how many items have it at or below `key`. */
#define VECTOR_COUNT_UP_TO(vector, member, key)                                                                \
	vector_count_up_to((vector)->items, (vector)->count, sizeof(*(vector)->items),                             \
	                   _Generic((vector)->items->member, uint64_t                                              \
	                            : offsetof(__typeof__(*(vector)->items), member)),                             \
	                   key)

#define VECTOR_FREE(vector)                                                                                    \
	(free((vector)->items), (vector)->items = NULL, (void)((vector)->count = (vector)->capacity = 0))

/** Loops with `item` pointing at each item in turn. */
// NOLINTBEGIN(bugprone-macro-parentheses): `item` is a declarator
#define VECTOR_EACH(item, vector)                                                                              \
	for (__typeof__(*(vector)->items) *item = (vector)->items;                                                 \
	     item && item < (vector)->items + (vector)->count; item++)
// NOLINTEND(bugprone-macro-parentheses)

/** Owned, NUL-terminated strings. */
struct strings VECTOR_OF(char *);

void strings_addf(struct strings *strings, const char *format, ...) PRINTF_LIKE(2);
void strings_deinit(struct strings *strings);
