/* Finds processes that wait for each other in a circle, through pipes, locks and waits for children. */
#include "watched.h"

/* The samples of one round are not made at one instant, so a circle must have stood for a while. */
#define MIN_DEADLOCK_NS (100 * NS_PER_MS)
#define MAX_CIRCLE 8
/* This many short sleeps in a row are a loop that polls, as Python's wait with a timeout does. */
#define MIN_POLLING_NAPS 5

struct circle {
	const struct watched_process *members[MAX_CIRCLE];
	size_t count;
};

static bool is_member(const struct circle *circle, const struct watched_process *process)
{
	for (size_t i = 0; i < circle->count; i++)
		if (circle->members[i] == process)
			return true;
	return false;
}

static const struct watched_process *find_awaited_child(const struct wait_watcher *watcher,
                                                        const struct watched_process *parent)
{
	const struct watched_thread *leader = &parent->leader;
	bool is_polling = leader->sleep.call.kind == BLOCKED_SLEEP && leader->nap_count >= MIN_POLLING_NAPS;
	if (!parent->reason.is_child && !is_polling)
		return NULL;
	const struct watched_process *awaited = NULL;
	VECTOR_EACH(child, &watcher->live) {
		if ((*child)->parent != watched_pid(parent) ||
		    (leader->sleep.call.kind == BLOCKED_WAIT &&
		     !blocked_call_awaits(&leader->sleep.call, watched_pid(*child))))
			continue;
		if (awaited)
			return NULL;
		awaited = *child;
	}
	return awaited;
}

static bool is_stuck_on_peer(const struct watched_process *process, int64_t now_ns)
{
	return process->stretch.peer && !process->stretch.peer->exit_ns && !process->stretch.needs_end &&
	       now_ns - process->ran_ns >= MIN_DEADLOCK_NS;
}

/* Any other process that holds the far end of a pipe could still read or write it. */
static bool has_way_out(const struct wait_watcher *watcher, const struct circle *circle,
                        const struct watched_process *process)
{
	if (!process->stretch.peer || process->stretch.kind == WAIT_LOCK || !process->leader.far_ends.count)
		return false;
	VECTOR_EACH(other, &watcher->live)
		if (!is_member(circle, *other) && channels_contain(&(*other)->held, process->leader.far_ends.items[0]))
			return true;
	return false;
}

bool deadlocks_includes(const struct wait_watcher *watcher, const struct watched_process *process,
                        int64_t now_ns)
{
	if (!is_stuck_on_peer(process, now_ns))
		return false;
	struct circle circle = {0};
	const struct watched_process *at = process;
	while (at && circle.count < MAX_CIRCLE && !is_member(&circle, at)) {
		circle.members[circle.count++] = at;
		at = is_stuck_on_peer(at, now_ns) ? at->stretch.peer : find_awaited_child(watcher, at);
	}
	if (at != process)
		return false;
	for (size_t i = 0; i < circle.count; i++)
		if (has_way_out(watcher, &circle, circle.members[i]))
			return false;
	return true;
}
