#include "base/buffer.h"

#include <stdio.h>

#include "base/vector.h"

void buffer_deinit(struct buffer *buffer)
{
	free(buffer->data);
	*buffer = (struct buffer){0};
}

void buffer_grow(struct buffer *buffer, size_t extra)
{
	buffer->data = vector_grow(buffer->data, &buffer->capacity, MAX(buffer->length + extra, 128), 1);
}

void buffer_add_integer(struct buffer *buffer, int64_t value)
{
	char digits[20], *end = digits + sizeof(digits), *start = end;
	uint64_t rest = value < 0 ? -(uint64_t)value : (uint64_t)value;
	do
		*--start = (char)('0' + rest % 10);
	while (rest /= 10);
	if (value < 0)
		*--start = '-';
	buffer_add(buffer, slice_between(start, end));
}

void buffer_addf(struct buffer *buffer, const char *format, ...)
{
	/* Most results are short, and the recorder makes several while a traced program waits. */
	char short_text[256];
	va_list arguments;
	va_start(arguments, format);
	int length = vsnprintf(short_text, sizeof(short_text), format, arguments);
	va_end(arguments);
	if (length >= 0 && (size_t)length < sizeof(short_text)) {
		buffer_add_string(buffer, short_text);
		return;
	}
	va_start(arguments, format);
	AUTO_FREE char *text = xvasprintf(format, arguments);
	va_end(arguments);
	buffer_add_string(buffer, text);
}

const char *buffer_string(struct buffer *buffer)
{
	*buffer_reserve(buffer, 1) = '\0';
	return buffer->data;
}
