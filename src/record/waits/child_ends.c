/*
 * Judges whether a parent was waiting for a child that has ended, where a blocking wait does not settle that.
 * An idle parent alone proves nothing: it may be waiting for a timer. So one that was in a poll or a sleep is
 * followed for a while, to see whether the child's end made it go on.
 */
#include <errno.h>
#include <signal.h>

#include "../proc.h"
#include "watched.h"

/* A child with a shorter life may never have been sampled. */
#define MIN_JUDGED_NS (5 * NS_PER_MS)
#define MIN_NAPS 2
#define TIMER_SLACK_NS (5 * NS_PER_MS)
#define MAX_FOLLOW_UP_NS (10 * NS_PER_SECOND)
#define UNDECIDED WAIT_NOTED_KINDS

/* While some other thread waits for the child, what the one that forked it does does not prove that nothing
 * waited. */
static void write_verdict(struct wait_watcher *watcher, const struct watched_thread *parent, pid_t child,
                          enum wait_kind kind, bool has_waiter)
{
	if (has_waiter && (kind == WAIT_BUSY || kind == WAIT_ELSEWHERE))
		kind = WAIT_UNCLEAR;
	if (kind != UNDECIDED)
		log_lines_add_evidence(watcher->lines, watched_pid(parent->process),
		                       (struct wait_evidence){child, kind});
}

static bool is_on_pipe_of(const struct watched_thread *parent, const struct watched_process *child)
{
	VECTOR_EACH(end, &parent->far_ends)
		if (channels_contain(&child->held, *end) && !channels_contain(&parent->process->held, *end))
			return true;
	return false;
}

static void open_question(struct watched_thread *parent, const struct watched_process *child, bool has_waiter,
                          int64_t now_ns)
{
	VECTOR_PUSH(&parent->questions, {
	                                    .child = watched_pid(child),
	                                    .sleep = parent->sleep,
	                                    .polled_its_pipe = is_on_pipe_of(parent, child),
	                                    .has_waiter = has_waiter,
	                                    .nap_ns = (now_ns - parent->asleep_since_ns) / (parent->nap_count + 1),
	                                    .ended_ns = now_ns,
	                                    .cpu_ns = parent->cpu_ns,
	                                });
}

/* A parent that has just been woken still counts as being in its last call, but that does not prove that it was
 * not waiting. */
static enum wait_kind judge(struct watched_thread *parent, const struct watched_process *child, bool has_waiter,
                            int64_t now_ns)
{
	enum wait_kind against = parent->awake_since_ns ? UNDECIDED : WAIT_ELSEWHERE;
	if (thread_sample_is_computing(parent))
		return WAIT_BUSY;
	switch (parent->sleep.call.kind) {
	case BLOCKED_READ:
	case BLOCKED_WRITE:
		return is_on_pipe_of(parent, child)                              ? WAIT_PIPE
		       : parent->far_ends.count && parent->process->stretch.peer ? against
		                                                                 : UNDECIDED;
	case BLOCKED_LOCK:
		return against;
	case BLOCKED_WAIT:
		return blocked_call_awaits(&parent->sleep.call, watched_pid(child)) ? WAIT_WOKEN : against;
	case BLOCKED_SLEEP:
		if (parent->nap_count >= MIN_NAPS)
			break;
		if (now_ns - parent->asleep_since_ns >= SLEEPING_ON_NS)
			return WAIT_ELSEWHERE;
		/* Many programs close their output a moment before they exit, and their reader naps until then. */
		return parent->earlier_child == watched_pid(child) ? WAIT_PIPE : UNDECIDED;
	case BLOCKED_POLL:
	case BLOCKED_SIGNAL:
		break;
	default:
		return UNDECIDED;
	}
	open_question(parent, child, has_waiter, now_ns);
	return UNDECIDED;
}

/* The child took some time to shut down, in which the parent may well have waited for it. */
static void note_wait_after_stop(struct wait_watcher *watcher, const struct watched_thread *parent,
                                 const struct watched_process *child, int64_t now_ns)
{
	if (parent->sleep.call.kind != BLOCKED_WAIT || parent != &parent->process->leader)
		return;
	/* If there is a later child, the wait was at first for that one. */
	int64_t earliest_ns = parent->forked_ns > child->start_ns ? child->signalled_ns : 0;
	stretches_write(watcher, parent->process, watched_pid(child), WAIT_STOP,
	                MAX(earliest_ns, parent->asleep_since_ns), now_ns);
}

void child_ends_judge_exit(struct wait_watcher *watcher, struct watched_thread *parent,
                           struct watched_process *child, pid_t waiter, int64_t now_ns)
{
	if (child->signalled_ns && waiter)
		note_wait_after_stop(watcher, parent, child, now_ns);
	if (child->signalled_ns || waiter == parent->tid || now_ns - child->start_ns < MIN_JUDGED_NS)
		return;
	/* If the last sample found it on the child's pipe, it may have got to the end of that and gone on since. */
	if (!is_on_pipe_of(parent, child) || thread_sample_is_computing(parent)) {
		thread_sample(watcher, parent, now_ns, proc_cpu_ns(watched_pid(parent->process)));
		if (stretches_needs_holder(parent, now_ns))
			stretches_list_held(child, now_ns);
	}
	write_verdict(watcher, parent, watched_pid(child), judge(parent, child, waiter, now_ns), waiter);
}

/* On a busy machine the signal arrives late, and whoever sent it has begun to wait by then. */
static enum wait_kind judge_stop_in_wait(const struct watched_thread *parent,
                                         const struct watched_process *child, int64_t now_ns)
{
	/* A shell waits for any child, but means its latest. */
	if (parent->forked_ns > child->start_ns)
		return WAIT_ELSEWHERE;
	if (now_ns - parent->asleep_since_ns >= (now_ns - child->start_ns) / 2)
		return WAIT_WOKEN;
	if (parent->earlier_child == watched_pid(child))
		return WAIT_PIPE;
	return parent->was_watching ? WAIT_UNCLEAR : WAIT_ELSEWHERE;
}

static enum wait_kind judge_stop(const struct watched_thread *parent, const struct watched_process *child,
                                 int64_t now_ns)
{
	if (thread_sample_is_computing(parent))
		return WAIT_BUSY;
	switch (parent->sleep.call.kind) {
	case BLOCKED_READ:
	case BLOCKED_WRITE:
		return is_on_pipe_of(parent, child) ? WAIT_PIPE : WAIT_ELSEWHERE;
	case BLOCKED_POLL:
		return is_on_pipe_of(parent, child) && parent->polls_nothing_else ? WAIT_PIPE : WAIT_UNCLEAR;
	case BLOCKED_WAIT:
	case BLOCKED_SIGNAL:
		return judge_stop_in_wait(parent, child, now_ns);
	case BLOCKED_SLEEP:
		return parent->nap_count < MIN_NAPS ? WAIT_ELSEWHERE : WAIT_NAPPING;
	default:
		return UNDECIDED;
	}
}

void child_ends_judge_stop(struct wait_watcher *watcher, struct watched_thread *parent,
                           struct watched_process *child, int64_t now_ns)
{
	if (child->signalled_ns)
		return;
	child->signalled_ns = now_ns;
	write_verdict(watcher, parent, watched_pid(child), judge_stop(parent, child, now_ns), false);
}

/* A large process takes long from its exit to its death, and only then is its parent notified. */
void child_ends_note_death(struct watched_thread *parent, pid_t child, int64_t now_ns)
{
	VECTOR_EACH(question, &parent->questions) {
		if (question->child == child) {
			question->ended_ns = now_ns;
			question->slept_on_ns = 0;
		}
	}
}

static enum wait_kind answer_for_naps(const struct watched_thread *parent, const struct open_question *question,
                                      bool has_acted, int64_t now_ns)
{
	if (proc_is_reaped(question->child))
		return WAIT_NAPPING;
	bool is_overdue = now_ns - question->ended_ns > MAX(SLEEPING_ON_NS, 2 * question->nap_ns);
	return has_acted || thread_sample_is_computing(parent) || (is_overdue && !parent->awake_since_ns)
	           ? WAIT_ELSEWHERE
	           : UNDECIDED;
}

static bool is_same_timer(const struct thread_sleep *a, const struct thread_sleep *b)
{
	return a->timeout_ns != UNKNOWN && b->timeout_ns != UNKNOWN &&
	       a->earliest_end_ns <= b->latest_end_ns + TIMER_SLACK_NS &&
	       b->earliest_end_ns <= a->latest_end_ns + TIMER_SLACK_NS;
}

/* Notes it if the parent sleeps just as it did before the child's end. */
static bool sleeps_on(const struct watched_thread *parent, struct open_question *question, int64_t now_ns)
{
	const struct thread_sleep *before = &question->sleep, *now = &parent->sleep;
	bool has_same_timer = is_same_timer(before, now);
	if (now->call.kind != before->call.kind || (now->timeout_ns != before->timeout_ns && !has_same_timer))
		return false;
	question->slept_on_ns = now_ns;
	question->kept_its_timer = has_same_timer;
	return true;
}

static enum wait_kind answer_for_poll(const struct watched_thread *parent, struct open_question *question,
                                      bool has_acted, int64_t now_ns)
{
	bool has_computed = parent->cpu_ns != UNKNOWN && question->cpu_ns != UNKNOWN &&
	                    parent->cpu_ns - question->cpu_ns >= GOING_ON_CPU_NS;
	bool has_gone_on =
	    has_acted || (parent->awake_since_ns ? has_computed : !sleeps_on(parent, question, now_ns));
	if (!has_gone_on)
		return now_ns - question->ended_ns > MAX_FOLLOW_UP_NS ? WAIT_UNCLEAR : UNDECIDED;

	bool has_timed_out = question->kept_its_timer && question->sleep.earliest_end_ns <= now_ns + TIMER_SLACK_NS;
	if (question->slept_on_ns - question->ended_ns >= SLEEPING_ON_NS)
		return has_timed_out ? WAIT_ELSEWHERE : WAIT_UNCLEAR;
	if (question->slept_on_ns && has_timed_out)
		return WAIT_UNCLEAR;
	return question->polled_its_pipe || proc_is_reaped(question->child) ? WAIT_WOKEN : WAIT_UNCLEAR;
}

void child_ends_follow_up(struct wait_watcher *watcher, struct watched_thread *parent, bool has_acted,
                          int64_t now_ns)
{
	size_t kept = 0;
	VECTOR_EACH(question, &parent->questions) {
		enum wait_kind kind = question->sleep.call.kind == BLOCKED_SLEEP
		                          ? answer_for_naps(parent, question, has_acted, now_ns)
		                          : answer_for_poll(parent, question, has_acted, now_ns);
		write_verdict(watcher, parent, question->child, kind, question->has_waiter);
		if (kind == UNDECIDED)
			parent->questions.items[kept++] = *question;
	}
	parent->questions.count = kept;
}
