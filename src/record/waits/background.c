/*
 * Judges whether a program with several threads needed a child, or only one of its background threads waited
 * for it. The child was in the background if the program's main line of work computed meanwhile, or slept
 * through the child's end. That line is the main thread. In Go it is no thread at all, and sleeps in the
 * runtime's poller.
 */
#include "../proc.h"
#include "watched.h"

#define MIN_JUDGED_NS (30 * NS_PER_MS)
/* A main thread that woke this often during the child's life may be polling for its end. */
#define MIN_POLLING_WAKEUPS 4
#define TIMEOUT_SLACK_NS (20 * NS_PER_MS)

/* The first thread of a JVM only starts the main one and joins it. */
static pid_t find_main_thread(struct wait_watcher *watcher, const struct watched_process *process)
{
	struct blocked_call call = blocked_call_read(watched_pid(process), &watcher->scratch);
	pid_t joined = blocked_call_joined_thread(&call);
	return joined && proc_is_thread_of(watched_pid(process), joined) ? joined : watched_pid(process);
}

void background_note_fork(struct wait_watcher *watcher, const struct watched_process *parent,
                          struct watched_process *child)
{
	pid_t main = child->forker == watched_pid(parent) ? child->forker : find_main_thread(watcher, parent);
	if (main != child->forker)
		child->main_at_fork = (struct main_thread){main, proc_read_schedule(main)};
}

static void write_verdict(struct wait_watcher *watcher, const struct watched_process *parent, pid_t child,
                          enum wait_kind kind)
{
	log_lines_add_evidence(watcher->lines, watched_pid(parent), (struct wait_evidence){child, kind});
}

/* Whether a thread in this call could be waiting for the thread that waits for the child. */
static bool may_await_thread(const struct blocked_call *call)
{
	if (call->kind == BLOCKED_FUTEX)
		return !blocked_call_futex_has_timeout(call);
	return call->kind == BLOCKED_NOT || call->kind == BLOCKED_POLL || call->kind == BLOCKED_SIGNAL ||
	       call->kind == BLOCKED_UNKNOWN;
}

/* Returns false if that settles the question. */
static bool sample_main_thread(struct wait_watcher *watcher, const struct watched_process *parent,
                               const struct watched_process *child, struct background_question *question)
{
	const struct main_thread *main = &child->main_at_fork;
	struct blocked_call call = blocked_call_read(main->tid, &watcher->scratch);
	struct thread_schedule now = proc_read_schedule(main->tid);
	if (now.cpu_ns == UNKNOWN || main->schedule.cpu_ns == UNKNOWN)
		return true;
	int64_t awake_ns = now.cpu_ns - main->schedule.cpu_ns + now.core_wait_ns - main->schedule.core_wait_ns;
	if (call.kind == BLOCKED_NOT && awake_ns >= (question->ended_ns - child->start_ns) / 4 * 3) {
		write_verdict(watcher, parent, question->child, WAIT_BUSY);
		return false;
	}
	/* Just after the fork the threads may pass a lock to and fro, as Python's do, which is no polling. */
	const struct watched_thread *leader = &parent->leader;
	bool has_settled = main->tid == leader->tid && leader->wakeups == now.wakeups &&
	                   leader->wakeups_since_ns < child->start_ns + (question->ended_ns - child->start_ns) / 4;
	if (!may_await_thread(&call) && (has_settled || now.wakeups - main->schedule.wakeups < MIN_POLLING_WAKEUPS))
		question->main = (struct main_thread){main->tid, now};
	question->is_in_futex = call.kind == BLOCKED_FUTEX;
	return true;
}

void background_judge_exit(struct wait_watcher *watcher, struct watched_process *parent,
                           const struct watched_process *child, pid_t waiter, int64_t now_ns)
{
	const struct wait_reason *reason = &parent->reason;
	int64_t life_ns = now_ns - child->start_ns;
	pid_t main = child->main_at_fork.tid;
	if (!parent->has_threads || life_ns < MIN_JUDGED_NS || (!main && !waiter))
		return;
	struct background_question question = {watched_pid(child), child->forker, .timeout_ns = reason->timeout_ns,
	                                       .timer_ran_ns = MAX(life_ns, now_ns - reason->timeout_since_ns),
	                                       .ended_ns = now_ns};
	if (main && main != waiter && !sample_main_thread(watcher, parent, child, &question))
		return;
	/* Some thread computed all along. Whether that was the main line of work is left to timing. */
	if (waiter && !question.main.tid && reason->running_since_ns &&
	    reason->running_since_ns < child->start_ns + life_ns / 4) {
		write_verdict(watcher, parent, question.child, WAIT_UNCLEAR);
	} else if (question.main.tid || question.timeout_ns) {
		question.cpu_ns = proc_cpu_ns(watched_pid(parent));
		VECTOR_PUSH(&parent->background_questions, question);
	}
}

static bool has_slept_on(struct wait_watcher *watcher, const struct watched_process *parent,
                         const struct background_question *question)
{
	bool is_idle = parent->leader.cpu_ns != UNKNOWN && question->cpu_ns != UNKNOWN &&
	               parent->leader.cpu_ns - question->cpu_ns < GOING_ON_CPU_NS;
	if (!question->main.tid) {
		/* The poller may have been woken, and gone back to sleep for what was left of the same timer. */
		int64_t timeout_ns = parent->reason.timeout_ns;
		return is_idle && parent->reason.cause == CAUSE_TIMER && timeout_ns &&
		       timeout_ns <= question->timeout_ns &&
		       question->timeout_ns - timeout_ns <= question->timer_ran_ns + TIMEOUT_SLACK_NS;
	}
	if (proc_read_schedule(question->main.tid).wakeups != question->main.schedule.wakeups)
		return false;
	if (!question->is_in_futex)
		return true;
	/* A join with a timeout looks like a sleep, as long as the joined thread has more to do. */
	enum blocked_kind forker = blocked_call_read(question->forker, &watcher->scratch).kind;
	return is_idle && (forker == BLOCKED_UNKNOWN || forker == BLOCKED_FUTEX) && !parent->child_count;
}

void background_follow_up(struct wait_watcher *watcher, struct watched_process *parent, int64_t now_ns)
{
	size_t kept = 0;
	VECTOR_EACH(question, &parent->background_questions) {
		if (now_ns - question->ended_ns < SLEEPING_ON_NS)
			parent->background_questions.items[kept++] = *question;
		else if ((question->main.tid || parent->changed_ns < question->ended_ns) &&
		         has_slept_on(watcher, parent, question))
			write_verdict(watcher, parent, question->child, WAIT_ELSEWHERE);
	}
	parent->background_questions.count = kept;
}
