/* Text as other systems save it: UTF-16 from PowerShell, and carriage returns in place of newlines. */
#include <errno.h>
#include <iconv.h>
#include <stdint.h>

#include "stream.h"

#define CHUNK_SIZE ((size_t)32 << 10)

struct utf16_stage {
	struct stream stream;
	iconv_t converter;
	struct slice converted;
	size_t left_over; /* bytes of a character that the last chunk cut in two */
	char input[CHUNK_SIZE], output[CHUNK_SIZE * 2];
};

static struct error *not_utf16(const struct stream *stream)
{
	return error_format(
	    "%s starts as UTF-16 but is damaged or cut in mid-character; copy it again, or save it as UTF-8",
	    stream->name);
}

static bool convert_chunk(struct utf16_stage *stage, size_t length)
{
	char *in = stage->input, *out = stage->output;
	size_t room = sizeof(stage->output);
	if (iconv(stage->converter, &in, &length, &out, &room) == (size_t)-1 && errno != EINVAL)
		return false;
	memmove(stage->input, in, length);
	stage->left_over = length;
	stage->converted = slice_between(stage->output, out);
	return true;
}

static struct error *utf16_read(struct stream *stream, char *into, size_t capacity, size_t *count)
{
	struct utf16_stage *stage = (struct utf16_stage *)stream;
	while (!stage->converted.length) {
		TRY(stream_read(stream->below, stage->input + stage->left_over, CHUNK_SIZE - stage->left_over, count));
		if (!*count)
			return stage->left_over ? not_utf16(stream) : NULL;
		if (!convert_chunk(stage, stage->left_over + *count))
			return not_utf16(stream);
	}
	*count = MIN(capacity, stage->converted.length);
	memcpy(into, stage->converted.data, *count);
	stage->converted = slice_drop(stage->converted, *count);
	return NULL;
}

static void utf16_deinit(struct stream *stream)
{
	iconv_close(((struct utf16_stage *)stream)->converter);
}

static struct error *returns_read(struct stream *stream, char *into, size_t capacity, size_t *count)
{
	TRY(stream_read(stream->below, into, capacity, count));
	for (size_t i = 0; i < *count; i++)
		if (into[i] == '\r')
			into[i] = '\n';
	return NULL;
}

struct error *stream_add_recoding(struct stream **stream, struct slice start)
{
	if (slice_starts_with(start, "\xff\xfe") || slice_starts_with(start, "\xfe\xff")) {
		iconv_t converter = iconv_open("UTF-8", "UTF-16"); /* it reads the byte order from the mark */
		if ((intptr_t)converter == -1)
			return error_format("%s is UTF-16, which this system's iconv lacks; save it as UTF-8",
			                    (*stream)->name);
		struct utf16_stage *stage = xcalloc(1, sizeof(*stage));
		stage->stream = (struct stream){utf16_read, utf16_deinit, *stream, (*stream)->name};
		stage->converter = converter;
		*stream = &stage->stream;
	} else if (!slice_find(start, "\n") && slice_find(slice_take(start, start.length - 1), "\r")) {
		struct stream *stage = xmalloc(sizeof(*stage));
		*stage = (struct stream){returns_read, NULL, *stream, (*stream)->name};
		*stream = stage;
	}
	return NULL;
}
