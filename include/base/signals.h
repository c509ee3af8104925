/* Signal names as strace spells them, numbered as on x86 and Arm Linux whatever machine reads the log. */
#pragma once
#include "base/slice.h"

/** "SIGTERM", "SIGRT_3"; NULL for a number that is no signal. */
const char *signal_name(int number);
/** 0 for a name that is not known. */
int signal_from_name(struct slice name);
