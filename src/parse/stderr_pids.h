/*
 * Whose line is it? On standard error strace writes a pid only while it knows two or more tasks, so a bare line
 * belongs to the only task that it knows at that moment, and the first task's pid is never announced.
 */
#pragma once
#include <sys/queue.h>

#include "base/idmap.h"
#include "parsed_line.h"

struct stderr_pids {
	/* Oldest first. The silent are kept apart, since pids from inside a namespace pile up there. */
	TAILQ_HEAD(stderr_task_list, stderr_task) spoken, silent;
	struct idmap by_tid;
	int32_t lowest_tid;
	bool saw_attach_message, saw_fork;
	bool guessed; /* nothing but the order of pids told which one is the first task */
};

/** A record and those that follow it in its batch. */
struct lines_ahead {
	const struct parsed_line *start, *end;
};

void stderr_pids_init(struct stderr_pids *speakers);
void stderr_pids_deinit(struct stderr_pids *speakers);

/**
 * The task of a record with columns. Sets `*names_first_task` if this record shows that the task known so far
 * as TID_UNNAMED has that id.
 */
int32_t stderr_pids_identify(struct stderr_pids *speakers, const struct parsed_line *record,
                             struct lines_ahead ahead, bool *names_first_task);
/** The live task whose id is the last digits of `number`, the more the better; else `number`. */
int32_t stderr_pids_unglue(const struct stderr_pids *speakers, int32_t number);
/** The task that a bare line would belong to, without learning anything from it. */
int32_t stderr_pids_peek(const struct stderr_pids *speakers);
/** Learns who came and went from a whole record, whose `tid` is what stderr_pids_identify() gave. */
void stderr_pids_note(struct stderr_pids *speakers, const struct parsed_line *record);
