/* What the number of a frame means: which unwinder wrote it, and which instruction it stands for. */
#pragma once
#include "object.h"

/** Positive if the frame looks like libunwind's, negative if like libdw's. `object` may be NULL. */
int unwinder_vote(const struct frame *frame, const struct object *object, bool is_innermost);

enum frame_fit {
	FIT_NONE,          /* it cannot occur in a valid stack of this file */
	FIT_EXACT,         /* it is where the thread was stopped, or where a signal struck */
	FIT_CALL,          /* it is a caller */
	FIT_SIGNAL_RETURN, /* it is exact, and so is the next frame */
};

struct frame_reading {
	enum frame_fit fit;
	uint64_t address; /* the ELF address to look up; for a caller, it is inside the call */
};

struct frame_reading unwinder_read(enum unwinder unwinder, const struct frame *frame,
                                   const struct elf_file *file, bool is_exact);
/** Whether the frame's "symbol+offset" shows that the file is another build. */
bool unwinder_symbol_has_moved(enum unwinder unwinder, const struct frame *frame, struct object *object);
