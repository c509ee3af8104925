/* One line of a stack, as strace -k, the recorder and `exectime symbolize` write it. See docs/stacks.md. */
#pragma once
#include "event/stack.h"

struct frame_line {
	struct frame frame;              /* without `index`, `build_id` and `given` */
	struct source_location location; /* what the line adds to its address, if anything */
};

/** `text` is what follows "> ", and the result points into it. Text that is not a frame becomes a FRAME_NOTE.
 */
struct frame_line frame_line_parse(struct slice text);
/** Whether `next` repeats `line` to name the function that `line` was inlined into. */
bool frame_line_continues(const struct frame_line *line, const struct frame_line *next);
/** A quick test that rules frame repetition out for most lines, without parsing them. */
bool frame_line_may_continue(struct slice text);

static inline bool frame_line_has_location(const struct frame_line *line)
{
	return line->location.function.length || line->location.file.length || line->location.inlined;
}
