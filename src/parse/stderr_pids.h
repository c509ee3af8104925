/*
 * Whose line is it? On standard error strace writes a pid only while it knows two or more tasks, so a bare line
 * belongs to the only task that it knows at that moment, and the first task's pid is never announced.
 */
#pragma once
#include <sys/queue.h>

#include "base/idmap.h"
#include "parsed_line.h"

struct speakers {
	/* Oldest first. The silent are kept apart, since pids from inside a namespace pile up there. */
	TAILQ_HEAD(speaker_list, speaker) spoken, silent;
	struct idmap by_tid;
	int32_t lowest_tid;
	bool saw_attach_message, saw_fork;
	bool guessed; /* nothing but the order of pids told which one is the first task */
};

/** A record and those that follow it in its batch. */
struct records_ahead {
	const struct record *start, *end;
};

void speakers_init(struct speakers *speakers);
void speakers_deinit(struct speakers *speakers);

/**
 * The task of a record with columns. Sets `*names_first_task` if this record shows that the task known so far
 * as TID_UNNAMED has that id.
 */
int32_t speakers_identify(struct speakers *speakers, const struct record *record, struct records_ahead ahead,
                          bool *names_first_task);
/** The live task whose id is the last digits of `number`, the more the better; else `number`. */
int32_t speakers_unglue(const struct speakers *speakers, int32_t number);
/** The task that a bare line would belong to, without learning anything from it. */
int32_t speakers_peek(const struct speakers *speakers);
/** Learns who came and went from a whole record, whose `tid` is what speakers_identify() gave. */
void speakers_note(struct speakers *speakers, const struct record *record);
