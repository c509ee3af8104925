/* Defers signals such as Ctrl-C until the comparison's processes and files have been cleaned up. */
#pragma once
#include "base/error.h"

/** Blocks the termination signals that are not ignored. */
void stop_signals_defer(void);
/** Fails if one of them is pending. */
MUST_CHECK struct error *stop_signals_check(void);
/** Unblocks them, so that a pending one ends the program. */
void stop_signals_deliver(void);
