#include "base/interrupt.h"

#include <signal.h>
#include <stdatomic.h>
#include <stddef.h>

static atomic_bool requested;

static void note_interrupt(int number)
{
	(void)number;
	atomic_store(&requested, true);
}

static void replace_handler(void (*expected)(int), void (*handler)(int))
{
	struct sigaction action;
	if (sigaction(SIGINT, NULL, &action) != 0 || action.sa_handler != expected)
		return;
	action = (struct sigaction){.sa_handler = handler, .sa_flags = (int)(SA_RESETHAND | SA_RESTART)};
	sigaction(SIGINT, &action, NULL);
}

void interrupt_catch(void)
{
	replace_handler(SIG_DFL, note_interrupt);
}

bool interrupt_release(void)
{
	replace_handler(note_interrupt, SIG_DFL);
	return atomic_exchange(&requested, false);
}

bool interrupt_requested(void)
{
	return atomic_load(&requested);
}
