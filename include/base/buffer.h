/* A growable string of bytes. A zeroed buffer is empty. */
#pragma once
#include "base/alloc.h"
#include "base/slice.h"

struct buffer {
	char *data;
	size_t length, capacity;
};

#define AUTO_BUFFER CLEANUP(buffer_deinit)

void buffer_deinit(struct buffer *buffer);
void buffer_grow(struct buffer *buffer, size_t extra);

/** Makes room for `extra` more bytes and returns where they go. The caller then adds to `length`. */
NEVER_NULL static inline char *buffer_reserve(struct buffer *buffer, size_t extra)
{
	if (!buffer->data || extra > buffer->capacity - buffer->length)
		buffer_grow(buffer, extra);
	return buffer->data + buffer->length;
}

/** `bytes` must not point into the buffer. */
static inline void buffer_add(struct buffer *buffer, struct slice bytes)
{
	if (bytes.length)
		memcpy(buffer_reserve(buffer, bytes.length), bytes.data, bytes.length);
	buffer->length += bytes.length;
}

static inline void buffer_add_string(struct buffer *buffer, const char *text)
{
	buffer_add(buffer, slice_from_string(text));
}

static inline void buffer_add_char(struct buffer *buffer, char byte)
{
	*buffer_reserve(buffer, 1) = byte;
	buffer->length++;
}

/** Appends `name`, after `folder` and a slash unless it is an absolute path. */
static inline void buffer_add_path(struct buffer *buffer, struct slice folder, struct slice name)
{
	if (!slice_starts_with(name, "/")) {
		buffer_add(buffer, folder);
		buffer_add_char(buffer, '/');
	}
	buffer_add(buffer, name);
}

/** In decimal, several times faster than buffer_addf(). */
void buffer_add_integer(struct buffer *buffer, int64_t value);
void buffer_addf(struct buffer *buffer, const char *format, ...) PRINTF_LIKE(2);
/** The contents with a NUL after them, valid until the next change. */
NEVER_NULL const char *buffer_string(struct buffer *buffer);

static inline struct slice buffer_slice(const struct buffer *buffer)
{
	return (struct slice){buffer->data ? buffer->data : "", buffer->length};
}

/** Returns the plural ending for `count`: "" or "s". */
static inline const char *plural(uint64_t count)
{
	return count == 1 ? "" : "s";
}
