#include "stderr_pids.h"

struct stderr_task {
	TAILQ_ENTRY(stderr_task) link;
	int32_t tid;
	int32_t leader;    /* of its thread group, if it is known to be a thread; else its own id */
	uint8_t open_call; /* enum call_kind; CALL_OTHER for none that matters */
	bool opens_thread; /* the open call is a clone of one */
	bool has_spoken;
	bool is_exiting; /* with -qq no later line says that it is gone */
};

void stderr_pids_init(struct stderr_pids *speakers)
{
	*speakers = (struct stderr_pids){.lowest_tid = INT32_MAX};
	TAILQ_INIT(&speakers->spoken);
	TAILQ_INIT(&speakers->silent);
}

void stderr_pids_deinit(struct stderr_pids *speakers)
{
	idmap_deinit(&speakers->by_tid, free);
}

static struct stderr_task *obtain(struct stderr_pids *speakers, int32_t tid)
{
	struct stderr_task *speaker = idmap_get(&speakers->by_tid, tid);
	if (speaker)
		return speaker;
	speaker = xcalloc(1, sizeof(*speaker));
	speaker->tid = speaker->leader = tid;
	TAILQ_INSERT_TAIL(&speakers->silent, speaker, link);
	idmap_put(&speakers->by_tid, tid, speaker);
	return speaker;
}

static void forget(struct stderr_pids *speakers, int32_t tid)
{
	struct stderr_task *speaker = idmap_remove(&speakers->by_tid, tid);
	if (!speaker)
		return;
	struct stderr_task_list *list = speaker->has_spoken ? &speakers->spoken : &speakers->silent;
	TAILQ_REMOVE(list, speaker, link);
	free(speaker);
}

static bool is_exiting(const struct stderr_pids *speakers, const struct stderr_task *speaker)
{
	const struct stderr_task *leader = idmap_get(&speakers->by_tid, speaker->leader);
	return speaker->is_exiting || (leader && leader->is_exiting && leader->open_call != CALL_EXIT);
}

/*
 * While the oldest task lives strace knows it, so it is the one.
 * A task that never spoke may not be traced at all.
 */
static struct stderr_task *only_task(const struct stderr_pids *speakers, bool may_be_exiting,
                                     int32_t known_dead)
{
	const struct stderr_task_list *lists[] = {&speakers->spoken, &speakers->silent};
	for (size_t i = 0; i < COUNT_OF(lists); i++)
		for (struct stderr_task *speaker = TAILQ_FIRST(lists[i]); speaker; speaker = TAILQ_NEXT(speaker, link))
			if (!(known_dead && speaker->tid == known_dead) &&
			    (may_be_exiting || !is_exiting(speakers, speaker)))
				return speaker;
	return NULL;
}

int32_t stderr_pids_peek(const struct stderr_pids *speakers)
{
	const struct stderr_task *speaker = only_task(speakers, false, TID_UNNAMED);
	return speaker ? speaker->tid : TID_UNNAMED;
}

int32_t stderr_pids_unglue(const struct stderr_pids *speakers, int32_t number)
{
	for (int32_t modulus = 10000000; modulus > 1; modulus /= 10)
		if (number % modulus && idmap_get(&speakers->by_tid, number % modulus))
			return number % modulus;
	return number;
}

static struct stderr_task *identify_bare(struct stderr_pids *speakers, const struct parsed_line *record)
{
	bool ends_an_exit = record->kind == LINE_DEATH ||
	                    (record->resumed && (record->call == CALL_EXIT_GROUP || record->call == CALL_EXIT));
	struct stderr_task *only = only_task(speakers, ends_an_exit, record_reported_dead(record));
	if (!only) {
		forget(speakers, TID_UNNAMED);
		only = obtain(speakers, TID_UNNAMED);
	}

	/* Any other that strace once knew has gone without a word. */
	struct stderr_task *other = TAILQ_FIRST(&speakers->spoken);
	while (other) {
		struct stderr_task *next = TAILQ_NEXT(other, link);
		if (other != only)
			forget(speakers, other->tid);
		other = next;
	}
	return only;
}

/* Whether a record with a pid that nothing introduced comes from the task that has been speaking bare. */
static bool is_first_task(struct stderr_pids *speakers, const struct stderr_task *first,
                          const struct parsed_line *record, struct lines_ahead ahead)
{
	if (first->open_call != CALL_OTHER)
		return record->resumed && record->call == first->open_call;
	if (speakers->saw_attach_message)
		return true;

	speakers->guessed |= !speakers->saw_fork;
	bool is_lowest = record->tid < speakers->lowest_tid;
	for (const struct parsed_line *later = ahead.start; later < ahead.end; later++) {
		if (record_reported_dead(later) == record->tid || record_forked_task(later) == record->tid)
			return false;
		is_lowest &= later->tid == TID_UNNAMED || later->tid >= record->tid;
	}
	/* With nothing to compare its pid with, a task that starts by an exec is most likely a new one. */
	return speakers->saw_fork || (is_lowest && !(record_is_exec(record) && speakers->lowest_tid == INT32_MAX));
}

static void name_first_task(struct stderr_pids *speakers, int32_t tid)
{
	for (size_t i = 0; i < speakers->by_tid.capacity; i++) {
		struct stderr_task *member = speakers->by_tid.slots[i].value;
		if (member && member->leader == TID_UNNAMED)
			member->leader = tid;
	}
	struct stderr_task *speaker = idmap_remove(&speakers->by_tid, TID_UNNAMED);
	speaker->tid = tid;
	idmap_put(&speakers->by_tid, tid, speaker);
}

int32_t stderr_pids_identify(struct stderr_pids *speakers, const struct parsed_line *record,
                             struct lines_ahead ahead, bool *names_first_task)
{
	struct stderr_task *speaker;
	if (record->tid == TID_UNNAMED) {
		speaker = identify_bare(speakers, record);
	} else {
		const struct stderr_task *first = idmap_get(&speakers->by_tid, TID_UNNAMED);
		*names_first_task = first && !idmap_get(&speakers->by_tid, record->tid) &&
		                    is_first_task(speakers, first, record, ahead);
		if (*names_first_task)
			name_first_task(speakers, record->tid);
		speaker = obtain(speakers, record->tid);
		speakers->lowest_tid = MIN(speakers->lowest_tid, record->tid);
	}
	if (!speaker->has_spoken) {
		TAILQ_REMOVE(&speakers->silent, speaker, link);
		TAILQ_INSERT_TAIL(&speakers->spoken, speaker, link);
		speaker->has_spoken = true;
	}
	return speaker->tid;
}

static void note_call(struct stderr_pids *speakers, const struct parsed_line *record)
{
	struct stderr_task *speaker = obtain(speakers, record->tid);
	if (!record->resumed)
		speaker->opens_thread = record_is_fork(record) && record->fork.thread;
	/* A leader that calls exit leaves its threads running, which is_exiting() tells by the open call. */
	speaker->open_call =
	    record->outcome == OUTCOME_UNFINISHED || record->call == CALL_EXIT ? record->call : CALL_OTHER;
	speakers->saw_fork |= record_is_fork(record);

	if (record_forked_task(record) > 0) {
		struct stderr_task *child = obtain(speakers, record_forked_task(record));
		if (speaker->opens_thread)
			child->leader = speaker->leader;
	} else if (record->call == CALL_EXIT || record->call == CALL_EXIT_GROUP) {
		struct stderr_task *leader =
		    record->call == CALL_EXIT ? NULL : idmap_get(&speakers->by_tid, speaker->leader);
		(leader ? leader : speaker)->is_exiting = true;
	} else if (record->outcome == OUTCOME_PID_CHANGED && record->other_tid != record->tid) {
		forget(speakers, record->tid);
	}
}

void stderr_pids_note(struct stderr_pids *speakers, const struct parsed_line *record)
{
	if (record->kind == LINE_CALL)
		note_call(speakers, record);
	if (record->kind == LINE_ATTACHED) {
		speakers->saw_attach_message = true;
		obtain(speakers, record->other_tid);
	} else if (record->kind == LINE_DEATH) {
		forget(speakers, record->tid);
	} else if (record->kind == LINE_DETACHED || record->kind == LINE_SUPERSEDED) {
		forget(speakers, record->other_tid);
	} else if (record_reported_dead(record) != TID_UNNAMED && record_reported_dead(record) != record->tid) {
		forget(speakers, record_reported_dead(record));
	}
}
