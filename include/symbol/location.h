/* How a resolved address is written, in logs and in reports. */
#pragma once
#include "base/buffer.h"
#include "event/stack.h"

/**
 * Appends what follows " => " in a log: "FUNCTION at FILE:LINE (inlined)", with "??" for a function that is not
 * known. Control characters become "?", so that it stays one line.
 */
void location_add(struct buffer *out, const struct source_location *location);
/** Appends "make+0x1a2b3" for a frame that has no name, with the number as the log has it. Raw bytes. */
void location_add_address(struct buffer *out, const struct frame *frame);
