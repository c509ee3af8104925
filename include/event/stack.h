/* Call stacks, as a log gives them and once their addresses are resolved. Plain data. */
#pragma once
#include <stdint.h>

#include "base/slice.h"

/** A name and a place. An empty slice or line 0 is a part that is not known. */
struct source_location {
	struct slice function, file;
	uint32_t line;
	bool inlined; /* into the next location at the same address */
};

/** What is known of one address: the inlined calls, innermost first, then the function that holds them. */
struct source_locations {
	const struct source_location *items;
	size_t count;
};

enum frame_kind {
	FRAME_OBJECT,    /* `address` lies in the file `object`, counted as the unwinder counts */
	FRAME_ANONYMOUS, /* generated code or a failed walk: `address` is the one at run time */
	FRAME_NOTE,      /* a message such as "too many stack frames", in `symbol` */
};

/** One " > " line, with those that repeat it for inlined calls. The stacks of a table share equal frames. */
struct frame {
	enum frame_kind kind;
	uint32_t index;      /* 0, 1, 2... in order of first appearance */
	struct slice text;   /* the whole line, without "> " and anything from " => " on */
	struct slice object; /* without " (deleted)"; for generated code empty, or the recorder's "[jit-N]" */
	bool deleted;
	bool is_symbolized;    /* `exectime symbolize` wrote this line */
	struct slice build_id; /* hexadecimal; only the recorder knows it */
	uint64_t address;
	struct slice symbol; /* the unwinder's guess, often wrong; may be empty */
	uint64_t symbol_offset;
	/* From `strace -kk` (file and line), `exectime symbolize` or the recorder's names; often none. */
	struct source_locations given;
};

/** Equal stacks are one object, which lives as long as its stack table. */
struct stack {
	uint32_t index; /* 0, 1, 2... in order of first appearance */
	uint32_t count;
	const struct frame *frames[]; /* innermost first */
};

/** libdw prints the run-time address of generated code under the name of some file; no file is that large. */
static inline bool frame_has_run_time_address(const struct frame *frame)
{
	return frame->kind == FRAME_ANONYMOUS || (frame->kind == FRAME_OBJECT && frame->address >> 36);
}

static inline bool frame_is_generated(const struct frame *frame)
{
	return frame_has_run_time_address(frame) || slice_starts_with(frame->object, "/memfd:");
}

/** Whether the same text may mean other code in another process. */
static inline bool stack_depends_on_process(const struct stack *stack)
{
	for (uint32_t i = 0; i < stack->count; i++)
		if (frame_has_run_time_address(stack->frames[i]))
			return true;
	return false;
}

/**
 * Where a system call's stub has no unwind entry, as clone3's has none, libdw follows an invalid frame pointer.
 * It prints the result as the caller, under whichever file and symbol it lands in, and only then complains.
 */
static inline bool stack_has_false_caller(const struct stack *stack)
{
	return stack->count == 3 && stack->frames[2]->kind == FRAME_NOTE &&
	       !slice_is(stack->frames[2]->symbol, "too many stack frames");
}

struct resolved_frame {
	const struct frame *frame;
	struct source_locations locations; /* none: it can only be shown as an object and an address */
	bool is_generated;                 /* code that no file holds */
};

/** A stack with what has been found out about each frame. */
struct resolved_stack {
	uint32_t count;
	struct resolved_frame frames[]; /* innermost first */
};
