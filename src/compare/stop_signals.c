#include "stop_signals.h"

#include <signal.h>

#include "base/signals.h"

static sigset_t stop_signals(void)
{
	sigset_t set;
	sigemptyset(&set);
	for (int number = 1; number < NSIG; number++)
		if (signal_asks_to_end(number))
			sigaddset(&set, number);
	return set;
}

void stop_signals_defer(void)
{
	sigset_t set = stop_signals();
	sigprocmask(SIG_BLOCK, &set, NULL);
}

struct error *stop_signals_check(void)
{
	sigset_t set = stop_signals(), pending;
	sigpending(&pending);
	sigandset(&pending, &pending, &set);
	return sigisemptyset(&pending) ? NULL : error_format("interrupted, so there is no verdict");
}

void stop_signals_deliver(void)
{
	sigset_t set = stop_signals();
	sigprocmask(SIG_UNBLOCK, &set, NULL);
}
