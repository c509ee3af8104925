#include "base/buffer.h"

#include <stdio.h>

#include "base/vector.h"

void buffer_deinit(struct buffer *buffer)
{
	free(buffer->data);
	*buffer = (struct buffer){0};
}

char *buffer_reserve(struct buffer *buffer, size_t extra)
{
	if (!buffer->data || extra > buffer->capacity - buffer->length)
		buffer->data = vector_grow(buffer->data, &buffer->capacity, MAX(buffer->length + extra, 32), 1);
	return buffer->data + buffer->length;
}

void buffer_add(struct buffer *buffer, struct slice bytes)
{
	if (bytes.length)
		memcpy(buffer_reserve(buffer, bytes.length), bytes.data, bytes.length);
	buffer->length += bytes.length;
}

void buffer_add_string(struct buffer *buffer, const char *text)
{
	buffer_add(buffer, slice_from_string(text));
}

void buffer_add_char(struct buffer *buffer, char byte)
{
	*buffer_reserve(buffer, 1) = byte;
	buffer->length++;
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
