#include "analysis/profile.h"

#include "secret/redact.h"

/* A thread's latest call. It is counted when the next line, or the exec's end, shows how long it could last. */
struct thread {
	int32_t tid;
	uint32_t exec_id;
	struct call_total *call;
	int64_t start_ns, elapsed_ns; /* the second is UNKNOWN until the log shows it */
	int64_t first_ns;             /* of its first call */
	bool is_open;                 /* waiting for its resumed line */
	struct buffer text;
};

static int longest_first(const void *left, const void *right)
{
	const struct stretch *a = left, *b = right;
	if (a->ns != b->ns)
		return COMPARE(b->ns, a->ns);
	return a->start_ns != b->start_ns ? COMPARE(a->start_ns, b->start_ns) : COMPARE(a->tid, b->tid);
}

static void keep_longest(struct stretches *list, size_t limit)
{
	VECTOR_SORT(&list->kept, longest_first);
	while (list->kept.count > limit) {
		struct stretch *dropped = &list->kept.items[--list->kept.count];
		list->threshold_ns = dropped->ns;
		free(dropped->text);
	}
}

static void offer(struct stretches *list, size_t limit, struct stretch stretch, struct slice text)
{
	if (stretch.ns <= list->threshold_ns)
		return;
	stretch.text = slice_dup(text);
	stretch.text[redact_in_place(stretch.text, text.length, REDACT_TRACE)] = '\0';
	VECTOR_PUSH(&list->kept, stretch);
	if (list->kept.count / 2 > limit)
		keep_longest(list, limit);
}

static int64_t time_between(int64_t start, int64_t end)
{
	int64_t length;
	if (end <= start)
		return 0;
	return __builtin_sub_overflow(end, start, &length) ? INT64_MAX : length;
}

static void count_call(struct profile *profile, const struct thread *thread, int64_t ns, bool is_bound)
{
	struct call_total *total = thread->call;
	int64_t *sum = is_bound ? &profile->unsplit_ns : &profile->in_calls_ns;
	*sum = duration_add(*sum, ns);
	if (slice_starts_with(total->name, "wait") && !is_bound)
		profile->in_waits_ns = duration_add(profile->in_waits_ns, ns);
	profile->call_count++;
	total->count++;
	total->ns = duration_add(total->ns, ns);
	total->bounded_ns = duration_add(total->bounded_ns, is_bound ? ns : 0);
	total->longest_ns = MAX(total->longest_ns, ns);
	offer(&profile->calls, profile->limit,
	      (struct stretch){thread->start_ns, ns, total->name, NULL, thread->tid, thread->exec_id, is_bound,
	                       thread->is_open},
	      buffer_slice(&thread->text));
}

/* Counts the thread's call, and the gap from it to `next_ns`. */
static void settle(struct profile *profile, const struct thread *thread, int64_t next_ns)
{
	int64_t room = time_between(thread->start_ns, next_ns);
	bool is_bound = thread->elapsed_ns == UNKNOWN && !thread->is_open;
	int64_t ns = thread->elapsed_ns == UNKNOWN ? room : thread->elapsed_ns;
	count_call(profile, thread, ns, is_bound);

	int64_t spent = is_bound ? 0 : MIN(ns, room);
	if (!is_bound)
		profile->in_gaps_ns = duration_add(profile->in_gaps_ns, room - spent);
	offer(&profile->gaps, profile->limit,
	      (struct stretch){thread->start_ns + spent, room - spent, thread->call->name, NULL, thread->tid,
	                       thread->exec_id, is_bound},
	      buffer_slice(&thread->text));
}

static bool is_exec(struct slice name)
{
	return slice_starts_with(name, "execve");
}

/* An exec's text stops before its arguments: with strace -v, the environment follows them. */
static void add_text(struct thread *thread, const struct event_call *call)
{
	struct slice text = call->text;
	if (is_exec(call->name)) {
		const char *list = memchr(text.data, '[', text.length);
		if (call->part != CALL_RESUMED)
			buffer_addf(&thread->text, "%.*s...)", SLICE_ARGS(list ? slice_between(text.data, list) : text));
		return;
	}
	static const char unfinished[] = " <unfinished ...>", resumed[] = " resumed>";
	const char *mark = call->part == CALL_RESUMED ? slice_find(text, resumed) : NULL;
	if (mark && thread->text.length)
		text = slice_between(mark + strlen(resumed), slice_end(text));
	if (call->part == CALL_START && slice_ends_with(text, unfinished))
		text.length -= strlen(unfinished);
	buffer_add(&thread->text, text);
}

static void begin_call(struct profile *profile, struct thread *thread, const struct event *event)
{
	const struct event_call *call = &event->call;
	thread->call = map_obtain(&profile->totals_by_name, call->name, sizeof(*thread->call));
	thread->call->name = map_key(thread->call);
	thread->start_ns = event->time_ns;
	/* The log shows no part of a call that began before the exec or the trace. */
	thread->elapsed_ns = call->part == CALL_RESUMED ? 0 : call->elapsed_ns;
	thread->is_open = call->part == CALL_START;
	thread->text.length = 0;
	add_text(thread, call);
}

static void destroy_thread(void *thread)
{
	buffer_deinit(&((struct thread *)thread)->text);
	free(thread);
}

/* The exec's own execve belongs to the exec before it, so all that shows here is when its first call came. */
static void add_start(struct profile *profile, const struct exec *exec, int32_t tid, int64_t first_call_ns)
{
	int64_t ns = time_between(exec->start_ns, first_call_ns);
	profile->unsplit_ns = duration_add(profile->unsplit_ns, ns);
	offer(&profile->gaps, profile->limit,
	      (struct stretch){exec->start_ns, ns, SLICE("execve"), NULL, tid, exec->id, true},
	      SLICE("its own execve"));
}

static void end_thread(struct profile *profile, int32_t tid, int64_t time_ns)
{
	struct thread *thread = idmap_remove(&profile->threads, tid);
	if (!thread)
		return;
	settle(profile, thread, time_ns);
	destroy_thread(thread);
}

/* On standard error the first task's lines have no pid until there is a second task. */
static void name_thread(struct profile *profile, int32_t tid)
{
	struct thread *thread = idmap_remove(&profile->threads, TID_UNNAMED);
	const struct thread *named = idmap_get(&profile->threads, tid);
	if (thread && named) {
		profile->thread_count--;
		thread->is_open = false;
		settle(profile, thread, named->first_ns);
		destroy_thread(thread);
	} else if (thread) {
		thread->tid = tid;
		idmap_put(&profile->threads, tid, thread);
	}
}

static void resume_call(struct thread *thread, const struct event *event)
{
	const struct event_call *call = &event->call;
	thread->elapsed_ns =
	    call->elapsed_ns == UNKNOWN ? time_between(thread->start_ns, event->time_ns) : call->elapsed_ns;
	thread->is_open = false;
	add_text(thread, call);
}

static void add_call(struct profile *profile, const struct exec *exec, const struct event *event)
{
	const struct event_call *call = &event->call;
	struct thread *thread = idmap_get(&profile->threads, event->tid);
	/* On standard error, a call that a message interrupted lacks the "unfinished" mark. */
	bool may_be_open = thread && (thread->is_open || thread->elapsed_ns == UNKNOWN);
	if (may_be_open && call->part == CALL_RESUMED && slice_equals(call->name, thread->call->name)) {
		resume_call(thread, event);
		/* The thread died in the call, and under -qq no other line says so. */
		if (profile->is_of_whole_run && slice_ends_with(call->text, "= ?"))
			end_thread(profile, event->tid, event->time_ns);
		return;
	}

	if (thread) {
		settle(profile, thread, event->time_ns);
	} else if (call->part == CALL_RESUMED) {
		return;
	} else {
		if (profile->thread_count++ == 0 && !profile->is_of_whole_run)
			add_start(profile, exec, event->tid, event->time_ns);
		thread = xcalloc(1, sizeof(*thread));
		thread->tid = event->tid;
		thread->first_ns = event->time_ns;
		idmap_put(&profile->threads, event->tid, thread);
	}
	thread->exec_id = exec ? exec->id : 0;
	profile->threads_started +=
	    slice_starts_with(call->name, "clone") && slice_find(call->text, "CLONE_THREAD");
	if (slice_is(call->name, "exit") || slice_is(call->name, "exit_group"))
		destroy_thread(idmap_remove(&profile->threads, event->tid));
	else
		begin_call(profile, thread, event);
}

void profile_add(struct profile *profile, const struct exec *exec, const struct event *event)
{
	if (event->kind == EVENT_CALL)
		add_call(profile, exec, event);
	else if (event->kind == EVENT_NAMED)
		name_thread(profile, event->tid);
	else if (profile->is_of_whole_run)
		end_thread(profile, event->tid, event->time_ns);
}

static int costliest_first(const void *left, const void *right)
{
	const struct call_total *a = left, *b = right;
	return a->ns != b->ns ? COMPARE(b->ns, a->ns) : slice_compare(a->name, b->name);
}

void profile_finish(struct profile *profile, const struct exec *exec, int64_t end_ns)
{
	if (exec && !profile->thread_count)
		add_start(profile, exec, exec_pid(exec), end_ns);
	for (size_t i = 0; i < profile->threads.capacity; i++) {
		const struct thread *thread = profile->threads.slots[i].value;
		bool is_next_exec = thread && exec && exec->fate.kind == END_EXEC && is_exec(thread->call->name);
		if (thread && !is_next_exec)
			settle(profile, thread, end_ns);
	}
	keep_longest(&profile->calls, profile->limit);
	keep_longest(&profile->gaps, profile->limit);
	for (const struct call_total *total = map_first(&profile->totals_by_name); total; total = map_next(total))
		if (total->count)
			VECTOR_PUSH(&profile->totals, *total);
	VECTOR_SORT(&profile->totals, costliest_first);
	profile->totals.count = MIN(profile->totals.count, profile->limit);
}

void profile_deinit(struct profile *profile)
{
	keep_longest(&profile->calls, 0);
	keep_longest(&profile->gaps, 0);
	VECTOR_FREE(&profile->calls.kept);
	VECTOR_FREE(&profile->gaps.kept);
	VECTOR_FREE(&profile->totals);
	VECTOR_FREE(&profile->causes);
	map_deinit(&profile->cause_names);
	map_deinit(&profile->totals_by_name);
	idmap_deinit(&profile->threads, destroy_thread);
}
