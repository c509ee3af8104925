/* Puts off the signals that end a program, such as Ctrl-C, until its processes and files have been tidied up.
 */
#pragma once
#include "base/error.h"

/** Blocks those that are not ignored. */
void stop_signals_defer(void);
/** Fails if one has come since. */
MUST_CHECK struct error *stop_signals_check(void);
/** One that has come ends the program here. */
void stop_signals_deliver(void);
