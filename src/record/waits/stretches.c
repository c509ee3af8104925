/* Follows the stretches of time in which a process is blocked on a pipe, socket or lock that another one holds.
 */
#include "watched.h"

void stretches_list_held(struct watched_process *process, int64_t now_ns)
{
	/* Descriptors settle soon after a fork or an exec, so each list is trusted for twice as long as the last.
	 */
	bool has_run = process->leader.cpu_ns == UNKNOWN || process->leader.cpu_ns != process->listed_cpu_ns;
	if (!has_run || now_ns - process->listed_ns < process->listed_ns - process->changed_ns)
		return;
	channels_list_held(watched_pid(process), &process->held);
	process->listed_ns = now_ns;
	process->listed_cpu_ns = process->leader.cpu_ns;
}

bool stretches_needs_holder(const struct watched_thread *thread, int64_t now_ns)
{
	VECTOR_EACH(end, &thread->far_ends) {
		stretches_list_held(thread->process, now_ns);
		if (!channels_contain(&thread->process->held, *end))
			return true;
	}
	return false;
}

/* The oldest holder stands for the rest, which mostly are its descendants. */
void stretches_find_holders(struct wait_watcher *watcher, int64_t now_ns)
{
	VECTOR_EACH(live, &watcher->live) {
		struct watched_process *process = *live;
		if (process->exit_ns)
			continue;
		stretches_list_held(process, now_ns);
		VECTOR_EACH(end, &process->held) {
			const struct watched_process *other = idmap_get(&watcher->holders, *end);
			if (!other || other->start_ns > process->start_ns)
				idmap_put(&watcher->holders, *end, process);
		}
	}
}

/* A process that holds both ends, as of make's pool of jobs, waits for no one in particular. */
static struct watched_process *find_peer(const struct wait_watcher *watcher,
                                         const struct watched_process *process, int64_t end)
{
	return channels_contain(&process->held, end) ? NULL : idmap_get(&watcher->holders, end);
}

bool stretches_is_on_outside_pipe(const struct wait_watcher *watcher, const struct watched_process *process)
{
	VECTOR_EACH(end, &process->leader.far_ends) {
		const struct watched_process *holder = idmap_get(&watcher->holders, *end);
		if (channels_contain(&process->held, *end) || (holder && holder->parent == watched_pid(process)))
			return false;
	}
	return process->leader.far_ends.count;
}

static void note_piped_child(const struct wait_watcher *watcher, struct watched_thread *thread)
{
	if (!thread->far_ends.count || (thread->sleep.call.kind == BLOCKED_POLL && !thread->polls_nothing_else))
		return;
	const struct watched_process *peer = find_peer(watcher, thread->process, thread->far_ends.items[0]);
	if (peer && peer->parent == watched_pid(thread->process))
		thread->piped_child = watched_pid(peer);
}

static bool is_blocked_on(const struct watched_process *process, const struct watched_process *other)
{
	const struct watched_thread *leader = &process->leader;
	return !leader->awake_since_ns && leader->far_ends.count &&
	       channels_contain(&other->held, leader->far_ends.items[0]);
}

/*
 * A process that has been woken, but has hardly run, holds up nothing as long as its peer can go on.
 *
 * A poll may watch many descriptors, so it is weaker evidence than a read. A poll on standard input counts, as
 * in a pipeline. A child's pipes are judged when the child ends. Another process's pipe counts only if that
 * process's end is what ends the poll.
 */
static struct open_stretch find_stretch(struct wait_watcher *watcher, struct watched_process *process,
                                        int64_t now_ns)
{
	const struct watched_thread *leader = &process->leader;
	enum blocked_kind kind = leader->sleep.call.kind;
	if (process->reason.cause == CAUSE_LOCK)
		return (struct open_stretch){locks_find_holder(watcher, process, now_ns), WAIT_LOCK};
	if (process->is_stopped || (leader->awake_since_ns && !leader->was_nearly_idle))
		return (struct open_stretch){NULL};
	if (process->input_end && leader->was_nearly_idle)
		return (struct open_stretch){find_peer(watcher, process, process->input_end), WAIT_READ};

	for (size_t i = 0; i < leader->far_ends.count; i++) {
		struct watched_process *peer = find_peer(watcher, process, leader->far_ends.items[i]);
		if (peer && leader->awake_since_ns && is_blocked_on(peer, process))
			break;
		if (kind != BLOCKED_POLL)
			return (struct open_stretch){peer, kind == BLOCKED_READ ? WAIT_READ : WAIT_WRITE};
		if (peer && peer->parent != watched_pid(process))
			return (struct open_stretch){peer, WAIT_POLL, .needs_end = i > 0 || !leader->polls_input};
	}
	return (struct open_stretch){NULL};
}

static int64_t halfway(int64_t from_ns, int64_t until_ns)
{
	return from_ns + (until_ns - from_ns) / 2;
}

void stretches_write(struct wait_watcher *watcher, const struct watched_process *process, pid_t peer,
                     enum wait_kind kind, int64_t from_ns, int64_t until_ns)
{
	from_ns = MAX(from_ns, process->start_ns);
	if (until_ns > from_ns)
		log_lines_add_evidence(
		    watcher->lines, watched_pid(process),
		    (struct wait_evidence){peer, kind, from_ns - process->start_ns, until_ns - process->start_ns});
}

static enum wait_kind logged_kind(const struct open_stretch *stretch)
{
	return stretch->is_deadlock ? WAIT_DEADLOCK : stretch->kind;
}

void stretches_flush(struct wait_watcher *watcher, struct watched_process *process, int64_t now_ns)
{
	struct open_stretch *stretch = &process->stretch;
	if (!stretch->peer || stretch->peer->exit_ns || stretch->needs_end)
		return;
	stretches_write(watcher, process, watched_pid(stretch->peer), logged_kind(stretch), stretch->from_ns,
	                now_ns);
	stretch->from_ns = stretch->seen_ns = now_ns;
}

void stretches_close(struct wait_watcher *watcher, struct watched_process *process, int64_t now_ns)
{
	struct open_stretch *stretch = &process->stretch;
	const struct watched_process *peer = stretch->peer;
	if (peer && (peer->exit_ns || !stretch->needs_end))
		stretches_write(watcher, process, watched_pid(peer), logged_kind(stretch), stretch->from_ns,
		                peer->exit_ns ? peer->exit_ns : halfway(stretch->seen_ns, now_ns));
	stretch->peer = NULL;
}

void stretches_update(struct wait_watcher *watcher, struct watched_process *process, int64_t now_ns)
{
	struct open_stretch found = find_stretch(watcher, process, now_ns), *stretch = &process->stretch;
	if (found.peer != stretch->peer || found.kind != stretch->kind) {
		stretches_close(watcher, process, now_ns);
		*stretch = found;
		stretch->from_ns = halfway(MAX(watcher->round_ns, process->changed_ns), now_ns);
	}
	stretch->seen_ns = now_ns;
	if (process->ran_ns == now_ns || !stretch->is_deadlock)
		stretch->is_deadlock = deadlocks_includes(watcher, process, now_ns);
	if (found.peer)
		found.peer->is_peer = true;

	for (struct watched_thread *thread = &process->leader; thread; thread = thread->next)
		note_piped_child(watcher, thread);
}
