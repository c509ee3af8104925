/* Signals of the machine that this program runs on: their names as strace spells them, and which ask it to end.
 */
#pragma once
#include "base/slice.h"

/** "SIGTERM", "SIGRT_3"; NULL for a number that is no signal. */
const char *signal_name(int number);
/** 0 for a name that is not known. */
int signal_from_name(struct slice name);
/** Whether it is a request to stop that this program does not ignore, as it does SIGHUP under nohup. */
bool signal_asks_to_end(int number);
