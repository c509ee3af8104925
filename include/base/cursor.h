/* Bounds-checked reading of borrowed text. A function that returns false has consumed nothing. */
#pragma once
#include <stdint.h>

#include "base/slice.h"
#include "base/word.h"

struct cursor {
	const char *at, *end;
};

static inline struct cursor cursor_from_slice(struct slice text)
{
	return text.data ? (struct cursor){text.data, slice_end(text)} : (struct cursor){NULL, NULL};
}

static inline struct slice cursor_rest(const struct cursor *cur)
{
	return slice_between(cur->at, cur->end);
}

static inline bool cursor_at_end(const struct cursor *cur)
{
	return cur->at == cur->end;
}

/** The next byte, or NUL at the end. */
static inline char cursor_peek(const struct cursor *cur)
{
	return cur->at < cur->end ? *cur->at : '\0';
}

static inline bool cursor_skip_char(struct cursor *cur, char expected)
{
	if (cur->at == cur->end || *cur->at != expected)
		return false;
	cur->at++;
	return true;
}

static inline bool cursor_skip(struct cursor *cur, const char *expected)
{
	if (!slice_starts_with(cursor_rest(cur), expected))
		return false;
	cur->at += strlen(expected);
	return true;
}

/** Returns how many spaces and tabs there were. */
static inline size_t cursor_skip_blanks(struct cursor *cur)
{
	const char *start = cur->at;
	while (cur->at < cur->end && (*cur->at == ' ' || *cur->at == '\t'))
		cur->at++;
	return (size_t)(cur->at - start);
}

/** Moves just past the next `wanted`. */
static inline bool cursor_skip_past(struct cursor *cur, char wanted)
{
	const char *found = cur->at < cur->end ? memchr(cur->at, wanted, (size_t)(cur->end - cur->at)) : NULL;
	if (found)
		cur->at = found + 1;
	return found;
}

static inline bool is_lower(char c)
{
	return c >= 'a' && c <= 'z';
}

static inline bool is_upper(char c)
{
	return c >= 'A' && c <= 'Z';
}

static inline bool is_digit(char c)
{
	return c >= '0' && c <= '9';
}

static inline bool is_alphanumeric(char c)
{
	return is_lower(c) || is_upper(c) || is_digit(c);
}

/** Takes letters, digits and the bytes in `others`. The result is empty if there are none. */
static inline struct slice cursor_take_name(struct cursor *cur, const char *others)
{
	const char *start = cur->at;
	while (is_alphanumeric(cursor_peek(cur)) || is_one_of(cursor_peek(cur), others))
		cur->at++;
	return slice_between(start, cur->at);
}

/** The value of a hexadecimal digit, or -1. */
static inline int hex_digit_value(char c)
{
	if (is_digit(c))
		return c - '0';
	c |= 0x20;
	return c >= 'a' && c <= 'f' ? c - 'a' + 10 : -1;
}

/** One to 18 decimal digits, which always fit. */
static inline bool cursor_decimal(struct cursor *cur, int64_t *value)
{
	const char *at = cur->at;
	uint64_t sum = 0;
	if (cur->end - at >= WORD_SIZE) {
		unsigned count = word_unmarked_count(word_mark_non_digit(word_load(at)));
		sum = count ? word_decimal(word_load(at), count) : 0;
		at += count;
	}
	for (; at < cur->end && is_digit(*at); at++)
		sum = sum * 10 + (uint64_t)(*at - '0');
	if (at == cur->at || at - cur->at > 18)
		return false;
	cur->at = at;
	*value = (int64_t)sum;
	return true;
}

/** One to 16 hexadecimal digits, without "0x". */
static inline bool cursor_hex(struct cursor *cur, uint64_t *value)
{
	const char *at = cur->at;
	uint64_t sum = 0;
	for (; at < cur->end && hex_digit_value(*at) >= 0; at++)
		sum = sum << 4 | (uint64_t)hex_digit_value(*at);
	if (at == cur->at || at - cur->at > 16)
		return false;
	cur->at = at;
	*value = sum;
	return true;
}
