/*
 * The resolved launch stacks of the execs that a report shows. Create it after the log is read, add the execs,
 * resolve once, then look them up. The execs and the stack table must outlive it.
 */
#pragma once
#include "event/facts.h"
#include "launch/launch.h"
#include "symbol/resolver.h"

/** How many ancestors of one exec an output lists at most. */
#define LAUNCH_CHAIN_LIMIT 128

struct resolved_launches;

struct resolved_launches *resolved_launches_create(const struct resolver_options *options,
                                                   const struct log_facts *facts);
/** NULL is allowed. */
void resolved_launches_destroy(struct resolved_launches *launches);

/** Adds the exec and all its ancestors. */
void resolved_launches_add(struct resolved_launches *launches, const struct exec *exec);
/** Adds one launch alone. The result, NULL without a stack or `launches`, is filled in by
 * resolved_launches_resolve(). Asking again gives the same one. */
const struct resolved_stack *resolved_launches_add_one(struct resolved_launches *launches,
                                                       const struct launch *launch);
/** Call it after adding stacks. Waits for addr2line; Ctrl-C since the first addition ends the wait. */
void resolved_launches_resolve(struct resolved_launches *launches, struct strings *warnings);

/** launch_native_site() of a stack that is resolved by now, worked out once for each. */
struct native_site resolved_launches_site(struct resolved_launches *launches,
                                          const struct resolved_stack *stack);

struct resolved_launch {
	struct launch launch;
	/** NULL without a stack. Equal stacks are one pointer; see launch_list_shown_calls() for their lines. */
	const struct resolved_stack *stack;
	const struct script_stack *script; /* NULL unless a script made the launch */
	bool has_native_stacks;            /* the log has some, though perhaps none for this launch */
};

/** The launches that led to an exec, nearest first: each fork, and each exec that replaced an earlier one. */
struct launch_chain {
	struct resolved_launch steps[2 * LAUNCH_CHAIN_LIMIT];
	size_t count;
	bool is_cut; /* there are more ancestors than LAUNCH_CHAIN_LIMIT */
};

/** For an exec that was added, or an ancestor of one. With NULL for `launches`, no step has a native stack. */
void resolved_launches_chain(const struct resolved_launches *launches, const struct exec *exec,
                             struct launch_chain *chain);
