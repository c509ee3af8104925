/*
 * Takes the parsed lines of a run in order, and gives events:
 * joins cut lines, finds each line's task, gathers frames.
 */
#pragma once
#include "calls.h"
#include "event/facts.h"
#include "parse/stacks.h"
#include "patterns.h"
#include "recorded/recorder_lines.h"
#include "stderr_pids.h"

/** Where a batch came from, for messages. */
struct batch_origin {
	const char *file;    /* in a -ff set, else NULL */
	uint64_t first_line; /* from 1 */
};

struct line_tally {
	uint64_t count;
	struct batch_origin first;
};

struct assembler {
	struct log_facts *facts;
	struct stack_table *stacks;
	struct pending_calls calls;
	struct stderr_pids pids;
	struct recorder_lines recorder;
	struct patterns patterns;
	bool infers_pids;       /* a line's columns alone do not identify its task */
	bool strips_pid_digits; /* a program's output may have run into the pid column */
	bool checks_deltas;     /* the times are those of -r, fine enough to check against -T */
	int64_t wait_end_ns;    /* when the latest wait returned, by -T */
	bool has_origin;        /* the first timestamp has been seen */
	int64_t origin_ns, latest_event_ns, latest_line_ns;

	struct parsed_line cut; /* LINE_CUT_CALL while one waits for its tail */
	struct batch_origin cut_place;
	struct parsed_line first_half; /* the last line with columns, if it was one; else a LINE_TICK */
	struct buffer cut_text, joined_text;
	struct buffer
	    ambiguous_tail; /* the cut call's last ambiguous ending; empty if that is the end of the cut text */
	size_t ambiguous_end_count;

	enum stack_role stack_role;
	int32_t stack_tid;
	struct buffer frames;
	struct idmap sigprocmask_stacks; /* by tid, since its last fork */

	struct line_tally unreadable;
	/* These count only if they turn out to lie inside the log, not in prose around it. */
	struct line_tally strays;
	uint64_t whole_stray_count; /* those of them that are nothing but an event */
};

/** Fills in `facts` as it goes. `layout` is NULL for a -ff set, where a file's name identifies the task. */
void assembler_init(struct assembler *assembler, struct event_sink sink, struct stack_table *stacks,
                    const struct layout *layout, struct log_facts *facts);
void assembler_deinit(struct assembler *assembler);
/**
 * Takes `count` lines from index `first`, their times resolved by a clock.
 * Fails on a format that is too new.
 */
MUST_CHECK struct error *assembler_accept(struct assembler *assembler, const struct batch *batch, size_t first,
                                          size_t count, struct batch_origin origin);
void assembler_finish(struct assembler *assembler);
