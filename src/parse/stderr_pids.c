#include "stderr_pids.h"

struct stderr_task {
	struct stderr_task *previous, *next;
	int32_t tid;
	int32_t leader;    /* of its thread group, if it is known to be a thread; else its own id */
	uint8_t open_call; /* enum call_kind; CALL_OTHER for none that matters */
	bool opens_thread; /* the open call is a clone of one */
	bool has_lines;
	bool is_exiting; /* with -qq no later line says that it is gone */
};

void stderr_pids_init(struct stderr_pids *pids)
{
	*pids = (struct stderr_pids){.lowest_tid = INT32_MAX};
}

void stderr_pids_deinit(struct stderr_pids *pids)
{
	idmap_deinit(&pids->by_tid, free);
}

static void list_append(struct stderr_task_list *list, struct stderr_task *task)
{
	task->previous = list->last;
	task->next = NULL;
	*(list->last ? &list->last->next : &list->first) = task;
	list->last = task;
}

static void list_remove(struct stderr_task_list *list, const struct stderr_task *task)
{
	*(task->previous ? &task->previous->next : &list->first) = task->next;
	*(task->next ? &task->next->previous : &list->last) = task->previous;
}

static struct stderr_task *obtain(struct stderr_pids *pids, int32_t tid)
{
	struct stderr_task *task = idmap_get(&pids->by_tid, tid);
	if (task)
		return task;
	task = xcalloc(1, sizeof(*task));
	task->tid = task->leader = tid;
	list_append(&pids->without_lines, task);
	idmap_put(&pids->by_tid, tid, task);
	return task;
}

static void forget(struct stderr_pids *pids, int32_t tid)
{
	struct stderr_task *task = idmap_remove(&pids->by_tid, tid);
	if (!task)
		return;
	struct stderr_task_list *list = task->has_lines ? &pids->with_lines : &pids->without_lines;
	list_remove(list, task);
	free(task);
}

static bool is_exiting(const struct stderr_pids *pids, const struct stderr_task *task)
{
	const struct stderr_task *leader = idmap_get(&pids->by_tid, task->leader);
	return task->is_exiting || (leader && leader->is_exiting && leader->open_call != CALL_EXIT);
}

/*
 * strace traces the oldest task for as long as it lives, so a line with no pid belongs to that task.
 * A task that has had no line may not be traced at all.
 */
static struct stderr_task *only_task(const struct stderr_pids *pids, bool may_be_exiting, int32_t known_dead)
{
	const struct stderr_task_list *lists[] = {&pids->with_lines, &pids->without_lines};
	for (size_t i = 0; i < COUNT_OF(lists); i++)
		for (struct stderr_task *task = lists[i]->first; task; task = task->next)
			if (!(known_dead && task->tid == known_dead) && (may_be_exiting || !is_exiting(pids, task)))
				return task;
	return NULL;
}

int32_t stderr_pids_peek(const struct stderr_pids *pids)
{
	const struct stderr_task *task = only_task(pids, false, TID_UNNAMED);
	return task ? task->tid : TID_UNNAMED;
}

int32_t stderr_pids_strip_digits(const struct stderr_pids *pids, int32_t number)
{
	for (int32_t modulus = 10000000; modulus > 1; modulus /= 10)
		if (number % modulus && idmap_get(&pids->by_tid, number % modulus))
			return number % modulus;
	return number;
}

static struct stderr_task *identify_bare(struct stderr_pids *pids, const struct parsed_line *parsed)
{
	bool ends_an_exit = parsed->kind == LINE_DEATH || parsed->kind == LINE_SUPERSEDED ||
	                    (parsed->resumed && (parsed->call == CALL_EXIT_GROUP || parsed->call == CALL_EXIT));
	struct stderr_task *only = only_task(pids, ends_an_exit, line_reported_dead(parsed));
	if (!only) {
		forget(pids, TID_UNNAMED);
		only = obtain(pids, TID_UNNAMED);
	}

	/* Every other task has ended, although no line reported it. */
	struct stderr_task *other = pids->with_lines.first;
	while (other) {
		struct stderr_task *next = other->next;
		if (other != only)
			forget(pids, other->tid);
		other = next;
	}
	return only;
}

/* Whether a line with a pid that nothing introduced comes from the task whose lines have had no pid. */
static bool is_first_task(struct stderr_pids *pids, const struct stderr_task *first,
                          const struct parsed_line *parsed, struct lines_ahead ahead)
{
	if (first->open_call != CALL_OTHER)
		return parsed->resumed && parsed->call == first->open_call;
	if (pids->saw_attach_message)
		return true;

	pids->guessed |= !pids->saw_fork;
	bool is_lowest = parsed->tid < pids->lowest_tid;
	for (const struct parsed_line *later = ahead.start; later < ahead.end; later++) {
		if (line_reported_dead(later) == parsed->tid || line_forked_task(later) == parsed->tid)
			return false;
		is_lowest &= later->tid == TID_UNNAMED || later->tid >= parsed->tid;
	}
	/* With nothing to compare its pid with, a task that starts by an exec is most likely a new one. */
	return pids->saw_fork || (is_lowest && !(line_is_exec(parsed) && pids->lowest_tid == INT32_MAX));
}

static void name_first_task(struct stderr_pids *pids, int32_t tid)
{
	for (size_t i = 0; i < pids->by_tid.capacity; i++) {
		struct stderr_task *member = pids->by_tid.slots[i].value;
		if (member && member->leader == TID_UNNAMED)
			member->leader = tid;
	}
	struct stderr_task *task = idmap_remove(&pids->by_tid, TID_UNNAMED);
	task->tid = tid;
	idmap_put(&pids->by_tid, tid, task);
}

int32_t stderr_pids_identify(struct stderr_pids *pids, const struct parsed_line *parsed,
                             struct lines_ahead ahead, int32_t *first_task_tid)
{
	struct stderr_task *task;
	if (parsed->tid == TID_UNNAMED) {
		task = identify_bare(pids, parsed);
	} else {
		const struct stderr_task *first = idmap_get(&pids->by_tid, TID_UNNAMED);
		/* A thread's exec names its leader, which may never have had a line with its pid. */
		bool names_leader = parsed->kind == LINE_CALL && parsed->outcome == OUTCOME_PID_CHANGED;
		int32_t named = names_leader ? parsed->other_tid : parsed->tid;
		if (first && !idmap_get(&pids->by_tid, named) &&
		    (names_leader || is_first_task(pids, first, parsed, ahead)))
			name_first_task(pids, *first_task_tid = named);
		task = obtain(pids, parsed->tid);
		pids->lowest_tid = MIN(pids->lowest_tid, parsed->tid);
	}
	if (!task->has_lines) {
		list_remove(&pids->without_lines, task);
		list_append(&pids->with_lines, task);
		task->has_lines = true;
	}
	return task->tid;
}

/* The thread goes on under the id of its leader, even one that had called exit. */
static void replace_leader(struct stderr_pids *pids, int32_t leader_tid, int32_t thread_tid)
{
	struct stderr_task *leader = idmap_get(&pids->by_tid, leader_tid);
	if (leader) {
		leader->is_exiting = false;
		leader->open_call = CALL_EXECVE;
	}
	forget(pids, thread_tid);
}

static void note_call(struct stderr_pids *pids, const struct parsed_line *parsed)
{
	struct stderr_task *task = obtain(pids, parsed->tid);
	if (!parsed->resumed)
		task->opens_thread = line_is_fork(parsed) && parsed->fork.thread;
	/* A leader that calls exit leaves its threads running, which is_exiting() detects from the open call. */
	task->open_call =
	    parsed->outcome == OUTCOME_UNFINISHED || parsed->call == CALL_EXIT ? parsed->call : CALL_OTHER;
	pids->saw_fork |= line_is_fork(parsed);

	if (line_forked_task(parsed) > 0) {
		struct stderr_task *child = obtain(pids, line_forked_task(parsed));
		if (task->opens_thread)
			child->leader = task->leader;
	} else if (parsed->call == CALL_EXIT || parsed->call == CALL_EXIT_GROUP) {
		struct stderr_task *leader = parsed->call == CALL_EXIT ? NULL : idmap_get(&pids->by_tid, task->leader);
		(leader ? leader : task)->is_exiting = true;
	} else if (parsed->outcome == OUTCOME_PID_CHANGED && parsed->other_tid != parsed->tid) {
		replace_leader(pids, parsed->other_tid, parsed->tid);
	}
}

void stderr_pids_note(struct stderr_pids *pids, const struct parsed_line *parsed)
{
	if (parsed->kind == LINE_CALL)
		note_call(pids, parsed);
	if (parsed->kind == LINE_ATTACHED) {
		pids->saw_attach_message = true;
		obtain(pids, parsed->other_tid);
	} else if (parsed->kind == LINE_DEATH) {
		forget(pids, parsed->tid);
	} else if (parsed->kind == LINE_SUPERSEDED) {
		replace_leader(pids, parsed->tid, parsed->other_tid);
	} else if (parsed->kind == LINE_DETACHED) {
		forget(pids, parsed->other_tid);
	} else if (line_reported_dead(parsed) != TID_UNNAMED && line_reported_dead(parsed) != parsed->tid) {
		forget(pids, line_reported_dead(parsed));
	}
}
