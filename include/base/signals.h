/* Signal names as strace spells them, by the numbers of the machine that this program runs on. */
#pragma once
#include "base/slice.h"

/** "SIGTERM", "SIGRT_3"; NULL for a number that is no signal. */
const char *signal_name(int number);
/** 0 for a name that is not known. */
int signal_from_name(struct slice name);
