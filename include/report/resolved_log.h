/* A stretch of a log, held until its stacks are resolved and then written with them. All zeroes is empty. */
#pragma once
#include <stdio.h>

#include "base/buffer.h"
#include "base/vector.h"
#include "event/stack.h"

struct stack_insertion {
	size_t offset; /* in the text */
	const struct resolved_stack *stack;
};

struct resolved_log {
	struct buffer text;
	VECTOR(struct stack_insertion) insertions;
	size_t distinct_stacks, distinct_frames;
	size_t frame_bytes; /* roughly what the stack table and the resolver hold for those */
};

void resolved_log_deinit(struct resolved_log *log);
void resolved_log_add_text(struct resolved_log *log, struct slice text);
/** `resolved` need not be filled in until the log is written. The table of `stack` must be emptied then too. */
void resolved_log_add_stack(struct resolved_log *log, const struct stack *stack,
                            const struct resolved_stack *resolved);
/** Whether it holds enough memory that it should be written now. */
bool resolved_log_is_full(const struct resolved_log *log);
/** Writes it in the form of docs/stacks.md, and empties it. For a terminal, control characters are escaped. */
void resolved_log_write(struct resolved_log *log, FILE *out, bool is_terminal);
