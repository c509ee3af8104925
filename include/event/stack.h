/* Call stacks as a log gives them, before any address is resolved. Plain data. */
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

/** One " > " line, with those that repeat it for inlined calls. */
struct frame {
	enum frame_kind kind;
	struct slice object; /* without " (deleted)"; for generated code empty, or the recorder's "[jit-N]" */
	bool deleted;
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
	struct frame frames[]; /* innermost first */
};
