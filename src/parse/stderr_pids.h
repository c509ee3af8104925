/*
 * Works out which task each line belongs to. On standard error strace writes a pid only while it knows two or
 * more tasks, so a bare line belongs to the only task that it knows at that moment, and the first task's pid is
 * never announced.
 */
#pragma once
#include "base/idmap.h"
#include "parsed_line.h"

struct stderr_task_list {
	struct stderr_task *first, *last;
};

struct stderr_pids {
	/* Oldest first. Those with no line yet are kept apart, since pids from inside a namespace pile up there. */
	struct stderr_task_list with_lines, without_lines;
	struct idmap by_tid;
	int32_t lowest_tid;
	bool saw_attach_message, saw_fork;
	bool guessed; /* the first task was guessed from the order of the pids alone */
};

/** A line and those that follow it in its batch. */
struct lines_ahead {
	const struct parsed_line *start, *end;
};

void stderr_pids_init(struct stderr_pids *pids);
void stderr_pids_deinit(struct stderr_pids *pids);

/**
 * The task of a line with columns. Sets `*first_task_tid` if this line reveals the id of the task known so far
 * as TID_UNNAMED.
 */
int32_t stderr_pids_identify(struct stderr_pids *pids, const struct parsed_line *parsed,
                             struct lines_ahead ahead, int32_t *first_task_tid);
/** The live task whose id is the last digits of `number`, the more the better; else `number`. */
int32_t stderr_pids_strip_digits(const struct stderr_pids *pids, int32_t number);
/** The task that a bare line would belong to, without learning anything from it. */
int32_t stderr_pids_peek(const struct stderr_pids *pids);
/** Updates the list of live tasks from a whole line, whose `tid` is what stderr_pids_identify() gave. */
void stderr_pids_note(struct stderr_pids *pids, const struct parsed_line *parsed);
