#include "base/signals.h"

#include "base/compiler.h"

/* The last two exist only on other architectures. */
static const char *const names[] = {
    NULL,        "SIGHUP",   "SIGINT",    "SIGQUIT",  "SIGILL",   "SIGTRAP",  "SIGABRT",  "SIGBUS",
    "SIGFPE",    "SIGKILL",  "SIGUSR1",   "SIGSEGV",  "SIGUSR2",  "SIGPIPE",  "SIGALRM",  "SIGTERM",
    "SIGSTKFLT", "SIGCHLD",  "SIGCONT",   "SIGSTOP",  "SIGTSTP",  "SIGTTIN",  "SIGTTOU",  "SIGURG",
    "SIGXCPU",   "SIGXFSZ",  "SIGVTALRM", "SIGPROF",  "SIGWINCH", "SIGIO",    "SIGPWR",   "SIGSYS",
    "SIGRTMIN",  "SIGRT_1",  "SIGRT_2",   "SIGRT_3",  "SIGRT_4",  "SIGRT_5",  "SIGRT_6",  "SIGRT_7",
    "SIGRT_8",   "SIGRT_9",  "SIGRT_10",  "SIGRT_11", "SIGRT_12", "SIGRT_13", "SIGRT_14", "SIGRT_15",
    "SIGRT_16",  "SIGRT_17", "SIGRT_18",  "SIGRT_19", "SIGRT_20", "SIGRT_21", "SIGRT_22", "SIGRT_23",
    "SIGRT_24",  "SIGRT_25", "SIGRT_26",  "SIGRT_27", "SIGRT_28", "SIGRT_29", "SIGRT_30", "SIGRT_31",
    "SIGRT_32",  "SIGEMT",   "SIGLOST",
};

const char *signal_name(int number)
{
	return number > 0 && (size_t)number < COUNT_OF(names) ? names[number] : NULL;
}

int signal_from_name(struct slice name)
{
	for (size_t number = 1; number < COUNT_OF(names); number++)
		if (slice_is(name, names[number]))
			return (int)number;
	return 0;
}
