/* The text of a script's line, from the file on this machine if that is still the one that ran. */
#pragma once
#include "base/buffer.h"
#include "base/vector.h"
#include "event/script.h"

/** Holds the last file that was asked for. All zeroes is a new one. */
struct line_text {
	struct slice path; /* borrowed from a frame */
	struct buffer contents;
	uint64_t digest;
	VECTOR(struct slice) lines;
};

void line_text_deinit(struct line_text *reader);
/** Appends the line, trimmed and joined with those that backslashes tie to it; or nothing. */
void line_text_add(struct line_text *reader, const struct script_frame *frame, struct buffer *out);
