/* Works out the cause of a process's wait, and the file or peer, from the calls that its threads are in. */
#include <fcntl.h>

#include "../memory.h"
#include "../proc.h"
#include "watched.h"

/* A process may wait for several things at once. The reason with the highest rank stands for all. */
enum rank {
	RANK_UNKNOWN,
	RANK_TIMER,
	RANK_LISTENING,
	RANK_TERMINAL,
	RANK_PIPE,
	RANK_NETWORK,
	RANK_LOCK,
	RANK_DISK,
	RANK_RUNNING,
};

struct search {
	struct wait_watcher *watcher;
	struct watched_process *process;
	int64_t now_ns;
	enum rank rank; /* of `process->reason` */
	bool awaits_child;
	int64_t timeout_ns;
};

/* Makes this the process's reason if it outranks the one found so far. The caller may then set `on`. */
static bool offer(struct search *search, enum rank rank, enum cause cause)
{
	if (rank <= search->rank)
		return false;
	search->rank = rank;
	search->process->reason.cause = cause;
	search->process->reason.on.length = 0;
	return true;
}

static void offer_file(struct search *search, enum rank rank, enum cause cause, pid_t tid, int descriptor)
{
	if (offer(search, rank, cause))
		proc_read_link(proc_descriptor_path(tid, "fd", descriptor), &search->process->reason.on);
}

/* An event loop wakes itself through a pipe of which it holds both ends. */
static bool is_own_pipe(struct search *search, pid_t tid, struct polled_descriptor polled)
{
	stretches_list_held(search->process, search->now_ns);
	return channels_contain(&search->process->held, channels_far_end(&search->watcher->sockets, tid,
	                                                                 polled.number, polled.for_writing));
}

static void offer_descriptor(struct search *search, pid_t tid, struct polled_descriptor polled, bool is_polled)
{
	struct open_file file = descriptors_describe(tid, polled.number);
	struct socket_peer peer = {SOCKET_UNKNOWN};
	if (file.kind == DESCRIPTOR_SOCKET)
		peer = sockets_find_peer(&search->watcher->sockets, tid, polled.number, file.id);

	if (file.kind == DESCRIPTOR_PIPE || peer.kind == SOCKET_PAIR) {
		if (!is_polled || !is_own_pipe(search, tid, polled))
			offer_file(search, RANK_PIPE, CAUSE_PIPE, tid, polled.number);
	} else if (peer.kind != SOCKET_UNKNOWN) {
		if (offer(search, peer.kind == SOCKET_CONNECTED ? RANK_NETWORK : RANK_LISTENING, CAUSE_NETWORK))
			buffer_add_string(&search->process->reason.on, peer.name);
	} else if (file.kind == DESCRIPTOR_TERMINAL && !polled.for_writing) {
		offer(search, RANK_TERMINAL, CAUSE_INPUT);
	} else if (file.kind == DESCRIPTOR_STORED && !is_polled) {
		offer_file(search, RANK_DISK, CAUSE_DISK, tid, polled.number);
	}
}

static void offer_poll(struct search *search, pid_t tid, const struct blocked_call *call)
{
	struct wait_watcher *watcher = search->watcher;
	blocked_call_list_polled(call, tid, &watcher->polled, &watcher->scratch);
	VECTOR_EACH(polled, &watcher->polled)
		offer_descriptor(search, tid, *polled, true);
	int64_t timeout_ns = blocked_call_timeout_ns(call, tid);
	if (timeout_ns == UNKNOWN)
		return;
	search->timeout_ns = timeout_ns;
	offer(search, RANK_TIMER, CAUSE_TIMER);
}

static bool sleeps_in(struct search *search, pid_t tid, const char *part_of_function)
{
	proc_read(tid, "wchan", &search->watcher->scratch);
	return slice_find(buffer_slice(&search->watcher->scratch), part_of_function);
}

/* Calls such as mount and unshare sleep in the same state while they wait for other processors. */
static bool waits_for_storage(struct search *search, pid_t tid, char state)
{
	return state == 'D' && !sleeps_in(search, tid, "rcu");
}

/* For a call that says nothing by itself. The recorder holds a thread inside such calls as execve. */
static void offer_state(struct search *search, pid_t tid)
{
	char state = proc_state(tid, &search->watcher->scratch);
	if (waits_for_storage(search, tid, state))
		offer(search, RANK_DISK, CAUSE_DISK);
	else if (state == 't' || state == 'R')
		offer(search, RANK_RUNNING, CAUSE_CPU);
}

static void read_opened_path(struct search *search, pid_t tid, const struct blocked_call *call,
                             struct buffer *out)
{
	struct wait_watcher *watcher = search->watcher;
	struct opened_path opened = blocked_call_opened_path(call);
	watcher->scratch.length = 0;
	memory_reset(&watcher->memory, tid);
	if (!memory_add_string(&watcher->memory, opened.address, &watcher->scratch))
		return;
	struct slice path = buffer_slice(&watcher->scratch);
	if (!slice_starts_with(path, "/")) {
		if (opened.folder == AT_FDCWD)
			proc_read_folder(tid, out);
		else
			proc_read_link(proc_descriptor_path(tid, "fd", opened.folder), out);
		buffer_add_string(out, out->length > 1 ? "/" : "");
	}
	buffer_add(out, slice_starts_with(path, "./") ? slice_drop(path, 2) : path);
}

/* The function in which a named pipe waits for its other end depends on the kernel's version and inlining. */
static void offer_open(struct search *search, pid_t tid, const struct blocked_call *call)
{
	bool is_found = waits_for_storage(search, tid, proc_state(tid, &search->watcher->scratch))
	                    ? offer(search, RANK_DISK, CAUSE_DISK)
	                    : (sleeps_in(search, tid, "partner") || sleeps_in(search, tid, "fifo") ||
	                       sleeps_in(search, tid, "pipe")) &&
	                          offer(search, RANK_PIPE, CAUSE_PIPE);
	if (is_found)
		read_opened_path(search, tid, call, &search->process->reason.on);
}

static void offer_lock(struct search *search, pid_t tid, int descriptor)
{
	if (search->rank < RANK_LOCK)
		search->process->lock.file = descriptors_describe(tid, descriptor).id;
	offer_file(search, RANK_LOCK, CAUSE_LOCK, tid, descriptor);
}

/* A runtime's own threads have timeouts on their futexes all the time, so only the main thread's counts. */
static void offer_call(struct search *search, pid_t tid, const struct blocked_call *call, bool is_main)
{
	struct polled_descriptor first = {(int)call->arguments[0], call->kind == BLOCKED_WRITE};
	switch (call->kind) {
	case BLOCKED_NOT:
		if (call->number == BLOCKED_OUTSIDE_CALL)
			offer_state(search, tid);
		else
			offer(search, RANK_RUNNING, CAUSE_CPU);
		break;
	case BLOCKED_WAIT:
		search->awaits_child = true;
		break;
	case BLOCKED_FUTEX:
		if (is_main && blocked_call_futex_has_timeout(call))
			offer(search, RANK_TIMER, CAUSE_TIMER);
		break;
	case BLOCKED_SLEEP:
		offer(search, RANK_TIMER, CAUSE_TIMER);
		break;
	case BLOCKED_READ:
	case BLOCKED_WRITE:
	case BLOCKED_DESCRIPTOR:
		offer_descriptor(search, tid, first, false);
		break;
	case BLOCKED_POLL:
		offer_poll(search, tid, call);
		break;
	case BLOCKED_LOCK:
		offer_lock(search, tid, first.number);
		break;
	case BLOCKED_OPEN:
		offer_open(search, tid, call);
		break;
	case BLOCKED_OTHER:
		offer_state(search, tid);
		break;
	default:
		break;
	}
}

static void offer_other_threads(struct search *search)
{
	struct watched_process *process = search->process;
	const struct blocked_call *leader = &process->leader.sleep.call;
	int tids[MAX_THREADS_SEARCHED];
	size_t count = proc_list_numbers(watched_pid(process), "task", tids, COUNT_OF(tids));
	for (size_t i = 0; i < count && search->rank < RANK_RUNNING; i++) {
		if (tids[i] == watched_pid(process))
			continue;
		struct blocked_call call = blocked_call_read(tids[i], &search->watcher->scratch);
		offer_call(search, tids[i], &call, tids[i] == blocked_call_joined_thread(leader));
		process->reads_input_in_thread |= call.kind == BLOCKED_READ && call.arguments[0] == 0;
	}
}

void reasons_find(struct wait_watcher *watcher, struct watched_process *process, int64_t now_ns)
{
	struct search search = {watcher, process, now_ns};
	const struct watched_thread *leader = &process->leader;
	process->reason.cause = CAUSE_UNKNOWN;
	process->reason.on.length = 0;
	process->reads_input_in_thread = false;
	if (leader->awake_since_ns)
		offer_call(&search, leader->tid, &(struct blocked_call){BLOCKED_NOT, leader->awake_number}, true);
	else
		offer_call(&search, leader->tid, &leader->sleep.call, true);
	/* A leader that is in one of these may be waiting for another thread, or in Go be just any thread. */
	enum blocked_kind kind = leader->sleep.call.kind;
	if (process->has_threads && (kind == BLOCKED_FUTEX || kind == BLOCKED_POLL || kind == BLOCKED_WAIT))
		offer_other_threads(&search);
	process->reason.is_child = search.awaits_child && search.rank <= RANK_TIMER;
	if (search.rank == RANK_RUNNING) {
		process->reason.running_since_ns =
		    process->reason.running_since_ns ? process->reason.running_since_ns : now_ns;
		return;
	}
	process->reason.running_since_ns = 0;
	if (search.timeout_ns != process->reason.timeout_ns)
		process->reason.timeout_since_ns = now_ns;
	process->reason.timeout_ns = search.timeout_ns;
}
