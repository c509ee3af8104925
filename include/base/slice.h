/* Borrowed bytes: not owned, not NUL-terminated, and not necessarily text. */
#pragma once
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

#include "base/compiler.h"

struct slice {
	const char *data;
	size_t length;
};

#define SLICE(literal) ((struct slice){"" literal, sizeof(literal) - 1})
/** The bytes of a variable or an array, as for the key of a map. */
#define SLICE_OF_BYTES(object) ((struct slice){(const char *)&(object), sizeof(object)})
/** The two arguments of a "%.*s". */
#define SLICE_ARGS(slice) (int)(slice).length, (slice).data

static inline struct slice slice_from_string(const char *text)
{
	return (struct slice){text, strlen(text)};
}

static inline struct slice slice_between(const char *start, const char *end)
{
	return (struct slice){start, (size_t)(end - start)};
}

static inline const char *slice_end(struct slice slice)
{
	return slice.data + slice.length;
}

/** At most the first `count` bytes. */
static inline struct slice slice_take(struct slice slice, size_t count)
{
	return (struct slice){slice.data, count < slice.length ? count : slice.length};
}

/** What follows the first `count` bytes. */
static inline struct slice slice_drop(struct slice slice, size_t count)
{
	if (count > slice.length)
		count = slice.length;
	return count ? (struct slice){slice.data + count, slice.length - count} : slice;
}

static inline bool slice_equals(struct slice a, struct slice b)
{
	return a.length == b.length && (a.length == 0 || memcmp(a.data, b.data, a.length) == 0);
}

static inline bool slice_is(struct slice slice, const char *text)
{
	return slice_equals(slice, slice_from_string(text));
}

static inline bool slice_starts_with(struct slice slice, const char *prefix)
{
	size_t length = strlen(prefix);
	return slice.length >= length &&
	       slice_equals((struct slice){slice.data, length}, (struct slice){prefix, length});
}

static inline bool slice_ends_with(struct slice slice, const char *suffix)
{
	size_t length = strlen(suffix);
	return slice.length >= length && slice_is(slice_drop(slice, slice.length - length), suffix);
}

/* A set of ASCII characters. A set made from a literal is computed at compile time. */
struct byte_set {
	uint64_t low, high; /* a bit for each of the bytes 0 to 63, and 64 to 127 */
};

static ALWAYS_INLINE struct byte_set byte_set_of(const char *members)
{
	struct byte_set set = {0};
	size_t count = strlen(members);
	UNROLLED
	for (size_t i = 0; i < count; i++) {
		set.low |= (uint64_t)(members[i] < 64) << (members[i] & 63);
		set.high |= (uint64_t)(members[i] >= 64) << (members[i] & 63);
	}
	return set;
}

static inline bool byte_set_has(struct byte_set set, char byte)
{
	return !(byte & 0x80) && (byte < 64 ? set.low : set.high) >> (byte & 63) & 1;
}

/** Unlike strchr(), it never finds a NUL. */
static ALWAYS_INLINE bool is_one_of(char byte, const char *members)
{
	return __builtin_constant_p(strlen(members)) ? byte_set_has(byte_set_of(members), byte)
	                                             : byte && strchr(members, byte);
}

/** The start of `text`, up to the first of the bytes in `stops`. */
static ALWAYS_INLINE struct slice slice_until(struct slice text, const char *stops)
{
	size_t length = 0;
	while (length < text.length && !is_one_of(text.data[length], stops))
		length++;
	return slice_take(text, length);
}

/** How many bytes at the start of `text` are in `members`. */
static ALWAYS_INLINE size_t slice_span(struct slice text, const char *members)
{
	size_t length = 0;
	while (length < text.length && is_one_of(text.data[length], members))
		length++;
	return length;
}

/** Compares without regard to the case of ASCII letters. */
bool slice_is_any_case(struct slice slice, const char *text);
/** The first occurrence, or NULL. */
const char *slice_find(struct slice slice, const char *needle);
/** The last occurrence, or NULL. */
const char *slice_find_last(struct slice slice, const char *needle);
/** Whether `word` is in a list of ASCII words with one space between them. The list may be NULL. */
bool slice_is_in_list(struct slice word, const char *list);
/** Byte order, for sorting. */
int slice_compare(struct slice a, struct slice b);
/** Without spaces, tabs, carriage returns and newlines at either end. */
struct slice slice_trim(struct slice slice);
/** What follows the last slash. */
struct slice slice_basename(struct slice path);
/** Removes a final ":NUMBER" or ":?". The line is 0 if it is unknown or out of range. */
bool slice_drop_line_number(struct slice *text, uint32_t *line);
/** Removes the text up to the next `separator`, and the separator, from `rest`. False once `rest` is empty. */
bool slice_split(struct slice *rest, char separator, struct slice *part);
/** A NUL-terminated copy for the caller to free. */
char *slice_dup(struct slice slice);
