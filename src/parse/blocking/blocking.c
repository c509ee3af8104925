/*
 * Between two lines of a process nothing changes in any of its threads. If that gap is long, the last call of
 * each thread is looked at, and the process was blocked for as long as all of them were.
 */
#include "blocking.h"

#include "base/idmap.h"
#include "call_causes.h"
#include "call_text.h"
#include "secret/redact.h"

/* strace's own stops make shorter gaps. */
#define MIN_GAP_NS NS_PER_MS
#define MIN_GAP_STOPS 4
/* A read of a cached file can take this long while strace waits for a core. */
#define MIN_FILE_WAIT_NS (20 * NS_PER_MS)
/* Waits for one thing that are this close together share a window. */
#define MAX_PAUSE_NS (20 * NS_PER_MS)
/* Each gap costs a look at every thread, so with more than this the cause is left unknown. */
#define MAX_THREADS 512

struct blocking_task {
	int32_t tid;
	struct blocking_process *process;
	struct buffer call; /* its last one: the name, a "(" and both halves; empty after a signal */
	size_t name_length;
	int64_t start_ns;
	int64_t return_ns; /* INT64_MAX while the call is open; else when it returned, or at the latest */
	bool is_exact;     /* the log shows when the call returns */
	bool follows_poll; /* the call before found a descriptor ready */
};

struct blocking_process {
	VECTOR(struct blocking_task *) tasks; /* the oldest first */
	struct open_files descriptors;
	int64_t last_ns;
	struct blocked_time window; /* not reported yet, unless `ns` is 0 */
	struct buffer on;           /* of the window */
};

struct blocking {
	struct event_sink sink;
	const struct log_facts *facts;
	bool passes_calls;
	bool splits_calls; /* another task's line interrupts an open call, which is not so under -ff */
	struct idmap tasks;
	struct blocking_task *latest; /* the task of the last line, or NULL */
	struct map fifos;
	struct buffer on, other_on;
};

struct blocking *blocking_create(struct event_sink sink, const struct log_facts *facts, bool passes_calls)
{
	struct blocking *blocking = xmalloc(sizeof(*blocking));
	*blocking = (struct blocking){sink, facts, passes_calls};
	return blocking;
}

static void leave_process(struct blocking_task *task)
{
	struct blocking_process *process = task->process;
	size_t kept = 0;
	VECTOR_EACH(other, &process->tasks)
		if (*other != task)
			process->tasks.items[kept++] = *other;
	process->tasks.count = kept;
	if (kept)
		return;
	VECTOR_FREE(&process->tasks);
	open_files_deinit(&process->descriptors);
	buffer_deinit(&process->on);
	free(process);
}

static void destroy_task(void *value)
{
	struct blocking_task *task = value;
	leave_process(task);
	buffer_deinit(&task->call);
	free(task);
}

void blocking_destroy(struct blocking *blocking)
{
	if (!blocking)
		return;
	idmap_deinit(&blocking->tasks, destroy_task);
	map_deinit(&blocking->fifos);
	buffer_deinit(&blocking->on);
	buffer_deinit(&blocking->other_on);
	free(blocking);
}

static struct blocking_task *obtain(struct blocking *blocking, int32_t tid, int64_t time_ns)
{
	struct blocking_task *task = idmap_get(&blocking->tasks, tid);
	if (task)
		return task;
	idmap_put(&blocking->tasks, tid, task = xmalloc(sizeof(*task)));
	*task = (struct blocking_task){tid, xcalloc(1, sizeof(*task->process)), .is_exact = true};
	task->process->last_ns = time_ns;
	VECTOR_PUSH(&task->process->tasks, task);
	return task;
}

static void report_window(struct blocking *blocking, struct blocking_process *process)
{
	if (!process->window.ns)
		return;
	struct event event = {EVENT_BLOCKED_IN_CALL, process->tasks.items[0]->tid, .blocked = process->window};
	event.blocked.on = buffer_slice(&process->on);
	event.blocked.on.length = redact_in_place(process->on.data, process->on.length, REDACT_NAME);
	blocking->sink.accept(blocking->sink.context, &event);
	process->window.ns = 0;
}

static struct slice name_of(const struct blocking_task *task)
{
	return slice_take(buffer_slice(&task->call), task->name_length);
}

static struct slice arguments_of(const struct blocking_task *task)
{
	return slice_drop(buffer_slice(&task->call), task->name_length + 1);
}

/* What a task was waiting for after its last line, and until when. */
static struct blocked_time wait_of(const struct blocking *blocking, const struct blocking_task *task,
                                   int64_t now_ns, struct buffer *on)
{
	struct blocked_time wait = {CAUSE_UNKNOWN, .until_ns = MIN(task->return_ns, now_ns)};
	on->length = 0;
	if (!task->call.length)
		return wait;
	struct call_cause call =
	    call_cause_of(&task->process->descriptors, &blocking->fifos, name_of(task), arguments_of(task), on);
	wait.cause = call.cause;
	if (!task->is_exact)
		wait.until_ns = MIN(wait.until_ns, duration_add(task->start_ns, call.timeout_ns));
	/* Had the read of a pipe blocked, the writer's line would have split it. */
	bool was_ready = task->follows_poll ||
	                 (call.cause == CAUSE_PIPE && call.gap == GAP_IS_UNCLEAR && blocking->splits_calls);
	if (call.cause == CAUSE_CPU || (!task->is_exact && (was_ready || call.gap == GAP_IS_COMPUTING)) ||
	    (call.gap == GAP_IS_COMPUTING && wait.until_ns - task->start_ns < MIN_FILE_WAIT_NS))
		wait.until_ns = 0;
	else if (!task->is_exact && call.gap == GAP_IS_UNCLEAR)
		wait.cause = CAUSE_UNKNOWN;
	return wait;
}

/* The first thread's cause counts. If it only waits for the others, theirs does, but not a helper's timer. */
static struct blocked_time wait_of_process(struct blocking *blocking, const struct blocking_process *process,
                                           int64_t now_ns)
{
	if (process->tasks.count > MAX_THREADS) {
		blocking->on.length = 0;
		return (struct blocked_time){CAUSE_UNKNOWN, .until_ns = now_ns};
	}
	struct blocked_time wait = wait_of(blocking, process->tasks.items[0], now_ns, &blocking->on);
	for (size_t i = 1; i < process->tasks.count && wait.until_ns > process->last_ns; i++) {
		struct blocked_time other = wait_of(blocking, process->tasks.items[i], now_ns, &blocking->other_on);
		wait.until_ns = MIN(wait.until_ns, other.until_ns);
		bool is_idle = wait.cause == CAUSE_UNKNOWN || (wait.cause == CAUSE_PIPE && !blocking->on.length);
		if (is_idle && other.cause < wait.cause && other.cause != CAUSE_TIMER) {
			wait.cause = other.cause;
			blocking->on.length = 0;
			buffer_add(&blocking->on, buffer_slice(&blocking->other_on));
		}
	}
	if (wait.cause == CAUSE_UNKNOWN || wait.cause == CAUSE_INPUT)
		blocking->on.length = 0;
	return wait;
}

/* Accounts for the gap since the process's last line. */
static void advance(struct blocking *blocking, struct blocking_process *process, int64_t now_ns)
{
	/* A time is negative after the clock was set back. */
	int64_t from_ns = MAX(process->last_ns, 0),
	        min_gap_ns = MAX(MIN_GAP_NS, MIN_GAP_STOPS * MAX(blocking->facts->traced_call_ns, 0));
	if (now_ns - from_ns >= min_gap_ns) {
		struct blocked_time wait = wait_of_process(blocking, process, now_ns), *window = &process->window;
		if (wait.until_ns - from_ns >= min_gap_ns) {
			if (window->cause != wait.cause || from_ns - window->until_ns > MAX_PAUSE_NS ||
			    !slice_equals(buffer_slice(&process->on), buffer_slice(&blocking->on)))
				report_window(blocking, process);
			if (!window->ns) {
				*window = (struct blocked_time){wait.cause, .from_ns = from_ns};
				process->on.length = 0;
				buffer_add(&process->on, buffer_slice(&blocking->on));
			}
			window->until_ns = wait.until_ns;
			window->ns += wait.until_ns - from_ns;
			window->count++;
		}
	}
	process->last_ns = MAX(from_ns, now_ns);
}

static struct blocking_task *begin_line(struct blocking *blocking, const struct event *event)
{
	struct blocking_task *task = obtain(blocking, event->tid, event->time_ns), *latest = blocking->latest;
	/* strace had finished the line before, so that call had returned. */
	if (latest && latest != task && !latest->is_exact && blocking->splits_calls) {
		latest->return_ns = latest->start_ns;
		latest->is_exact = true;
	}
	blocking->latest = task;
	advance(blocking, task->process, event->time_ns);
	return task;
}

/* A line can say more about the call before it, and so about the gap that it ends. */
static void look_back(struct blocking *blocking, struct blocking_task *task, const struct event_call *call)
{
	if (call->part == CALL_RESUMED && task->return_ns == INT64_MAX) {
		buffer_add(&task->call, call_text_after(call->text, " resumed>"));
	} else if (slice_starts_with(name_of(task), "open") && slice_find(call->text, "st_mode=S_IFIFO")) {
		call_text_string(arguments_of(task), &blocking->on);
		map_obtain(&blocking->fifos, buffer_slice(&blocking->on), 1);
	}
}

static void accept_call(struct blocking *blocking, const struct event *event)
{
	const struct event_call *call = &event->call;
	look_back(blocking, obtain(blocking, event->tid, event->time_ns), call);
	struct blocking_task *task = begin_line(blocking, event);
	struct slice text = call->text;
	if (call->part == CALL_START && slice_ends_with(text, " <unfinished ...>"))
		text.length -= strlen(" <unfinished ...>");
	if (call->part != CALL_RESUMED && (!slice_is(call->name, "restart_syscall") || !task->call.length)) {
		task->follows_poll = (slice_ends_with(name_of(task), "poll") || slice_find(name_of(task), "select")) &&
		                     slice_starts_with(call->name, "re") && call_text_result(arguments_of(task)) > 0;
		task->call.length = 0;
		buffer_add(&task->call, text);
		task->name_length = call->name.length;
	}
	blocking->splits_calls |= call->part == CALL_START;
	task->start_ns = event->time_ns;
	task->is_exact = call->part != CALL_WHOLE || call->elapsed_ns != UNKNOWN;
	task->return_ns = call->part == CALL_RESUMED ? event->time_ns
	                  : call->part == CALL_WHOLE && task->is_exact
	                      ? duration_add(event->time_ns, call->elapsed_ns)
	                      : INT64_MAX;
	if (call->part != CALL_START)
		open_files_note_call(&task->process->descriptors, &blocking->fifos, name_of(task), arguments_of(task));
}

static void accept_fork(struct blocking *blocking, const struct event *event)
{
	int32_t tid = event->fork.traced_child ? event->fork.traced_child : event->fork.child;
	if (tid <= 0 || tid == event->tid)
		return;
	struct blocking_process *parent = obtain(blocking, event->tid, event->time_ns)->process;
	struct blocking_task *child = obtain(blocking, tid, parent->last_ns);
	if (child->process == parent)
		return;
	if (event->fork.thread) {
		leave_process(child);
		child->process = parent;
		VECTOR_PUSH(&parent->tasks, child);
	} else {
		open_files_inherit(&child->process->descriptors, &parent->descriptors);
	}
}

static void forget_task(struct blocking *blocking, int32_t tid)
{
	struct blocking_task *task = idmap_remove(&blocking->tasks, tid);
	if (!task)
		return;
	report_window(blocking, task->process);
	blocking->latest = blocking->latest == task ? NULL : blocking->latest;
	destroy_task(task);
}

static void accept_other(struct blocking *blocking, const struct event *event)
{
	struct blocking_task *task =
	    idmap_get(&blocking->tasks, event->kind == EVENT_NAMED ? TID_UNNAMED : event->tid);
	if (!task)
		return;
	if (event->kind == EVENT_NAMED) {
		forget_task(blocking, event->tid);
		idmap_put(&blocking->tasks, task->tid = event->tid, idmap_remove(&blocking->tasks, TID_UNNAMED));
	} else if (event->kind == EVENT_EXEC || event->kind == EVENT_EXIT_GROUP) {
		report_window(blocking, task->process);
		open_files_note_exec(&task->process->descriptors);
		if (event->kind == EVENT_EXEC && event->exec.former_tid != TID_UNNAMED)
			forget_task(blocking, event->exec.former_tid);
	} else if (event->kind == EVENT_DEATH) {
		begin_line(blocking, event);
		forget_task(blocking, event->tid);
	} else if (event->kind == EVENT_ALIVE ||
	           (event->kind == EVENT_CHILD_DEATH && !event->child_death.by_wait)) {
		/* A signal ends the call. It may also have stopped the task, which no call would show. */
		begin_line(blocking, event);
		task->return_ns = event->kind == EVENT_ALIVE ? INT64_MAX : event->time_ns;
		task->call.length = event->kind == EVENT_ALIVE ? 0 : task->call.length;
		task->is_exact = true;
	}
}

static void accept(void *context, const struct event *event)
{
	struct blocking *blocking = context;
	if (event->kind == EVENT_CALL)
		accept_call(blocking, event);
	else if (event->kind == EVENT_FORK && blocking->tasks.count)
		accept_fork(blocking, event);
	else
		accept_other(blocking, event);
	if (event->kind != EVENT_CALL || blocking->passes_calls)
		blocking->sink.accept(blocking->sink.context, event);
}

struct event_sink blocking_sink(struct blocking *blocking)
{
	return (struct event_sink){accept, blocking};
}

void blocking_finish(struct blocking *blocking)
{
	for (size_t i = 0; i < blocking->tasks.capacity; i++) {
		const struct blocking_task *task = blocking->tasks.slots[i].value;
		if (!task)
			continue;
		advance(blocking, task->process, blocking->facts->last_ns);
		task->process->window.is_open = task->process->window.until_ns == blocking->facts->last_ns;
		report_window(blocking, task->process);
	}
}
