#include "line_samples.h"

/* In bytes. A prime, so that it does not keep step with a loop of calls. */
#define STRIDE 8191

struct line_sampler line_sampler_begin(const struct layout *layout, struct slice text, uint64_t offset)
{
	bool is_wanted = layout->traced_call_ns != UNKNOWN;
	return (struct line_sampler){layout, text, is_wanted ? STRIDE - 1 - offset % STRIDE : SIZE_MAX};
}

/* Gives only the task and the time, so `text` need not end where its line does. */
static ALWAYS_INLINE bool read_columns(const struct layout *layout, struct slice text, struct columns *columns)
{
	char copy[COLUMNS_LENGTH];
	text.length = MIN(text.length, sizeof(copy));
	text.data = memcpy(copy, text.data, text.length);
	struct cursor cur = cursor_from_slice(text);
	if (layout->clock == CLOCK_EPOCH &&
	    columns_take_usual(&cur, layout->pid_column, &columns->tid, &columns->stamp) &&
	    cursor_peek(&cur) != '[')
		return true;
	return columns_parse(layout, text, columns);
}

static int64_t gap_to_next(const struct layout *layout, const struct columns *columns, struct slice rest)
{
	struct columns next;
	if (!read_columns(layout, rest, &next) || next.tid != columns->tid)
		return UNKNOWN;
	return layout->clock == CLOCK_RELATIVE ? next.stamp : next.stamp - columns->stamp;
}

void line_sampler_draw(struct line_sampler *sampler, struct batch *batch)
{
	struct slice text = sampler->text;
	const char *within = text.data + sampler->next, *before = memrchr(text.data, '\n', sampler->next);
	const char *newline = memchr(within, '\n', text.length - sampler->next);
	struct slice line = slice_between(before ? before + 1 : text.data, newline ? newline : slice_end(text) - 1);
	sampler->next += ((size_t)(slice_end(line) - within) / STRIDE + 1) * STRIDE;
	struct columns columns;
	if (line.length >= STRIDE || !read_columns(sampler->layout, line, &columns))
		return;
	/* A line is drawn with a chance in proportion to its length, so it stands for the stride over that length.
	 */
	struct event_sample sample = {
	    (uint32_t)((STRIDE + line.length / 2) / (line.length + 1)),
	    gap_to_next(sampler->layout, &columns, slice_between(slice_end(line) + 1, slice_end(text)))};
	*VECTOR_ADD(&batch->lines) = (struct parsed_line){LINE_SAMPLE, .other_tid = columns.tid, .sample = sample};
}
