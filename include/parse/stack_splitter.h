/*
 * Splits a log into its stacks and the text between them, in order, for a command that writes it out again.
 * Colour and the prefixes of CI systems are removed; any other text is passed on as it is.
 */
#pragma once
#include "event/stack.h"
#include "input/source.h"

struct passage_sink {
	/** Any number of lines, or part of one. */
	void (*on_text)(void *context, struct slice text);
	/** `tid` is 0 and the Unix time is UNKNOWN where the line before does not tell. */
	void (*on_stack)(void *context, const struct stack *stack, int32_t tid, int64_t time_ns);
	void *context;
};

struct passages;

struct passages *passages_create(struct passage_sink sink);
void passages_destroy(struct passages *passages);

/** Reads once. `count` is 0 at the end of the source, after which another may follow. */
MUST_CHECK struct error *passages_read(struct passages *passages, struct source *source, size_t *count);
/** Whether any of the text so far was strace's. */
bool passages_are_a_log(const struct passages *passages);
/** Fails unless that is so. `name` is for the message. */
MUST_CHECK struct error *passages_check(const struct passages *passages, const char *name);

/** Gives the stacks so far the names that the recorder has noted for them. */
void passages_name_stacks(struct passages *passages);
/** Frees the stacks so far. */
void passages_forget_stacks(struct passages *passages);
