/* The recorder does not stop at waits. This tells whether a thread is blocked in one for an exiting child. */
#pragma once
#include <sys/types.h>

#include "base/slice.h"

/** `call` is the text of /proc/TID/syscall, and `child` is numbered as that thread sees it. */
bool waiting_call_awaits(struct slice call, pid_t child);
