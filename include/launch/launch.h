/* Where an exec was started: the best stack that the log has for that, and which of its frames are most useful.
 */
#pragma once
#include "base/vector.h"
#include "model/exec.h"

/** Which stack stands for a launch, best first. */
enum launch_evidence {
	LAUNCH_AT_FORK,
	LAUNCH_BEFORE_FORK, /* the rt_sigprocmask inside posix_spawn */
	LAUNCH_AT_EXEC,
	LAUNCH_AT_WAIT,   /* only where the child was reaped, which may be far from where it was started */
	LAUNCH_CUT_SHORT, /* no stack gets out of the C library */
	LAUNCH_NO_STACK,
};

struct launch {
	const struct stack *stack; /* NULL for LAUNCH_NO_STACK */
	enum launch_evidence evidence;
	const struct exec *parent; /* NULL for a root, and for a replacement */
	struct slice path;         /* of the program that the stack is in; may be empty */
	int32_t pid;               /* of that program */
	int64_t time_ns;           /* at which the stack was taken, if there is one */
};

/** How the exec's parent started its process. Through forks that never exec, this is the last fork. */
struct launch launch_of(const struct exec *exec);
/** For a later exec in a process: where the program before it made the call. */
struct launch launch_replacement_of(const struct exec *exec);
/** launch_of(), or launch_replacement_of() for an exec without a parent. */
struct launch launch_origin_of(const struct exec *exec);

/** One line of a stack as it is shown. */
struct call {
	const struct frame *frame;
	const struct source_location *location; /* NULL if the frame is unresolved */
};

struct calls VECTOR_OF(struct call);

/** How many calls of one stack STACKS_SHORT shows at most. */
#define SHORT_CALL_COUNT 5

enum stack_detail {
	STACKS_SHORT, /* the few most useful calls */
	STACKS_FULL,  /* every call, an inlined one being a call of its own */
	STACKS_NONE,
};

/** Replaces `out` with the calls that a report shows, innermost first. `stack` may be NULL, which has none. */
void launch_list_shown_calls(const struct resolved_stack *stack, enum stack_detail detail, struct calls *out);

/** The most useful call of a stack: the innermost in the user's own code, if any is. */
struct native_site {
	struct call call; /* its frame is NULL if the stack never leaves the C library */
	bool is_own;
	bool is_in_an_extension; /* an own source line in a shared object, such as a script may call */
};

struct native_site launch_native_site(const struct resolved_stack *stack);
