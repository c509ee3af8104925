/* Reads and changes the system call that a stopped thread is returning from, on x86-64 and aarch64. */
#pragma once
#include <sys/user.h>

#include "waits/watcher.h"

#if defined(__LP64__) && (defined(__x86_64__) || defined(__aarch64__))
#define RETURNED_CALL_IS_SUPPORTED 1
#else
#define RETURNED_CALL_IS_SUPPORTED 0
#endif

struct returned_call {
	pid_t tid;
	uint64_t stack_pointer;
	long number, result;
	uint64_t arguments[BLOCKED_ARGUMENT_COUNT]; /* the first is known only after returned_call_complete() */
#if RETURNED_CALL_IS_SUPPORTED
	struct user_regs_struct registers;
#endif
};

/**
 * False if the thread is not returning from a call. `call` is then still filled in, unless the thread is gone
 * or runs code of another kind.
 */
bool returned_call_read(pid_t tid, struct returned_call *call);
/**
 * On Arm the result has overwritten the first argument. This takes it from `earlier`, which is the same call if
 * it has been repeated before and otherwise NULL, or from the watcher. False if it is not known.
 */
bool returned_call_complete(struct returned_call *call, const struct returned_call *earlier,
                            const struct wait_watcher *watcher);
/** Has the thread make the call again when it is resumed, with the arguments that `call` now has. */
void returned_call_repeat(const struct returned_call *call);
/** Restores the registers that were read, with this result, which also undoes returned_call_repeat(). */
void returned_call_finish(const struct returned_call *call, long result);
