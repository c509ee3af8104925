#include "calls.h"

#include "bodies/folder_calls.h"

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
	stop_costs_deinit(&calls->costs);
	idmap_deinit(&calls->open_chdirs, free);
}

static void emit(struct pending_calls *calls, struct event *event)
{
	if (calls->costs.tasks.count)
		event->tracer_ns = stop_costs_take(&calls->costs, event->tid,
		                                   event->kind == EVENT_DEATH || event->kind == EVENT_EXIT_GROUP);
	calls->sink.accept(calls->sink.context, event);
}

static void emit_plain(struct pending_calls *calls, enum event_kind kind, const struct parsed_line *parsed)
{
	emit(calls, &(struct event){kind, parsed->tid, parsed->stamp});
}

/* `start` shows when and how the fork began, and `result`, unless it is NULL, what it returned. */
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
	return call && line_is_exec(&call->first_half);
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

/* The task made another call, so its exec has returned. strace prints that, but a filter such as grep may drop
 * it. */
static void note_task_continued(struct pending_calls *calls, int32_t tid)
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
	if (call && line_is_fork(&call->first_half))
		emit_fork(calls, &call->first_half, NULL);
}

static struct open_call *open_call(struct pending_calls *calls, int32_t tid, const struct parsed_line *parsed,
                                   struct slice text)
{
	abandon(calls, tid);
	struct open_call *call =
	    calls->spare.count ? calls->spare.items[--calls->spare.count] : xcalloc(1, sizeof(*call));
	call->first_half = *parsed;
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
static void accept_superseded(struct pending_calls *calls, const struct parsed_line *parsed)
{
	const struct open_call *own = idmap_get(&calls->open, parsed->tid);
	if (own && own->is_reported && !idmap_get(&calls->open, parsed->other_tid))
		return;
	abandon(calls, parsed->tid);
	const struct open_call *call = idmap_get(&calls->open, parsed->other_tid);
	if (call && !line_is_fork(&call->first_half) && !call->is_reported) {
		emit_exec(calls, parsed->tid, &call->first_half, buffer_slice(&call->text));
	} else {
		struct parsed_line lost = *parsed;
		lost.tid = parsed->other_tid;
		emit_exec(calls, parsed->tid, &lost, SLICE(""));
	}
	abandon(calls, parsed->other_tid);
	expect_stale_result(calls, parsed->tid);
}

/* -qqq hides the line that links a thread's exec to the leader. If only one exec is open, that is it. */
static const struct open_call *take_only_open_exec(struct pending_calls *calls)
{
	return calls->pending_exec_count == 1 ? take(calls, calls->pending_exec_tids) : NULL;
}

/* The first half that `parsed` completes, if it is a resumed half and the log has it. */
static const struct open_call *take_first_half(struct pending_calls *calls, const struct parsed_line *parsed)
{
	const struct open_call *call = idmap_get(&calls->open, parsed->tid);
	if (call && parsed->resumed && line_is_fork(&call->first_half) == line_is_fork(parsed))
		return take(calls, parsed->tid);
	if (call)
		abandon(calls, parsed->tid);
	return NULL;
}

static enum stack_role accept_exec(struct pending_calls *calls, const struct parsed_line *parsed,
                                   struct slice text)
{
	if (parsed->outcome == OUTCOME_UNFINISHED) {
		if (!parsed->resumed)
			open_call(calls, parsed->tid, parsed, text);
		return STACK_UNWANTED;
	}
	const struct open_call *call = take_first_half(calls, parsed);
	if (call && call->is_reported)
		return STACK_OF_EVENT;
	if (parsed->outcome == OUTCOME_ERROR)
		emit_plain(calls, EVENT_FAILED_EXEC, call ? &call->first_half : parsed);
	/* -b execve lets go of a task only once its exec has succeeded. */
	if (parsed->outcome != OUTCOME_SUCCESS && parsed->outcome != OUTCOME_DETACHED &&
	    parsed->outcome != OUTCOME_PID_CHANGED)
		return STACK_UNWANTED;

	if (!call && parsed->resumed)
		call = take_only_open_exec(calls);
	bool changes_pid = parsed->outcome == OUTCOME_PID_CHANGED;
	int32_t tid = changes_pid ? parsed->other_tid : parsed->tid;
	struct parsed_line start = call ? call->first_half : *parsed;
	start.outcome = parsed->outcome;
	emit_exec(calls, tid, &start, call ? buffer_slice(&call->text) : text);
	if (changes_pid)
		expect_stale_result(calls, tid);
	return STACK_OF_EVENT;
}

static enum stack_role accept_fork(struct pending_calls *calls, const struct parsed_line *parsed)
{
	if (parsed->outcome == OUTCOME_UNFINISHED) {
		if (!parsed->resumed) {
			open_call(calls, parsed->tid, parsed, SLICE(""));
			emit_plain(calls, EVENT_FORK_BEGIN, parsed);
		}
		return STACK_UNWANTED;
	}
	const struct open_call *call = take_first_half(calls, parsed);
	emit_fork(calls, call ? &call->first_half : parsed, parsed);
	return STACK_OF_FORK;
}

static enum stack_role accept_child_report(struct pending_calls *calls, const struct parsed_line *parsed)
{
	if (parsed->child_death.child == TID_UNNAMED) {
		bool is_open = parsed->outcome == OUTCOME_UNFINISHED || parsed->outcome == OUTCOME_NO_EFFECT ||
		               parsed->outcome == OUTCOME_DETACHED;
		int32_t child = is_open || parsed->outcome == OUTCOME_SUCCESS ? parsed->other_tid : TID_UNNAMED;
		emit(calls, &(struct event){EVENT_WAIT, parsed->tid, parsed->stamp, .wait = {child, is_open}});
		return STACK_UNWANTED;
	}
	/* strace ends every call of a task that dies. So it let go of this one, which -b execve does on success. */
	int32_t child = parsed->child_death.child;
	const struct open_call *call = idmap_get(&calls->open, child);
	if (call && line_is_exec(&call->first_half) && child != parsed->tid &&
	    parsed->child_death.fate.kind == END_EXIT) {
		struct parsed_line start = take(calls, child)->first_half;
		start.outcome = OUTCOME_DETACHED;
		emit_exec(calls, child, &start, buffer_slice(&call->text));
	}
	emit(calls,
	     &(struct event){EVENT_CHILD_DEATH, parsed->tid, parsed->stamp, .child_death = parsed->child_death});
	return parsed->child_death.by_wait ? STACK_OF_EVENT : STACK_UNWANTED;
}

static enum stack_role accept_call(struct pending_calls *calls, const struct parsed_line *parsed,
                                   struct slice text)
{
	if (!parsed->resumed && (line_is_exec(parsed) || line_is_fork(parsed)))
		note_task_continued(calls, parsed->tid);
	switch ((enum call_kind)parsed->call) {
	case CALL_EXECVE:
	case CALL_EXECVEAT:
		return accept_exec(calls, parsed, text);
	case CALL_FORK:
	case CALL_CLONE:
		return accept_fork(calls, parsed);
	case CALL_WAIT4:
	case CALL_WAITID:
		return accept_child_report(calls, parsed);
	case CALL_EXIT_GROUP:
		if (!parsed->resumed)
			emit(calls, &(struct event){EVENT_EXIT_GROUP, parsed->tid, parsed->stamp, .fate = parsed->fate});
		return STACK_UNWANTED;
	case CALL_EXIT:
		if (!parsed->resumed)
			emit_plain(calls, EVENT_ALIVE, parsed);
		return STACK_UNWANTED;
	case CALL_SIGPROCMASK:
		return STACK_OF_SIGPROCMASK;
	case CALL_CHDIR:
	case CALL_FCHDIR:
		folder_calls_accept_change(&calls->open_chdirs, calls->sink, parsed, text);
		break;
	case CALL_OTHER:
		break;
	}
	return STACK_UNWANTED;
}

enum stack_role calls_accept(struct pending_calls *calls, const struct parsed_line *parsed, struct slice text)
{
	switch (parsed->kind) {
	case LINE_CALL:
		return accept_call(calls, parsed, text);
	case LINE_CHILD_DEATH:
		return accept_child_report(calls, parsed);
	case LINE_SIGNAL:
		emit_plain(calls, EVENT_ALIVE, parsed);
		break;
	case LINE_STOP_REQUEST:
		emit_plain(calls, EVENT_ALIVE, parsed);
		emit(calls, &(struct event){EVENT_WAIT_EVIDENCE, parsed->tid, parsed->stamp,
		                            .wait_evidence = {parsed->other_tid, WAIT_SIGNALLED}});
		break;
	case LINE_DEATH:
		if (parsed->fate.kind == END_EXIT)
			note_task_continued(calls, parsed->tid);
		abandon(calls, parsed->tid);
		emit(calls, &(struct event){EVENT_DEATH, parsed->tid, parsed->stamp, .fate = parsed->fate});
		break;
	case LINE_SUPERSEDED:
		accept_superseded(calls, parsed);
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
		if (call && line_is_fork(&call->first_half))
			emit_fork(calls, &call->first_half, NULL);
	}
	stop_costs_finish(&calls->costs, calls->sink);
}
