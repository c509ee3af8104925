/* Ctrl-C as a request to stop, for work that has something to show or to tidy up. */
#pragma once
#include <stdbool.h>

/**
 * From now on the first SIGINT only sets the flag;
 * a second one ends the program. An ignored SIGINT stays so.
 */
void interrupt_catch(void);
/** Undoes interrupt_catch(), clears the flag and returns whether it was set. */
bool interrupt_release(void);
/** Safe to call from any thread. */
bool interrupt_requested(void);
