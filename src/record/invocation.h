/* Recovers what was passed to execve from a process that has just made the call. */
#pragma once
#include <sys/types.h>

#include "base/buffer.h"

/** All zeroes is an empty one, and it can be used again. */
struct invocation {
	struct buffer path;
	struct buffer arguments; /* each followed by a NUL */
	struct buffer scratch;
};

/**
 * A script appears as it was called, without the interpreter that the kernel put in front. Its argv[0] is gone
 * by then, and its path stands in. Where the process's memory is private, argv[0] stands in for the path.
 */
void invocation_read(struct invocation *invocation, pid_t pid);
void invocation_deinit(struct invocation *invocation);

/** An entry of an auxiliary vector with words of either 32 or 64 bits; 0 if it is absent. */
unsigned long long invocation_auxiliary_value(struct slice vector, unsigned type);
