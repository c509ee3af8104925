#include "launch/launch.h"

#include "tools/runtimes.h"

/* In glibc's clone3 the child's first call lies this close behind the system call. */
#define CLONE_STUB_SIZE 64

/* The innermost frame is only the system call, and a bare address after it is a failed walk. */
static bool reaches_program(const struct stack *stack)
{
	if (!stack || stack_has_false_caller(stack))
		return false;
	for (uint32_t i = 1; i < stack->count; i++)
		if (stack->frames[i]->object.length && !runtime_is_c_library(stack->frames[i]))
			return true;
	return false;
}

/* posix_spawn's child runs on a fresh stack. In a static program only its last frame shows that. */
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
	launch->time_ns = stacks->fork_ns;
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
	struct launch launch = {.evidence = LAUNCH_NO_STACK, .parent = exec_parent(exec)};
	if (!launch.parent)
		return launch;
	launch.path = exec_path(launch.parent);
	launch.pid = exec_pid(launch.parent);
	if (exec_launch_stacks(exec))
		choose_stack(exec_launch_stacks(exec), &launch);
	return launch;
}

struct launch launch_replacement_of(const struct exec *exec)
{
	struct launch launch = {.evidence = LAUNCH_NO_STACK, .pid = exec_pid(exec), .time_ns = exec->start_ns};
	const struct stack *stack = exec_extras(exec)->replaced_at;
	if (exec->is_first || !reaches_program(stack))
		return launch;
	launch.stack = stack;
	launch.evidence = LAUNCH_AT_EXEC;
	/* The earlier exec is forgotten by now, but the outermost frames are its program's. */
	for (uint32_t i = 0; i < stack->count; i++)
		if (!frame_is_generated(stack->frames[i]) && stack->frames[i]->object.length &&
		    !runtime_is_c_library(stack->frames[i]))
			launch.path = stack->frames[i]->object;
	return launch;
}

struct launch launch_origin_of(const struct exec *exec)
{
	return exec_parent(exec) ? launch_of(exec) : launch_replacement_of(exec);
}

/* How useful a call is for explaining a launch, in rising order. */
enum interest {
	INTEREST_NONE, /* the C library */
	INTEREST_ADDRESS,
	INTEREST_LIBRARY, /* native code that comes with a compiler, a runtime or a package */
	INTEREST_NAME,
	INTEREST_LINE,
	/* Generated code, which the native frames around it only serve. */
	INTEREST_RUNTIME_SCRIPT, /* where strace stops, this may be the only sign of a script */
	INTEREST_PACKAGE_SCRIPT,
	INTEREST_SCRIPT,
};

/* `innermost` is the first frame of the call's stack. */
static enum interest interest_of(const struct call *call, const struct frame *innermost)
{
	const struct source_location *location = call->location;
	if (runtime_is_c_library(call->frame))
		return INTEREST_NONE;
	if (!location)
		return call->frame == innermost || !call->frame->object.length ? INTEREST_NONE : INTEREST_ADDRESS;
	bool is_static = !runtime_is_c_library(innermost);
	if (slice_is(location->function, "_start") ||
	    (is_static && !location->line && runtime_is_c_library_function(location->function)))
		return INTEREST_NONE;
	if (frame_is_generated(call->frame))
		return runtime_is_package_script(location)   ? INTEREST_PACKAGE_SCRIPT
		       : runtime_is_builtin_script(location) ? INTEREST_RUNTIME_SCRIPT
		                                             : INTEREST_SCRIPT;
	if (runtime_is_native_library(call->frame, location))
		return INTEREST_LIBRARY;
	return location->line ? INTEREST_LINE : INTEREST_NAME;
}

static void list_calls(const struct resolved_stack *stack, struct calls *out)
{
	out->count = 0;
	for (const struct resolved_frame *frame = stack->frames; frame < stack->frames + stack->count; frame++) {
		if (frame->frame->kind != FRAME_NOTE && !frame->locations.count)
			VECTOR_PUSH(out, (struct call){frame->frame});
		for (size_t i = 0; i < frame->locations.count; i++)
			VECTOR_PUSH(out, (struct call){frame->frame, &frame->locations.items[i]});
	}
}

/* At most `limit` (not 0) calls: the user's own code if any shows, and never the C library's. */
static void list_best_calls(const struct resolved_stack *stack, size_t limit, struct calls *out)
{
	list_calls(stack, out);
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
	size_t scripts = best < INTEREST_RUNTIME_SCRIPT    ? 0
	                 : best == INTEREST_RUNTIME_SCRIPT ? 1
	                                                   : MIN(room[best], limit);
	for (enum interest kind = INTEREST_RUNTIME_SCRIPT; kind <= INTEREST_SCRIPT; kind++)
		room[kind] = kind == best ? scripts : 0;
	room[INTEREST_LINE] = limit - scripts;
	room[INTEREST_NAME] = best == INTEREST_NAME ? limit : 0;
	room[INTEREST_LIBRARY] = best == INTEREST_LIBRARY ? limit : 0;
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
		list_calls(stack, out);
	else if (stack && detail == STACKS_SHORT)
		list_best_calls(stack, SHORT_CALL_COUNT, out);
}

/* The outermost frames are the program's. */
static bool is_in_the_program(const struct frame *frame, const struct resolved_stack *stack)
{
	for (uint32_t i = stack->count; i-- > 0;) {
		const struct frame *outer = stack->frames[i].frame;
		if (outer->kind == FRAME_OBJECT && !runtime_is_c_library(outer))
			return slice_equals(outer->object, frame->object);
	}
	return true;
}

struct native_site launch_native_site(const struct resolved_stack *stack)
{
	struct calls calls = {0};
	list_best_calls(stack, 1, &calls);
	struct native_site site = {0};
	if (calls.count) {
		site.call = calls.items[0];
		enum interest interest = interest_of(&site.call, stack->frames->frame);
		site.is_own =
		    interest == INTEREST_SCRIPT || ((interest == INTEREST_LINE || interest == INTEREST_NAME) &&
		                                    !runtime_is_system_object(site.call.frame));
		site.is_in_an_extension =
		    site.is_own && interest == INTEREST_LINE && !is_in_the_program(site.call.frame, stack);
	}
	VECTOR_FREE(&calls);
	return site;
}
