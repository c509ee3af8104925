/* Why the recorder stopped tracing a process at its exec. */
#pragma once

enum let_go {
	LET_GO_NO,
	LET_GO_PRIVILEGES, /* setuid, setgid or file capabilities, which a traced program is denied */
	LET_GO_SANITIZER,  /* LeakSanitizer traces its own process */
	LET_GO_DEBUGGER,   /* it traces other processes, and a process can have only one tracer */
	LET_GO_ASKED,      /* --untraced */
	LET_GO_COUNT,
};

/** The name in the log and in JSON. NULL for LET_GO_NO. */
static inline const char *let_go_name(enum let_go reason)
{
	static const char *const names[LET_GO_COUNT] = {
	    [LET_GO_PRIVILEGES] = "privileges",
	    [LET_GO_SANITIZER] = "sanitizer",
	    [LET_GO_DEBUGGER] = "debugger",
	    [LET_GO_ASKED] = "asked",
	};
	return names[reason];
}
