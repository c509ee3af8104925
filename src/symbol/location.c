#include "symbol/location.h"

#include <inttypes.h>

static void add_printable(struct buffer *out, struct slice text)
{
	size_t start = out->length;
	buffer_add(out, text);
	for (size_t i = start; i < out->length; i++)
		if ((unsigned char)out->data[i] < ' ' || out->data[i] == 0x7f)
			out->data[i] = '?';
}

void location_add(struct buffer *out, const struct source_location *location)
{
	add_printable(out, location->function.length ? location->function : SLICE("??"));
	if (location->file.length) {
		buffer_add_string(out, " at ");
		add_printable(out, location->file);
		if (location->line)
			buffer_addf(out, ":%" PRIu32, location->line);
		else
			buffer_add_string(out, ":?");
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
