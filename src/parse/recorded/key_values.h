/* The `key=value` pairs on the recorder's own lines. A value is one word, or a string quoted as strace does. */
#pragma once
#include "base/buffer.h"
#include "base/cursor.h"

struct key_value {
	struct slice key;
	struct slice value; /* as written, with any quotes; empty for a word without "=" */
};

/**
 * Takes the next pair. False at the end of the text, and also before a string that has no end: so the text was
 * valid if cursor_at_end() is true afterwards.
 */
bool key_value_next(struct cursor *cur, struct key_value *pair);
/** The value as a whole decimal number, which is never negative; else UNKNOWN. */
int64_t key_value_number(const struct key_value *pair);
/** The value as a number above 0 that fits; else 0. */
uint32_t key_value_positive(const struct key_value *pair);
/** The value as a pid; else TID_UNNAMED. */
int32_t key_value_pid(const struct key_value *pair);
/** Appends the value to `out`, with its quotes and escapes undone. */
void key_value_add_text(const struct key_value *pair, struct buffer *out);
