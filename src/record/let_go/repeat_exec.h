/*
 * Makes a process repeat the exec at which it is stopped.
 *
 * By that stop the kernel has denied a setuid program its privileges, so detaching is not enough. Instead the
 * program's first instructions are replaced with a call of execve, which runs after the detach and so succeeds
 * as it would have untraced. Only the process's private copy of the code is changed, and the exec discards
 * that.
 */
#pragma once
#include "../invocation.h"

/** Returns NULL on success. Otherwise the process is unchanged, and the text says what is in the way. */
const char *repeat_exec_prepare(pid_t pid, const struct invocation *invocation);
