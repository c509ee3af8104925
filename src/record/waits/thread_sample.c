/* One sample of a thread: whether it sleeps, in which call, and on which pipes. */
#include "watched.h"

/* On Arm, a call's result overwrites its first argument before the thread stops for a signal. */
#ifdef __aarch64__
#define SIGNAL_HIDES_CALL true
#else
#define SIGNAL_HIDES_CALL false
#endif
/* A process that used less than this part of a core was nearly idle. */
#define IDLE_PARTS 10
/* A thread is computing once it has been awake for this long and has used this much, and not merely been woken.
 */
#define COMPUTING_NS (20 * NS_PER_MS)
#define COMPUTING_CPU_NS (2 * NS_PER_MS)

void thread_sample_forget(struct watched_thread *thread, int64_t now_ns)
{
	thread->sleep.call.kind = BLOCKED_UNKNOWN;
	thread->far_ends.count = 0;
	thread->piped_child = 0;
	thread->nap_count = 0;
	thread->awake_since_ns = 0;
	thread->sampled_ns = now_ns;
	thread->cpu_ns = thread->awake_cpu_ns = UNKNOWN;
}

bool thread_sample_is_computing(const struct watched_thread *thread)
{
	return thread->awake_since_ns && thread->sampled_ns - thread->awake_since_ns >= COMPUTING_NS &&
	       thread->cpu_ns != UNKNOWN && thread->awake_cpu_ns != UNKNOWN &&
	       thread->cpu_ns - thread->awake_cpu_ns >= COMPUTING_CPU_NS;
}

static void add_far_end(struct wait_watcher *watcher, struct watched_thread *thread, int descriptor,
                        bool is_written)
{
	int64_t end = channels_far_end(&watcher->sockets, thread->tid, descriptor, is_written);
	if (!end)
		return;
	VECTOR_PUSH(&thread->far_ends, end);
	if (descriptor == 0) {
		thread->far_ends.items[thread->far_ends.count - 1] = thread->far_ends.items[0];
		thread->far_ends.items[0] = end;
		thread->polls_input = true;
	}
}

static void note_sleep(struct wait_watcher *watcher, struct watched_thread *thread, struct blocked_call call,
                       int64_t now_ns)
{
	if (call.kind != thread->sleep.call.kind) {
		thread->asleep_since_ns = now_ns;
		thread->was_watching = thread->nap_count > 1 || thread->far_ends.count;
		thread->earlier_child = thread_sample_is_computing(thread) ? 0 : thread->piped_child;
		thread->nap_count = 0;
	} else {
		thread->nap_count += call.kind == BLOCKED_SLEEP;
	}
	int64_t wakeups = call.kind == BLOCKED_WAIT ? UNKNOWN : proc_read_schedule(thread->tid).wakeups;
	if (wakeups != thread->wakeups)
		thread->wakeups_since_ns = now_ns;
	thread->wakeups = wakeups;
	thread->sleep = (struct thread_sleep){call, UNKNOWN};
	thread->far_ends.count = 0;
	thread->piped_child = 0;
	thread->polls_input = false;
	if (call.kind == BLOCKED_READ || call.kind == BLOCKED_WRITE)
		add_far_end(watcher, thread, (int)call.arguments[0], call.kind == BLOCKED_WRITE);
	if (call.kind != BLOCKED_POLL)
		return;

	blocked_call_list_polled(&call, thread->tid, &watcher->polled, &watcher->scratch);
	VECTOR_EACH(polled, &watcher->polled)
		add_far_end(watcher, thread, polled->number, polled->for_writing);
	thread->polls_nothing_else = thread->far_ends.count == watcher->polled.count;
	int64_t timeout_ns = blocked_call_timeout_ns(&call, thread->tid);
	if (timeout_ns != UNKNOWN)
		thread->sleep =
		    (struct thread_sleep){call, timeout_ns, thread->sampled_ns + timeout_ns, now_ns + timeout_ns};
}

/* How many calls of the read and write families the thread has completed. */
static int64_t count_transfers(pid_t tid)
{
	AUTO_BUFFER struct buffer text = {0};
	AUTO_FREE char *name = xasprintf("task/%d/io", (int)tid);
	proc_read(tid, name, &text);
	return duration_add_known(proc_status_number(buffer_slice(&text), "syscr"),
	                          proc_status_number(buffer_slice(&text), "syscw"));
}

void thread_sample_keep_call(struct wait_watcher *watcher, struct watched_thread *thread)
{
	if (!SIGNAL_HIDES_CALL || thread->process->is_foreign)
		return;
	/* The counts are read first, so that they are too low if the thread runs meanwhile. */
	struct kept_call kept = {.wakeups = proc_read_schedule(thread->tid).wakeups};
	if (kept.wakeups == thread->kept.wakeups)
		return;
	kept.transfers = count_transfers(thread->tid);
	kept.call = blocked_call_read(thread->tid, &watcher->scratch);
	if (kept.call.kind != BLOCKED_NOT && kept.call.kind != BLOCKED_UNKNOWN)
		thread->kept = kept;
}

/* One wakeup is enough to finish a write and begin another to a second descriptor, which the count shows. */
const struct blocked_call *thread_sample_interrupted_call(const struct watched_thread *thread)
{
	const struct kept_call *kept = &thread->kept;
	bool is_current = kept->wakeups > 0 && proc_read_schedule(thread->tid).wakeups == kept->wakeups + 1 &&
	                  count_transfers(thread->tid) <= kept->transfers + 1;
	return is_current ? &kept->call : NULL;
}

void thread_sample(struct wait_watcher *watcher, struct watched_thread *thread, int64_t now_ns, int64_t cpu_ns)
{
	struct watched_process *process = thread->process;
	bool has_run = cpu_ns == UNKNOWN || cpu_ns != thread->cpu_ns;
	thread->was_nearly_idle = cpu_ns != UNKNOWN && thread->cpu_ns != UNKNOWN &&
	                          cpu_ns - thread->cpu_ns < (now_ns - thread->sampled_ns) / IDLE_PARTS;
	/* A process that has not run is where it was. */
	if (has_run && !process->is_foreign) {
		struct blocked_call call = blocked_call_read(thread->tid, &watcher->scratch);
		if (call.kind != BLOCKED_NOT && call.kind != BLOCKED_RESUMED)
			note_sleep(watcher, thread, call, now_ns);
		if (call.kind != BLOCKED_NOT)
			thread->awake_since_ns = 0;
		else if (!thread->awake_since_ns)
			thread->awake_since_ns = now_ns;
		if (call.kind != BLOCKED_NOT || thread->awake_cpu_ns == UNKNOWN)
			thread->awake_cpu_ns = cpu_ns;
		thread->awake_number = call.number;
		if (call.kind != BLOCKED_NOT && call.kind != BLOCKED_WAIT)
			thread_sample_keep_call(watcher, thread);
	}
	thread->sampled_ns = now_ns;
	thread->cpu_ns = cpu_ns;
}
