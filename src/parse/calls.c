#include "calls.h"

struct open_call {
	struct parsed_line first_half;
	struct buffer text;
	bool is_reported; /* a thread's exec: its event is out, and the leader's resumed line is yet to come */
};

static void destroy_open_call(void *value)
{
	struct open_call *call = value;
	buffer_deinit(&call->text);
	free(call);
}

void calls_deinit(struct pending_calls *calls)
{
	idmap_deinit(&calls->open, destroy_open_call);
	VECTOR_EACH(call, &calls->spare)
		destroy_open_call(*call);
	VECTOR_FREE(&calls->spare);
}

static void emit(struct pending_calls *calls, const struct event *event)
{
	calls->sink.accept(calls->sink.context, event);
}

static void emit_plain(struct pending_calls *calls, enum event_kind kind, const struct parsed_line *record)
{
	emit(calls, &(struct event){kind, record->tid, record->stamp});
}

/* `start` tells when and how the fork began, and `result`, unless it is NULL, what it returned. */
static void emit_fork(struct pending_calls *calls, const struct parsed_line *start,
                      const struct parsed_line *result)
{
	struct event event = {EVENT_FORK, start->tid, start->stamp, .fork = start->fork};
	event.fork.announced = start != result;
	event.fork.child = result ? result->fork.child : TID_UNNAMED;
	event.fork.traced_child = result ? result->fork.traced_child : TID_UNNAMED;
	emit(calls, &event);
}

/* With a resumed half as `start`, the log has lost the path and the arguments. */
static void emit_exec(struct pending_calls *calls, int32_t tid, const struct parsed_line *start,
                      struct slice text)
{
	struct event event = {EVENT_EXEC, tid, start->stamp, .exec = {.list_cut = true}};
	if (start->kind == LINE_CALL && !start->resumed) {
		event.exec = (struct event_exec){
		    .path = slice_take(text, start->exec.path_length),
		    .arguments = slice_drop(text, start->exec.path_length),
		    .argument_count = start->exec.count,
		    .cut_arguments = start->exec.cut,
		    .list_cut = start->exec.list_cut,
		};
		/* fexecve, when -y does not show what the descriptor is */
		struct slice arguments = event.exec.arguments;
		if (!event.exec.path.length)
			slice_split(&arguments, '\0', &event.exec.path);
	}
	event.exec.detached = start->outcome == OUTCOME_DETACHED;
	event.exec.former_tid = start->tid == tid ? TID_UNNAMED : start->tid;
	emit(calls, &event);
}

static bool is_pending_exec(const struct open_call *call)
{
	return call && record_is_exec(&call->first_half);
}

static void put_open(struct pending_calls *calls, int32_t tid, struct open_call *call)
{
	idmap_put(&calls->open, tid, call);
	if (is_pending_exec(call)) {
		calls->pending_exec_count++;
		calls->pending_exec_tids ^= tid;
	}
}

static struct open_call *remove_open(struct pending_calls *calls, int32_t tid)
{
	struct open_call *call = idmap_remove(&calls->open, tid);
	if (is_pending_exec(call)) {
		calls->pending_exec_count--;
		calls->pending_exec_tids ^= tid;
	}
	return call;
}

/* The task went on, so its exec has returned. strace prints that, but a filter such as grep may drop it. */
static void note_going_on(struct pending_calls *calls, int32_t tid)
{
	if (calls->pending_exec_count)
		calls->lost_result_count += is_pending_exec(idmap_get(&calls->open, tid));
}

static struct open_call *take(struct pending_calls *calls, int32_t tid)
{
	struct open_call *call = remove_open(calls, tid);
	if (call)
		VECTOR_PUSH(&calls->spare, call); /* it stays readable until the next call is opened */
	return call;
}

/* A fork that never returned may still have made a child. */
static void abandon(struct pending_calls *calls, int32_t tid)
{
	const struct open_call *call = take(calls, tid);
	if (call && record_is_fork(&call->first_half))
		emit_fork(calls, &call->first_half, NULL);
}

static struct open_call *open_call(struct pending_calls *calls, int32_t tid, const struct parsed_line *record,
                                   struct slice text)
{
	abandon(calls, tid);
	struct open_call *call =
	    calls->spare.count ? calls->spare.items[--calls->spare.count] : xcalloc(1, sizeof(*call));
	call->first_half = *record;
	call->is_reported = false;
	call->text.length = 0;
	buffer_add(&call->text, text);
	put_open(calls, tid, call);
	return call;
}

static void expect_stale_result(struct pending_calls *calls, int32_t leader)
{
	open_call(calls, leader, &(struct parsed_line){.call = CALL_EXECVE}, SLICE(""))->is_reported = true;
}

/* This line proves success by itself: under --seccomp-bpf the result that follows is late and false. */
static void accept_superseded(struct pending_calls *calls, const struct parsed_line *record)
{
	const struct open_call *own = idmap_get(&calls->open, record->tid);
	if (own && own->is_reported && !idmap_get(&calls->open, record->other_tid))
		return;
	abandon(calls, record->tid);
	const struct open_call *call = idmap_get(&calls->open, record->other_tid);
	if (call && !record_is_fork(&call->first_half) && !call->is_reported) {
		emit_exec(calls, record->tid, &call->first_half, buffer_slice(&call->text));
	} else {
		struct parsed_line lost = *record;
		lost.tid = record->other_tid;
		emit_exec(calls, record->tid, &lost, SLICE(""));
	}
	abandon(calls, record->other_tid);
	expect_stale_result(calls, record->tid);
}

/* -qqq hides the line that links a thread's exec to the leader. If only one exec is open, that is it. */
static const struct open_call *take_only_open_exec(struct pending_calls *calls)
{
	return calls->pending_exec_count == 1 ? take(calls, calls->pending_exec_tids) : NULL;
}

/* The first half that `record` completes, if it is a resumed half and the log has it. */
static const struct open_call *take_first_half(struct pending_calls *calls, const struct parsed_line *record)
{
	const struct open_call *call = idmap_get(&calls->open, record->tid);
	if (call && record->resumed && record_is_fork(&call->first_half) == record_is_fork(record))
		return take(calls, record->tid);
	if (call)
		abandon(calls, record->tid);
	return NULL;
}

static enum stack_role accept_exec(struct pending_calls *calls, const struct parsed_line *record,
                                   struct slice text)
{
	if (record->outcome == OUTCOME_UNFINISHED) {
		if (!record->resumed)
			open_call(calls, record->tid, record, text);
		return STACK_UNWANTED;
	}
	const struct open_call *call = take_first_half(calls, record);
	if (call && call->is_reported)
		return STACK_OF_EVENT;
	if (record->outcome == OUTCOME_ERROR)
		emit_plain(calls, EVENT_FAILED_EXEC, call ? &call->first_half : record);
	/* -b execve lets go of a task only once its exec has succeeded. */
	if (record->outcome != OUTCOME_SUCCESS && record->outcome != OUTCOME_DETACHED &&
	    record->outcome != OUTCOME_PID_CHANGED)
		return STACK_UNWANTED;

	if (!call && record->resumed)
		call = take_only_open_exec(calls);
	bool changes_pid = record->outcome == OUTCOME_PID_CHANGED;
	int32_t tid = changes_pid ? record->other_tid : record->tid;
	struct parsed_line start = call ? call->first_half : *record;
	start.outcome = record->outcome;
	emit_exec(calls, tid, &start, call ? buffer_slice(&call->text) : text);
	if (changes_pid)
		expect_stale_result(calls, tid);
	return STACK_OF_EVENT;
}

static enum stack_role accept_fork(struct pending_calls *calls, const struct parsed_line *record)
{
	if (record->outcome == OUTCOME_UNFINISHED) {
		if (!record->resumed) {
			open_call(calls, record->tid, record, SLICE(""));
			emit_plain(calls, EVENT_FORK_BEGIN, record);
		}
		return STACK_UNWANTED;
	}
	const struct open_call *call = take_first_half(calls, record);
	emit_fork(calls, call ? &call->first_half : record, record);
	return STACK_OF_FORK;
}

static enum stack_role accept_child_report(struct pending_calls *calls, const struct parsed_line *record)
{
	if (record->child_death.child == TID_UNNAMED) {
		emit_plain(calls, EVENT_ALIVE, record);
		return STACK_UNWANTED;
	}
	/* strace ends every call of a task that dies. So it let go of this one, which -b execve does on success. */
	int32_t child = record->child_death.child;
	const struct open_call *call = idmap_get(&calls->open, child);
	if (call && record_is_exec(&call->first_half) && child != record->tid &&
	    record->child_death.fate.kind == END_EXIT) {
		struct parsed_line start = take(calls, child)->first_half;
		start.outcome = OUTCOME_DETACHED;
		emit_exec(calls, child, &start, buffer_slice(&call->text));
	}
	emit(calls,
	     &(struct event){EVENT_CHILD_DEATH, record->tid, record->stamp, .child_death = record->child_death});
	return record->child_death.by_wait ? STACK_OF_EVENT : STACK_UNWANTED;
}

static enum stack_role accept_call(struct pending_calls *calls, const struct parsed_line *record,
                                   struct slice text)
{
	if (!record->resumed && (record_is_exec(record) || record_is_fork(record)))
		note_going_on(calls, record->tid);
	switch ((enum call_kind)record->call) {
	case CALL_EXECVE:
	case CALL_EXECVEAT:
		return accept_exec(calls, record, text);
	case CALL_FORK:
	case CALL_CLONE:
		return accept_fork(calls, record);
	case CALL_WAIT4:
	case CALL_WAITID:
		return accept_child_report(calls, record);
	case CALL_EXIT_GROUP:
		if (!record->resumed)
			emit(calls, &(struct event){EVENT_EXIT_GROUP, record->tid, record->stamp, .fate = record->fate});
		return STACK_UNWANTED;
	case CALL_EXIT:
		if (!record->resumed)
			emit_plain(calls, EVENT_ALIVE, record);
		return STACK_UNWANTED;
	case CALL_SIGPROCMASK:
		return STACK_OF_SIGPROCMASK;
	case CALL_OTHER:
		break;
	}
	return STACK_UNWANTED;
}

enum stack_role calls_accept(struct pending_calls *calls, const struct parsed_line *record, struct slice text)
{
	switch (record->kind) {
	case LINE_CALL:
		return accept_call(calls, record, text);
	case LINE_CHILD_DEATH:
		return accept_child_report(calls, record);
	case LINE_SIGNAL:
		emit_plain(calls, EVENT_ALIVE, record);
		break;
	case LINE_DEATH:
		if (record->fate.kind == END_EXIT)
			note_going_on(calls, record->tid);
		abandon(calls, record->tid);
		emit(calls, &(struct event){EVENT_DEATH, record->tid, record->stamp, .fate = record->fate});
		break;
	case LINE_SUPERSEDED:
		accept_superseded(calls, record);
		break;
	default:
		break;
	}
	return STACK_UNWANTED;
}

void calls_name_task(struct pending_calls *calls, int32_t tid, int64_t time_ns)
{
	abandon(calls, tid);
	struct open_call *call = remove_open(calls, TID_UNNAMED);
	if (call) {
		call->first_half.tid = tid;
		put_open(calls, tid, call);
	}
	emit(calls, &(struct event){EVENT_NAMED, tid, time_ns});
}

void calls_finish(struct pending_calls *calls)
{
	for (size_t i = 0; i < calls->open.capacity; i++) {
		const struct open_call *call = calls->open.slots[i].value;
		if (call && record_is_fork(&call->first_half))
			emit_fork(calls, &call->first_half, NULL);
	}
}
