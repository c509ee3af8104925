/* UTF-8, decoded the same way in every locale. */
#pragma once
#include <stdint.h>

#include "base/buffer.h"

#define UTF8_INVALID UINT32_MAX

/**
 * Takes one character from the front of `text`, which is not empty. For anything ill-formed it takes the
 * longest run that could have begun a character, at least one byte, and returns UTF8_INVALID.
 */
uint32_t utf8_take(struct slice *text);
/** How many bytes at the start of `text` are printable ASCII, which no format has to decode. */
static inline size_t utf8_printable_ascii_length(struct slice text)
{
	size_t length = 0;
	while (length < text.length && (unsigned char)(text.data[length] - ' ') < 0x7f - ' ')
		length++;
	return length;
}

/** Appends `text` with U+FFFD in place of whatever is not UTF-8. */
void utf8_repair(struct buffer *out, struct slice text);
