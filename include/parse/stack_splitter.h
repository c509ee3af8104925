/*
 * Splits a log into its stacks and the text between them, in order, for a command that writes it out again.
 * Colour and the prefixes of CI systems are removed; any other text is passed on as it is.
 */
#pragma once
#include "event/stack.h"
#include "input/source.h"

struct stack_splitter_sink {
	/** Any number of lines, or part of one. */
	void (*on_text)(void *context, struct slice text);
	/** `tid` is 0 and the Unix time is UNKNOWN where the line before does not have them. */
	void (*on_stack)(void *context, const struct stack *stack, int32_t tid, int64_t time_ns);
	void *context;
};

struct stack_splitter;

struct stack_splitter *stack_splitter_create(struct stack_splitter_sink sink);
void stack_splitter_destroy(struct stack_splitter *splitter);

/** Reads once. `count` is 0 at the end of the source, after which another may follow. */
MUST_CHECK struct error *stack_splitter_read(struct stack_splitter *splitter, struct source *source,
                                             size_t *count);
/** Whether any of the text so far was strace's. */
bool stack_splitter_saw_log(const struct stack_splitter *splitter);
/** Fails if no strace line was read. `name` is for the message. */
MUST_CHECK struct error *stack_splitter_require_log(const struct stack_splitter *splitter, const char *name);

/** Applies the recorder's `name` lines to the stacks read so far. */
void stack_splitter_name_stacks(struct stack_splitter *splitter);
/** Frees the stacks so far. */
void stack_splitter_forget_stacks(struct stack_splitter *splitter);
