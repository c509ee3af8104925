#include "waiting.h"

#include <sys/syscall.h>
#include <sys/wait.h>

#include "base/compiler.h"
#include "base/cursor.h"

static bool take_argument(struct cursor *cur, int *argument)
{
	uint64_t value;
	if (!cursor_skip(cur, " 0x") || !cursor_hex(cur, &value))
		return false;
	*argument = (int)(uint32_t)value;
	return true;
}

/* A wait for a process group or a pidfd is taken to include the child. */
bool waiting_call_awaits(struct slice call, pid_t child)
{
	struct cursor cur = cursor_from_slice(call);
	int64_t number;
	int arguments[4];
	if (!cursor_decimal(&cur, &number))
		return false;
	for (size_t i = 0; i < COUNT_OF(arguments); i++)
		if (!take_argument(&cur, &arguments[i]))
			return false;

#ifdef SYS_wait4
	if (number == SYS_wait4)
		return !(arguments[2] & WNOHANG) && (arguments[0] <= 0 || arguments[0] == child);
#endif
	return number == SYS_waitid && (arguments[3] & (WEXITED | WNOHANG)) == WEXITED &&
	       (arguments[0] != P_PID || arguments[1] == child);
}
