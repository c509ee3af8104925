/* A growable string of bytes. All zeroes is an empty one. */
#pragma once
#include "base/alloc.h"
#include "base/slice.h"

struct buffer {
	char *data;
	size_t length, capacity;
};

#define AUTO_BUFFER CLEANUP(buffer_deinit)

void buffer_deinit(struct buffer *buffer);
/** Makes room for `extra` more bytes and returns where they go. The caller then adds to `length`. */
NEVER_NULL char *buffer_reserve(struct buffer *buffer, size_t extra);
/** `bytes` must not point into the buffer. */
void buffer_add(struct buffer *buffer, struct slice bytes);
void buffer_add_string(struct buffer *buffer, const char *text);
void buffer_add_char(struct buffer *buffer, char byte);
void buffer_addf(struct buffer *buffer, const char *format, ...) PRINTF_LIKE(2);
/** The contents with a NUL after them, valid until the next change. */
NEVER_NULL const char *buffer_string(struct buffer *buffer);

static inline struct slice buffer_slice(const struct buffer *buffer)
{
	return (struct slice){buffer->data ? buffer->data : "", buffer->length};
}

/** The ending of a regular noun after `count`. */
static inline const char *plural(uint64_t count)
{
	return count == 1 ? "" : "s";
}
