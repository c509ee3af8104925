/*
 * Counts the lines of each task in a block, and samples the time from one line to the task's next, without
 * parsing the lines that the search skips. stop_costs.h turns both into an estimate of strace's own cost.
 *
 * A line is sampled if its timestamp ends in two particular digits. The samples therefore do not depend on how
 * the log was saved, or on where its blocks begin.
 */
#pragma once
#include "input/scan.h"
#include "parsed_line.h"

#define LINE_COUNTER_SLOTS 256

struct counted_task {
	uint64_t key; /* the bytes of a line that name its task; 0 for a free slot */
	uint32_t count;
	uint32_t digits_at; /* where the last two digits of the timestamp are in its lines */
	int32_t tid;
	bool reports_next; /* its next line may end a sample */
	bool is_foreign;   /* these lines are not strace's */
};

struct line_counter {
	const struct layout *layout;
	const struct scan_engine *engine;
	const struct scanner *scanner;
	struct batch *batch;
	const char *at, *end;            /* the whole lines that are left, which may lie in a mapping */
	const char *listed, *listed_end; /* the piece of text that `list` describes */
	struct scan_list list;
	size_t next, next_word;      /* indexes in `list` */
	struct counted_task *latest; /* the task of the last line, or NULL */
	struct counted_task tasks[LINE_COUNTER_SLOTS];
};

/** Adds LINE_SAMPLEs to `batch` as it goes, and keeps its `line_count`. */
void line_counter_init(struct line_counter *counter, const struct layout *layout, const struct scanner *scanner,
                       struct slice text, struct batch *batch);
/** Counts every line that starts before `limit`. */
void line_counter_advance(struct line_counter *counter, const char *limit);
/**
 * Like the engine's `find`, from the first line that is not counted yet. It shares one pass over the text with
 * the counting, and may count lines before the word's.
 */
const char *line_counter_find(struct line_counter *counter);
/** How many lines the task of the last line has had since they were last taken or reported. */
uint32_t line_counter_take(struct line_counter *counter);
/** Counts the rest of the block, and reports what has not been taken. */
void line_counter_finish(struct line_counter *counter);
