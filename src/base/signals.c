#include "base/signals.h"

#include <signal.h>

#include "base/compiler.h"

#define NAMED(signal) [signal] = #signal
#define REAL_TIME(n) [32 + (n)] = "SIGRT_" #n
/*
 * A log from another processor may name a signal that this one lacks. Those get numbers that no real signal
 * has.
 */
#define FOREIGN 129

/* Indexed by this processor's numbers. Those of MIPS, SPARC and Alpha differ from those of x86 and Arm. */
static const char *const names[] = {
    NAMED(SIGHUP),
    NAMED(SIGINT),
    NAMED(SIGQUIT),
    NAMED(SIGILL),
    NAMED(SIGTRAP),
    NAMED(SIGABRT),
    NAMED(SIGBUS),
    NAMED(SIGFPE),
    NAMED(SIGKILL),
    NAMED(SIGUSR1),
    NAMED(SIGSEGV),
    NAMED(SIGUSR2),
    NAMED(SIGPIPE),
    NAMED(SIGALRM),
    NAMED(SIGTERM),
    NAMED(SIGCHLD),
    NAMED(SIGCONT),
    NAMED(SIGSTOP),
    NAMED(SIGTSTP),
    NAMED(SIGTTIN),
    NAMED(SIGTTOU),
    NAMED(SIGURG),
    NAMED(SIGXCPU),
    NAMED(SIGXFSZ),
    NAMED(SIGVTALRM),
    NAMED(SIGPROF),
    NAMED(SIGWINCH),
    NAMED(SIGIO),
    NAMED(SIGPWR),
    NAMED(SIGSYS),
    [32] = "SIGRTMIN",
    REAL_TIME(1),
    REAL_TIME(2),
    REAL_TIME(3),
    REAL_TIME(4),
    REAL_TIME(5),
    REAL_TIME(6),
    REAL_TIME(7),
    REAL_TIME(8),
    REAL_TIME(9),
    REAL_TIME(10),
    REAL_TIME(11),
    REAL_TIME(12),
    REAL_TIME(13),
    REAL_TIME(14),
    REAL_TIME(15),
    REAL_TIME(16),
    REAL_TIME(17),
    REAL_TIME(18),
    REAL_TIME(19),
    REAL_TIME(20),
    REAL_TIME(21),
    REAL_TIME(22),
    REAL_TIME(23),
    REAL_TIME(24),
    REAL_TIME(25),
    REAL_TIME(26),
    REAL_TIME(27),
    REAL_TIME(28),
    REAL_TIME(29),
    REAL_TIME(30),
    REAL_TIME(31),
    REAL_TIME(32),
#ifdef SIGSTKFLT
    NAMED(SIGSTKFLT),
#else
    [FOREIGN] = "SIGSTKFLT",
#endif
#ifdef SIGEMT
    NAMED(SIGEMT),
#else
    [FOREIGN + 1] = "SIGEMT",
#endif
    [FOREIGN + 2] = "SIGLOST",
};

const char *signal_name(int number)
{
	return number > 0 && (size_t)number < COUNT_OF(names) ? names[number] : NULL;
}

int signal_from_name(struct slice name)
{
	for (size_t number = 1; number < COUNT_OF(names); number++)
		if (names[number] && slice_is(name, names[number]))
			return (int)number;
	return 0;
}

bool signal_asks_to_end(int number)
{
	struct sigaction inherited;
	return (number == SIGINT || number == SIGTERM || number == SIGHUP || number == SIGQUIT) &&
	       sigaction(number, NULL, &inherited) == 0 && inherited.sa_handler != SIG_IGN;
}
