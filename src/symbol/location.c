#include "symbol/location.h"

#include <inttypes.h>

#include "base/word.h"

static bool is_control(char byte)
{
	return (unsigned char)byte < ' ' || byte == 0x7f;
}

/* `exectime symbolize` spends much of its own time here, so this looks at eight bytes at once. */
static size_t printable_prefix_length(struct slice text)
{
	size_t count = 0;
	for (; count + WORD_SIZE <= text.length; count += WORD_SIZE) {
		uint64_t word = word_load(text.data + count);
		if (((word - EACH_BYTE(' ')) | (word + EACH_BYTE(1)) | word) & EACH_BYTE(0x80))
			break;
	}
	return count;
}

static void add_printable(struct buffer *out, struct slice text)
{
	buffer_add(out, text);
	for (size_t i = printable_prefix_length(text); i < text.length; i++)
		if (is_control(text.data[i]))
			out->data[out->length - text.length + i] = '?';
}

static void add_line_number(struct buffer *out, uint32_t line)
{
	buffer_add_char(out, ':');
	if (line)
		buffer_add_integer(out, line);
	else
		buffer_add_char(out, '?');
}

void location_add(struct buffer *out, const struct source_location *location)
{
	add_printable(out, location->function.length ? location->function : SLICE("??"));
	if (location->file.length) {
		buffer_add(out, SLICE(" at "));
		add_printable(out, location->file);
		add_line_number(out, location->line);
	}
	if (location->inlined)
		buffer_add_string(out, " (inlined)");
}

void location_add_address(struct buffer *out, const struct frame *frame)
{
	if (frame_has_run_time_address(frame)) {
		buffer_addf(out, "0x%" PRIx64 " (in no file)", frame->address);
	} else {
		buffer_add(out, slice_basename(frame->object));
		buffer_addf(out, "+0x%" PRIx64, frame->address);
	}
}
