#include "launch/launch.h"

/* In glibc's clone3 the child's first call lies this close behind the system call. */
#define CLONE_STUB_SIZE 64

static bool starts_with_any(struct slice text, const char *const *prefixes)
{
	for (; *prefixes; prefixes++)
		if (slice_starts_with(text, *prefixes))
			return true;
	return false;
}

static bool is_in_c_library(const struct frame *frame)
{
	static const char *const names[] = {"libc.so",  "libc-2.", "libc.musl", "libpthread", "ld-linux", "ld-2.",
	                                    "ld-musl-", "ld.so",   "ld64.so",   "[vdso",      NULL};
	return starts_with_any(slice_basename(frame->object), names);
}

/* The innermost frame is only the system call, and a bare address after it is a failed walk. */
static bool reaches_program(const struct stack *stack)
{
	if (!stack || stack_has_false_caller(stack))
		return false;
	for (uint32_t i = 1; i < stack->count; i++)
		if (stack->frames[i]->object.length && !is_in_c_library(stack->frames[i]))
			return true;
	return false;
}

/* posix_spawn's child runs on a fresh stack. In a static program only its last frame gives that away. */
static bool starts_in_clone(const struct stack *stack, const struct stack *fork)
{
	if (!fork || !fork->count || !stack->count)
		return false;
	const struct frame *last = stack->frames[stack->count - 1];
	return slice_equals(last->object, fork->frames[0]->object) &&
	       last->address - fork->frames[0]->address < CLONE_STUB_SIZE;
}

static void choose_stack(const struct launch_stacks *stacks, struct launch *launch)
{
	const struct stack *candidates[] = {[LAUNCH_AT_FORK] = stacks->fork,
	                                    [LAUNCH_BEFORE_FORK] = stacks->before_fork,
	                                    [LAUNCH_AT_EXEC] = stacks->exec,
	                                    [LAUNCH_AT_WAIT] = stacks->wait};
	for (size_t i = 0; i < COUNT_OF(candidates); i++) {
		if (reaches_program(candidates[i]) &&
		    !(i == LAUNCH_AT_EXEC && starts_in_clone(candidates[i], stacks->fork))) {
			launch->stack = candidates[i];
			launch->evidence = (enum launch_evidence)i;
			return;
		}
	}
	launch->stack = stacks->fork ? stacks->fork : stacks->exec;
	if (launch->stack)
		launch->evidence = LAUNCH_CUT_SHORT;
}

struct launch launch_of(const struct exec *exec)
{
	struct launch launch = {
	    .evidence = LAUNCH_NO_STACK, .parent = exec_parent(exec), .time_ns = exec->process->start_ns};
	if (!launch.parent)
		return launch;
	launch.path = exec_path(launch.parent);
	launch.pid = launch.parent->process->pid;
	if (exec->process->stacks)
		choose_stack(exec->process->stacks, &launch);
	return launch;
}

struct launch launch_replacement_of(const struct exec *exec)
{
	struct launch launch = {.evidence = LAUNCH_NO_STACK, .pid = exec->process->pid, .time_ns = exec->start_ns};
	const struct stack *stack = exec->replaced_at;
	if (exec->is_first || !reaches_program(stack))
		return launch;
	launch.stack = stack;
	launch.evidence = LAUNCH_AT_EXEC;
	/* The earlier exec is forgotten by now, but the outermost frames are its program's. */
	for (uint32_t i = 0; i < stack->count; i++)
		if (!frame_is_generated(stack->frames[i]) && stack->frames[i]->object.length &&
		    !is_in_c_library(stack->frames[i]))
			launch.path = stack->frames[i]->object;
	return launch;
}

struct launch launch_origin_of(const struct exec *exec)
{
	return exec_parent(exec) ? launch_of(exec) : launch_replacement_of(exec);
}

void launch_list_calls(const struct resolved_stack *stack, struct calls *out)
{
	out->count = 0;
	for (const struct resolved_frame *frame = stack->frames; frame < stack->frames + stack->count; frame++) {
		if (frame->frame->kind != FRAME_NOTE && !frame->locations.count)
			VECTOR_PUSH(out, (struct call){frame->frame});
		for (size_t i = 0; i < frame->locations.count; i++)
			VECTOR_PUSH(out, (struct call){frame->frame, &frame->locations.items[i]});
	}
}

enum interest {
	INTEREST_NONE,
	INTEREST_ADDRESS,
	INTEREST_NAME, /* also code that comes with a compiler or a runtime */
	INTEREST_LINE,
	INTEREST_RUNTIME_SCRIPT, /* where strace stops, this may be the only sign of a script */
	INTEREST_SCRIPT,         /* generated code, which the native frames around it only serve */
};

/* For static programs, where the object does not tell. */
static bool is_c_library_function(struct slice name)
{
	static const char *const prefixes[] = {"__libc_", "__GI_",  "_IO_",      "__spawni",   "__posix_spawn",
	                                       "__clone", "__exec", "__wait",    "__vfork",    "__fork",
	                                       "__sig",   "_dl_",   "__pthread", "__run_exit", NULL};
	static const char *const names[] = {
	    "_start",       "_Fork",         "fork",         "vfork",   "clone",  "clone3", "system",
	    "do_system",    "popen",         "execl",        "execle",  "execlp", "execv",  "execve",
	    "execvp",       "execvpe",       "wait",         "waitpid", "wait4",  "pclose", "posix_spawn",
	    "posix_spawnp", "spawn_process", "start_thread", "daemon"};
	for (size_t i = 0; i < COUNT_OF(names); i++)
		if (slice_is(name, names[i]))
			return true;
	return starts_with_any(name, prefixes);
}

static enum interest interest_of(const struct call *call, const struct frame *innermost)
{
	static const char *const foreign_sources[] = {
	    "node:",   "/usr/include/", "/usr/lib/gcc/", "/usr/bin/../lib/gcc/",
	    "/rustc/", "library/std/",  "library/core/", NULL};
	const struct source_location *location = call->location;
	if (is_in_c_library(call->frame))
		return INTEREST_NONE;
	if (!location)
		return call->frame == innermost || !call->frame->object.length ? INTEREST_NONE : INTEREST_ADDRESS;
	bool is_static = !is_in_c_library(innermost);
	if (slice_is(location->function, "_start") ||
	    (is_static && !location->line && is_c_library_function(location->function)))
		return INTEREST_NONE;
	bool is_foreign = starts_with_any(location->file, foreign_sources);
	if (frame_is_generated(call->frame))
		return is_foreign ? INTEREST_RUNTIME_SCRIPT : INTEREST_SCRIPT;
	return location->line && !is_foreign ? INTEREST_LINE : INTEREST_NAME;
}

void launch_list_telling_calls(const struct resolved_stack *stack, size_t limit, struct calls *out)
{
	launch_list_calls(stack, out);
	if (!out->count)
		return;
	const struct frame *innermost = stack->frames->frame;
	size_t room[INTEREST_SCRIPT + 1] = {0};
	enum interest best = INTEREST_NONE;
	VECTOR_EACH(call, out) {
		enum interest interest = interest_of(call, innermost);
		room[interest]++;
		best = MAX(best, interest);
	}
	/* Only the best kind is shown, except that source lines may join scripts. One bare address is plenty. */
	room[INTEREST_SCRIPT] = MIN(room[INTEREST_SCRIPT], limit);
	room[INTEREST_RUNTIME_SCRIPT] = best == INTEREST_RUNTIME_SCRIPT;
	room[INTEREST_LINE] = limit - room[INTEREST_SCRIPT] - room[INTEREST_RUNTIME_SCRIPT];
	room[INTEREST_NAME] = best == INTEREST_NAME ? limit : 0;
	room[INTEREST_ADDRESS] = best == INTEREST_ADDRESS;
	room[INTEREST_NONE] = 0;

	size_t kept = 0;
	VECTOR_EACH(call, out) {
		size_t *left = &room[interest_of(call, innermost)];
		if (*left) {
			--*left;
			out->items[kept++] = *call;
		}
	}
	out->count = kept;
}

void launch_list_shown_calls(const struct resolved_stack *stack, enum stack_detail detail, struct calls *out)
{
	out->count = 0;
	if (stack && detail == STACKS_FULL)
		launch_list_calls(stack, out);
	else if (stack && detail == STACKS_SHORT)
		launch_list_telling_calls(stack, SHORT_CALL_COUNT, out);
}
