/* Signal names as strace spells them, and the signals that ask a program to end. Numbers are this machine's. */
#pragma once
#include "base/slice.h"

/** "SIGTERM", "SIGRT_3"; NULL for a number that is no signal. */
const char *signal_name(int number);
/** 0 for a name that is not known. */
int signal_from_name(struct slice name);
/** Whether the signal asks this program to end. False if it is ignored, as SIGHUP is under nohup. */
bool signal_asks_to_end(int number);
