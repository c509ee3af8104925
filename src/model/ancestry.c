/*
 * Keeps memory flat under a process that respawns itself for ever. Every process holds its parent, so the
 * newest would keep all its dead ancestors in memory. This file releases those that are too distant for any
 * consumer to ask about.
 */
#include "state.h"

/* Deaths between trims. It is a prime, so that several chains that take turns are each trimmed eventually. */
#ifndef TRIM_INTERVAL
#define TRIM_INTERVAL 1021
#endif
#define TRIM_REACH 4096

static bool is_settled(const struct process *process)
{
	return process_is_retired(process) && !process->open_children;
}

/* Whether nothing but `child` holds its parent, or the exec that forked it. */
static bool holds_parent_alone(const struct process *child)
{
	uint32_t holds = 1;
	for (const struct exec *exec = child->owner; exec; exec = exec_env_script(exec), holds++)
		if (exec->references != 1 || exec->open_children)
			return false;
	return child->parent->references == holds;
}

/* A dead fork between two other forks does not affect ownership, but its descendants would keep it in memory.
 */
static bool skip_parent(struct process *child)
{
	struct process *parent = child->parent;
	if (child->owner || parent->owner || !parent->parent || parent->is_shortcut_target || child->is_absorbed ||
	    !process_is_retired(child) || !process_is_retired(parent) || !parent->open_children ||
	    !holds_parent_alone(child))
		return false;
	child->hides_child |= parent->hides_child;
	if (child->shortcut == parent)
		child->shortcut = parent->shortcut;
	child->parent = parent->parent;
	parent->parent = NULL;
	process_release(parent);
	return true;
}

static void cut_above(struct process *process)
{
	exec_release(process->owner);
	process_release(process->parent);
	process->owner = NULL;
	process->parent = process->shortcut = NULL;
}

void ancestry_trim(struct model *model, struct process *process)
{
	if (model->consumer.store || ++model->retired_count % TRIM_INTERVAL)
		return;
	size_t unshared = 0; /* how many execs in a row, up to here, can be reached only from below */
	for (size_t steps = 0; steps < TRIM_REACH && process->parent; steps++, process = process->parent) {
		while (skip_parent(process))
			continue;
		if (!is_settled(process) || process->is_absorbed || !holds_parent_alone(process)) {
			unshared = 0;
		} else if (process->owner && ++unshared > MODEL_ANCESTORS_KEPT) {
			cut_above(process);
			return;
		}
	}
}
