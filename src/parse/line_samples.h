/*
 * Draws one line from every few kilobytes of a log. That tells about how many calls each task made, at a small
 * part of the cost of reading every line.
 */
#pragma once
#include "parsed_line.h"

struct line_sampler {
	const struct layout *layout;
	struct slice text; /* whole lines, which may lie in a mapping */
	size_t next;       /* the offset in `text` of the next byte whose line is drawn */
};

/** `offset` is that of `text` in the log, so that the same lines are drawn however it is cut into blocks. */
struct line_sampler line_sampler_begin(const struct layout *layout, struct slice text, uint64_t offset);
/** Adds a LINE_SAMPLE to `batch` for the byte that is due. */
void line_sampler_draw(struct line_sampler *sampler, struct batch *batch);

/** Draws what is due before the offset `limit`. */
static inline void line_sampler_advance(struct line_sampler *sampler, size_t limit, struct batch *batch)
{
	while (sampler->next < limit)
		line_sampler_draw(sampler, batch);
}
