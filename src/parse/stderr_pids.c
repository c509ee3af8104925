#include "stderr_pids.h"

struct speaker {
	TAILQ_ENTRY(speaker) link;
	int32_t tid;
	int32_t leader;    /* of its thread group, if it is known to be a thread; else its own id */
	uint8_t open_call; /* enum call_kind; CALL_OTHER for none that matters */
	bool opens_thread; /* the open call is a clone of one */
	bool has_spoken;
	bool is_exiting; /* with -qq no later line says that it is gone */
};

void speakers_init(struct speakers *speakers)
{
	*speakers = (struct speakers){.lowest_tid = INT32_MAX};
	TAILQ_INIT(&speakers->spoken);
	TAILQ_INIT(&speakers->silent);
}

void speakers_deinit(struct speakers *speakers)
{
	idmap_deinit(&speakers->by_tid, free);
}

static struct speaker *obtain(struct speakers *speakers, int32_t tid)
{
	struct speaker *speaker = idmap_get(&speakers->by_tid, tid);
	if (speaker)
		return speaker;
	speaker = xcalloc(1, sizeof(*speaker));
	speaker->tid = speaker->leader = tid;
	TAILQ_INSERT_TAIL(&speakers->silent, speaker, link);
	idmap_put(&speakers->by_tid, tid, speaker);
	return speaker;
}

static void forget(struct speakers *speakers, int32_t tid)
{
	struct speaker *speaker = idmap_remove(&speakers->by_tid, tid);
	if (!speaker)
		return;
	struct speaker_list *list = speaker->has_spoken ? &speakers->spoken : &speakers->silent;
	TAILQ_REMOVE(list, speaker, link);
	free(speaker);
}

static bool is_exiting(const struct speakers *speakers, const struct speaker *speaker)
{
	const struct speaker *leader = idmap_get(&speakers->by_tid, speaker->leader);
	return speaker->is_exiting || (leader && leader->is_exiting && leader->open_call != CALL_EXIT);
}

/*
 * While the oldest task lives strace knows it, so it is the one.
 * A task that never spoke may not be traced at all.
 */
static struct speaker *only_task(const struct speakers *speakers, bool may_be_exiting, int32_t known_dead)
{
	const struct speaker_list *lists[] = {&speakers->spoken, &speakers->silent};
	for (size_t i = 0; i < COUNT_OF(lists); i++)
		for (struct speaker *speaker = TAILQ_FIRST(lists[i]); speaker; speaker = TAILQ_NEXT(speaker, link))
			if (!(known_dead && speaker->tid == known_dead) &&
			    (may_be_exiting || !is_exiting(speakers, speaker)))
				return speaker;
	return NULL;
}

int32_t speakers_peek(const struct speakers *speakers)
{
	const struct speaker *speaker = only_task(speakers, false, TID_UNNAMED);
	return speaker ? speaker->tid : TID_UNNAMED;
}

int32_t speakers_unglue(const struct speakers *speakers, int32_t number)
{
	for (int32_t modulus = 10000000; modulus > 1; modulus /= 10)
		if (number % modulus && idmap_get(&speakers->by_tid, number % modulus))
			return number % modulus;
	return number;
}

static struct speaker *identify_bare(struct speakers *speakers, const struct record *record)
{
	bool ends_an_exit = record->kind == RECORD_DEATH ||
	                    (record->resumed && (record->call == CALL_EXIT_GROUP || record->call == CALL_EXIT));
	struct speaker *only = only_task(speakers, ends_an_exit, record_reported_dead(record));
	if (!only) {
		forget(speakers, TID_UNNAMED);
		only = obtain(speakers, TID_UNNAMED);
	}

	/* Any other that strace once knew has gone without a word. */
	struct speaker *other = TAILQ_FIRST(&speakers->spoken);
	while (other) {
		struct speaker *next = TAILQ_NEXT(other, link);
		if (other != only)
			forget(speakers, other->tid);
		other = next;
	}
	return only;
}

/* Whether a record with a pid that nothing introduced comes from the task that has been speaking bare. */
static bool is_first_task(struct speakers *speakers, const struct speaker *first, const struct record *record,
                          struct records_ahead ahead)
{
	if (first->open_call != CALL_OTHER)
		return record->resumed && record->call == first->open_call;
	if (speakers->saw_attach_message)
		return true;

	speakers->guessed |= !speakers->saw_fork;
	bool is_lowest = record->tid < speakers->lowest_tid;
	for (const struct record *later = ahead.start; later < ahead.end; later++) {
		if (record_reported_dead(later) == record->tid || record_forked_task(later) == record->tid)
			return false;
		is_lowest &= later->tid == TID_UNNAMED || later->tid >= record->tid;
	}
	/* With nothing to compare its pid with, a task that starts by an exec is most likely a new one. */
	return speakers->saw_fork || (is_lowest && !(record_is_exec(record) && speakers->lowest_tid == INT32_MAX));
}

static void name_first_task(struct speakers *speakers, int32_t tid)
{
	for (size_t i = 0; i < speakers->by_tid.capacity; i++) {
		struct speaker *member = speakers->by_tid.slots[i].value;
		if (member && member->leader == TID_UNNAMED)
			member->leader = tid;
	}
	struct speaker *speaker = idmap_remove(&speakers->by_tid, TID_UNNAMED);
	speaker->tid = tid;
	idmap_put(&speakers->by_tid, tid, speaker);
}

int32_t speakers_identify(struct speakers *speakers, const struct record *record, struct records_ahead ahead,
                          bool *names_first_task)
{
	struct speaker *speaker;
	if (record->tid == TID_UNNAMED) {
		speaker = identify_bare(speakers, record);
	} else {
		const struct speaker *first = idmap_get(&speakers->by_tid, TID_UNNAMED);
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

static void note_call(struct speakers *speakers, const struct record *record)
{
	struct speaker *speaker = obtain(speakers, record->tid);
	if (!record->resumed)
		speaker->opens_thread = record_is_fork(record) && record->fork.thread;
	/* A leader that calls exit leaves its threads running, which is_exiting() tells by the open call. */
	speaker->open_call =
	    record->outcome == OUTCOME_UNFINISHED || record->call == CALL_EXIT ? record->call : CALL_OTHER;
	speakers->saw_fork |= record_is_fork(record);

	if (record_forked_task(record) > 0) {
		struct speaker *child = obtain(speakers, record_forked_task(record));
		if (speaker->opens_thread)
			child->leader = speaker->leader;
	} else if (record->call == CALL_EXIT || record->call == CALL_EXIT_GROUP) {
		struct speaker *leader =
		    record->call == CALL_EXIT ? NULL : idmap_get(&speakers->by_tid, speaker->leader);
		(leader ? leader : speaker)->is_exiting = true;
	} else if (record->outcome == OUTCOME_PID_CHANGED && record->other_tid != record->tid) {
		forget(speakers, record->tid);
	}
}

void speakers_note(struct speakers *speakers, const struct record *record)
{
	if (record->kind == RECORD_CALL)
		note_call(speakers, record);
	if (record->kind == RECORD_ATTACHED) {
		speakers->saw_attach_message = true;
		obtain(speakers, record->other_tid);
	} else if (record->kind == RECORD_DEATH) {
		forget(speakers, record->tid);
	} else if (record->kind == RECORD_DETACHED || record->kind == RECORD_SUPERSEDED) {
		forget(speakers, record->other_tid);
	} else if (record_reported_dead(record) != TID_UNNAMED && record_reported_dead(record) != record->tid) {
		forget(speakers, record_reported_dead(record));
	}
}
