/* Causes of time as people read them, and as JSON. */
#pragma once
#include "base/buffer.h"
#include "event/cause.h"

/** Appends "network 127.0.0.1:5432", or just "timer". Raw bytes. */
void cause_text_add(struct buffer *out, enum cause cause, struct slice on);
