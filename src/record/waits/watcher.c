#include "watcher.h"

#include <signal.h>
#include <sys/wait.h>
#include <unistd.h>

#include "../proc.h"
#include "watched.h"

/* After a round of samples, the watcher rests for this many times what it cost. */
#define REST_FACTOR 50
/* Most processes that are younger will be gone by the next round. */
#define MIN_WATCHED_AGE_NS (3 * NS_PER_MS)
#define FLUSH_INTERVAL_NS (500 * NS_PER_MS)

struct wait_watcher *watcher_create(struct buffer *lines, struct strings *warnings)
{
	AUTO_BUFFER struct buffer scratch = {0};
	if (blocked_call_read(getpid(), &scratch).kind == BLOCKED_UNKNOWN) {
		strings_addf(warnings, "this system has no /proc/PID/syscall, so the log does not show what programs "
		                       "waited for, and `blame` has to go by timing");
		return NULL;
	}
	struct wait_watcher *watcher = xcalloc(1, sizeof(*watcher));
	watcher->lines = lines;
	watcher->warnings = warnings;
	return watcher;
}

static struct watched_process *find_process(const struct wait_watcher *watcher, pid_t pid)
{
	const struct watched_thread *thread = watcher ? idmap_get(&watcher->threads, pid) : NULL;
	return thread ? thread->process : NULL;
}

/* NULL once that thread or its process has ended. */
static struct watched_thread *find_forker(const struct wait_watcher *watcher,
                                          const struct watched_process *child)
{
	struct watched_thread *thread = idmap_get(&watcher->threads, child->forker);
	bool is_parent = thread && watched_pid(thread->process) == child->parent && !thread->process->exit_ns &&
	                 thread->process->start_ns <= child->start_ns;
	return is_parent ? thread : NULL;
}

static void add_thread(struct wait_watcher *watcher, struct watched_thread *thread,
                       struct watched_process *process, struct stamp stamp)
{
	thread->tid = stamp.tid;
	thread->process = process;
	thread_sample_forget(thread, stamp.epoch_ns);
	idmap_put(&watcher->threads, stamp.tid, thread);
}

static void remove_thread(struct wait_watcher *watcher, struct watched_thread *thread)
{
	idmap_remove(&watcher->threads, thread->tid);
	VECTOR_FREE(&thread->far_ends);
	VECTOR_FREE(&thread->questions);
}

/* Removes the thread `tid`, or for 0 all but the leader. */
static void remove_other_threads(struct wait_watcher *watcher, struct watched_process *process, pid_t tid)
{
	for (struct watched_thread **link = &process->leader.next, *thread; (thread = *link);) {
		if (tid && thread->tid != tid) {
			link = &thread->next;
			continue;
		}
		*link = thread->next;
		remove_thread(watcher, thread);
		free(thread);
	}
}

static void remove_process(struct wait_watcher *watcher, struct watched_process *process)
{
	remove_other_threads(watcher, process, 0);
	remove_thread(watcher, &process->leader);
	VECTOR_FREE(&process->held);
	VECTOR_FREE(&process->background_questions);
	buffer_deinit(&process->reason.on);
	blocked_times_deinit(&process->blocked);
	struct watched_process *last = watcher->live.items[--watcher->live.count];
	last->index = process->index;
	watcher->live.items[last->index] = last;
	/* The next round closes the stretches that point to it. */
	if (process->is_peer)
		VECTOR_PUSH(&watcher->dead_peers, process);
	else
		free(process);
}

static void free_dead_peers(struct wait_watcher *watcher)
{
	VECTOR_EACH(process, &watcher->dead_peers)
		free(*process);
	watcher->dead_peers.count = 0;
}

void watcher_destroy(struct wait_watcher *watcher)
{
	if (!watcher)
		return;
	if (watcher->sockets.has_unknown && !sockets_can_find_local_peers(&watcher->sockets))
		strings_addf(
		    watcher->warnings,
		    "the log does not show waits on local sockets, because the kernel module unix_diag is not loaded");
	for (size_t i = watcher->live.count; i-- > 0;)
		remove_process(watcher, watcher->live.items[i]);
	free_dead_peers(watcher);
	VECTOR_FREE(&watcher->live);
	VECTOR_FREE(&watcher->dead_peers);
	VECTOR_FREE(&watcher->polled);
	idmap_deinit(&watcher->threads, NULL);
	sockets_deinit(&watcher->sockets);
	memory_deinit(&watcher->memory);
	buffer_deinit(&watcher->scratch);
	free(watcher);
}

/* The thread forks, execs or exits, so whatever it was waiting for has come. */
static void note_action(struct wait_watcher *watcher, struct watched_thread *thread, int64_t now_ns)
{
	child_ends_follow_up(watcher, thread, true, now_ns);
	thread_sample_forget(thread, now_ns);
	blocked_times_close(watcher, thread->process, now_ns);
	thread->process->changed_ns = now_ns;
	if (thread == &thread->process->leader) {
		thread->process->input_end = 0;
		stretches_close(watcher, thread->process, now_ns);
	}
}

static void note_end_of_program(struct wait_watcher *watcher, struct watched_process *process, int64_t now_ns)
{
	note_action(watcher, &process->leader, now_ns);
	for (struct watched_thread *thread = process->leader.next; thread; thread = thread->next)
		note_action(watcher, thread, now_ns);
	remove_other_threads(watcher, process, 0);
	process->background_questions.count = 0;
	process->has_threads = false;
}

static struct watched_process *find_parent(const struct wait_watcher *watcher,
                                           const struct watched_process *child)
{
	struct watched_process *parent = find_process(watcher, child->parent);
	return parent && parent->start_ns <= child->start_ns ? parent : NULL;
}

static void set_exit(struct wait_watcher *watcher, struct watched_process *process, int64_t exit_ns)
{
	struct watched_process *parent = find_parent(watcher, process);
	if (parent)
		parent->child_count += (uint32_t)(!exit_ns - !process->exit_ns);
	process->exit_ns = exit_ns;
}

void watcher_note_fork(struct wait_watcher *watcher, pid_t parent, struct stamp forker, pid_t child)
{
	if (!watcher)
		return;
	struct watched_process *process = xcalloc(1, sizeof(*process)), *above = find_process(watcher, parent);
	process->start_ns = process->changed_ns = forker.epoch_ns;
	process->index = watcher->live.count;
	VECTOR_PUSH(&watcher->live, process);
	add_thread(watcher, &process->leader, process, (struct stamp){child, forker.epoch_ns});
	if (!above)
		return;
	process->parent = parent;
	process->forker = forker.tid;
	process->is_foreign = above->is_foreign;
	above->child_count++;
	background_note_fork(watcher, above, process);

	struct watched_thread *thread = idmap_get(&watcher->threads, forker.tid);
	if (!thread) {
		thread = xcalloc(1, sizeof(*thread));
		thread->next = above->leader.next;
		above->leader.next = thread;
		add_thread(watcher, thread, above, forker);
	}
	note_action(watcher, thread, forker.epoch_ns);
	thread->forked_ns = forker.epoch_ns;
}

void watcher_note_thread(struct wait_watcher *watcher, pid_t pid)
{
	struct watched_process *process = find_process(watcher, pid);
	if (process)
		process->has_threads = true;
}

void watcher_note_replacement(struct wait_watcher *watcher, struct stamp leader)
{
	struct watched_process *process = find_process(watcher, leader.tid);
	if (process)
		note_end_of_program(watcher, process, leader.epoch_ns);
}

void watcher_note_exec(struct wait_watcher *watcher, struct stamp leader, size_t word_size)
{
	struct watched_process *process = find_process(watcher, leader.tid);
	if (!process)
		return;
	process->is_foreign = word_size != sizeof(long);
	set_exit(watcher, process, 0); /* an exec from another thread ends the leader */
	if (watcher->has_begun)
		return;
	watcher->has_begun = true;
	process->start_ns = watcher->flushed_ns = leader.epoch_ns; /* the log begins here */
	log_lines_add_evidence(watcher->lines, leader.tid, (struct wait_evidence){leader.tid, WAIT_WATCHED});
}

void watcher_note_signal(struct wait_watcher *watcher, struct stamp leader, int signal_number)
{
	if (signal_number != SIGTERM && signal_number != SIGKILL && signal_number != SIGINT &&
	    signal_number != SIGHUP && signal_number != SIGQUIT)
		return;
	struct watched_process *process = find_process(watcher, leader.tid);
	if (process && watcher->has_begun && signal_number != SIGKILL)
		log_lines_add_signal(watcher->lines, leader, signal_number);
	struct watched_thread *forker = process ? find_forker(watcher, process) : NULL;
	if (forker)
		child_ends_judge_stop(watcher, forker, process, leader.epoch_ns);
}

void watcher_note_stop(struct wait_watcher *watcher, struct stamp task, bool is_stopped)
{
	struct watched_process *process = find_process(watcher, task.tid);
	if (process)
		process->is_stopped = is_stopped;
}

void watcher_note_exit(struct wait_watcher *watcher, struct stamp leader, pid_t waiter)
{
	struct watched_process *process = find_process(watcher, leader.tid);
	if (!process || process->exit_ns)
		return;
	note_end_of_program(watcher, process, leader.epoch_ns);
	set_exit(watcher, process, leader.epoch_ns);
	struct watched_process *parent = find_parent(watcher, process);
	struct watched_thread *forker = find_forker(watcher, process);
	if (forker)
		child_ends_judge_exit(watcher, forker, process, waiter, leader.epoch_ns);
	if (parent && !parent->exit_ns && !process->signalled_ns)
		background_judge_exit(watcher, parent, process, waiter, leader.epoch_ns);
	if (forker && !waiter)
		thread_sample_keep_call(watcher, forker);
}

void watcher_note_death(struct wait_watcher *watcher, struct stamp task)
{
	struct watched_thread *thread = watcher ? idmap_get(&watcher->threads, task.tid) : NULL;
	if (!thread)
		return;
	struct watched_process *process = thread->process;
	if (thread != &process->leader) {
		note_action(watcher, thread, task.epoch_ns);
		remove_other_threads(watcher, process, task.tid);
		return;
	}
	note_end_of_program(watcher, process, task.epoch_ns);
	set_exit(watcher, process, task.epoch_ns);
	struct watched_thread *forker = find_forker(watcher, process);
	if (forker)
		child_ends_note_death(forker, task.tid, task.epoch_ns);
	remove_process(watcher, process);
}

static bool is_watched(const struct watched_process *process, int64_t now_ns)
{
	return !process->exit_ns && now_ns - process->start_ns >= MIN_WATCHED_AGE_NS;
}

static void update_reason(struct wait_watcher *watcher, struct watched_process *process, int64_t now_ns)
{
	/* A process that has not run is where it was. */
	if (process->leader.cpu_ns != process->blocked.cpu_ns || process->blocked.sampled_ns < process->changed_ns)
		process->ran_ns = now_ns;
	if (process->is_stopped) {
		process->reason.cause = CAUSE_STOPPED;
		process->reason.on.length = 0;
	} else if ((process->ran_ns == now_ns || process->reason.cause == CAUSE_STOPPED) && !process->is_foreign) {
		reasons_find(watcher, process, now_ns);
		process->input_end = process->reads_input_in_thread
		                         ? channels_far_end(&watcher->sockets, watched_pid(process), 0, false)
		                         : 0;
	}
}

static void sample_threads(struct wait_watcher *watcher, struct watched_process *process, int64_t now_ns)
{
	int64_t cpu_ns = proc_cpu_ns(watched_pid(process));
	for (struct watched_thread *thread = &process->leader; thread; thread = thread->next) {
		thread_sample(watcher, thread, now_ns, cpu_ns);
		child_ends_follow_up(watcher, thread, false, now_ns);
		watcher->needs_holders |= stretches_needs_holder(thread, now_ns);
	}
	update_reason(watcher, process, now_ns);
	background_follow_up(watcher, process, now_ns);
	watcher->needs_holders |= process->input_end != 0;
}

void watcher_tick(struct wait_watcher *watcher, int64_t epoch_ns)
{
	if (!watcher || !watcher->has_begun || epoch_ns - watcher->round_ns < watcher->rest_ns)
		return;
	int64_t cpu_before_ns = duration_on_clock(CLOCK_THREAD_CPUTIME_ID);
	watcher->needs_holders = false;
	VECTOR_EACH(process, &watcher->live)
		if (is_watched(*process, epoch_ns))
			sample_threads(watcher, *process, epoch_ns);
	if (watcher->needs_holders)
		stretches_find_holders(watcher, epoch_ns);
	VECTOR_EACH(process, &watcher->live) {
		if (is_watched(*process, epoch_ns)) {
			stretches_update(watcher, *process, epoch_ns);
			blocked_times_update(watcher, *process, epoch_ns);
		}
	}

	idmap_deinit(&watcher->holders, NULL);
	free_dead_peers(watcher);
	if (epoch_ns - watcher->flushed_ns >= FLUSH_INTERVAL_NS)
		watcher_flush(watcher, epoch_ns);
	watcher->round_ns = epoch_ns;
	watcher->rest_ns = (duration_on_clock(CLOCK_THREAD_CPUTIME_ID) - cpu_before_ns) * REST_FACTOR;
}

void watcher_flush(struct wait_watcher *watcher, int64_t epoch_ns)
{
	if (!watcher)
		return;
	VECTOR_EACH(process, &watcher->live) {
		stretches_flush(watcher, *process, epoch_ns);
		blocked_times_flush(watcher, *process);
	}
	watcher->flushed_ns = epoch_ns;
}

const struct blocked_call *watcher_interrupted_call(const struct wait_watcher *watcher, pid_t tid)
{
	const struct watched_thread *thread = watcher ? idmap_get(&watcher->threads, tid) : NULL;
	return thread ? thread_sample_interrupted_call(thread) : NULL;
}

int64_t watcher_asleep_since(const struct wait_watcher *watcher, struct stamp thread)
{
	const struct watched_thread *watched = watcher ? idmap_get(&watcher->threads, thread.tid) : NULL;
	bool woke_once =
	    watched && watched->wakeups > 0 && proc_read_schedule(thread.tid).wakeups == watched->wakeups + 1;
	return woke_once ? watched->wakeups_since_ns : thread.epoch_ns;
}
