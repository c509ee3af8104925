#include "stream.h"

struct error *stream_read(struct stream *stream, char *into, size_t capacity, size_t *count)
{
	struct slice peeked = slice_take(slice_drop(buffer_slice(&stream->peeked), stream->peeked_taken), capacity);
	*count = peeked.length;
	if (!peeked.length)
		return stream->read(stream, into, capacity, count);
	memcpy(into, peeked.data, peeked.length);
	stream->peeked_taken += peeked.length;
	return NULL;
}

struct error *stream_peek(struct stream *stream, size_t wanted, struct slice *start)
{
	for (size_t count = 1; count && stream->peeked.length < wanted; stream->peeked.length += count) {
		size_t missing = wanted - stream->peeked.length;
		TRY(stream->read(stream, buffer_reserve(&stream->peeked, missing), missing, &count));
	}
	*start = buffer_slice(&stream->peeked);
	return NULL;
}

void stream_destroy(struct stream *stream)
{
	while (stream) {
		struct stream *below = stream->below;
		if (stream->deinit)
			stream->deinit(stream);
		buffer_deinit(&stream->peeked);
		free(stream);
		stream = below;
	}
}
