/* Undoes the escapes in a string as strace prints it. */
#pragma once
#include "base/buffer.h"
#include "base/cursor.h"

/* `cur` is just past the backslash. */
static inline char quoted_take_escape(struct cursor *cur)
{
	static const char letters[] = "tnrfv", meanings[] = "\t\n\r\f\v";
	unsigned value = 0;
	char first = *cur->at;
	if (first >= '0' && first <= '7') {
		for (int i = 0; i < 3 && cursor_peek(cur) >= '0' && cursor_peek(cur) <= '7'; i++)
			value = value * 8 + (unsigned)(*cur->at++ - '0');
		return (char)value;
	}
	cur->at++;
	if (first == 'x') {
		for (int i = 0; i < 2 && hex_digit_value(cursor_peek(cur)) >= 0; i++)
			value = value * 16 + (unsigned)hex_digit_value(*cur->at++);
		return (char)value;
	}
	const char *letter = memchr(letters, first, sizeof(letters) - 1);
	return letter ? meanings[letter - letters] : first;
}

/**
 * Decodes up to and past `closing`.
 * The caller has reserved room for the whole line, which no decoding outgrows.
 */
static ALWAYS_INLINE bool quoted_take(struct cursor *cur, char closing, struct buffer *text)
{
	struct cursor in = *cur;
	char *out = text->data + text->length;
	for (;;) {
		for (unsigned plain = WORD_SIZE; plain == WORD_SIZE && in.end - in.at >= WORD_SIZE;
		     in.at += plain, out += plain) {
			uint64_t word = word_load(in.at);
			plain = word_unmarked_count(word_mark_byte(word, closing) | word_mark_byte(word, '\\') |
			                            word_mark_byte(word, 0));
			memcpy(out, in.at, WORD_SIZE);
		}
		if (cursor_at_end(&in))
			return false;
		char byte = *in.at++;
		if (byte == closing)
			break;
		if (byte == '\\' && !cursor_at_end(&in))
			byte = quoted_take_escape(&in);
		/* No real argument holds a NUL, and here it separates them. */
		*out++ = byte ? byte : (char)0xff;
	}
	text->length = (size_t)(out - text->data);
	*cur = in;
	return true;
}
