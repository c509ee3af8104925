/*
 * Reads the lines that only the recorder writes, which start with " * exectime ". See docs/recorded-log.md. A
 * kind or a key that is not known is ignored.
 */
#pragma once
#include "../parsed_line.h"
#include "base/error.h"
#include "parse/stacks.h"

/** Set the first three, and zero the rest. */
struct recorder_lines {
	struct event_sink sink;
	struct stack_table *stacks;
	struct log_facts *facts;
	int64_t latest_epoch_ns, cancelled_epoch_ns; /* from `time` lines, or 0 */

	/* The `context` and `script` lines of one exec, kept until the last of them has come. */
	int32_t gathered_pid; /* TID_UNNAMED if there are none */
	struct context_line context;
	struct buffer context_text, frame_text;
	VECTOR(struct script_frame) frames; /* their slices have only lengths until then */
	bool lacks_frame;                   /* a stack with a frame missing would name the wrong line */
};

static inline void recorder_lines_emit(struct recorder_lines *reader, const struct event *event)
{
	reader->sink.accept(reader->sink.context, event);
}

/**
 * The first step, on any thread. `line` follows the " * exectime ". Fills in `parsed`, which is zeroed, and
 * appends its strings to `text`. The rare kinds, and any damaged line, are left whole as a LINE_RECORDER.
 */
void recorder_lines_parse(struct slice line, struct buffer *text, struct parsed_line *parsed);
/** The second step, in order. `time_ns` is that of the line before. False if the line is damaged. */
bool recorder_lines_accept(struct recorder_lines *reader, const struct parsed_line *parsed, struct slice text,
                           int64_t time_ns);
/** The part of that step for a LINE_RECORDER. */
bool recorder_lines_accept_rare(struct recorder_lines *reader, struct slice rest, int64_t time_ns);
/** Delivers what is gathered. Call it before the next event and at the end of the log. */
void recorder_lines_flush(struct recorder_lines *reader, int64_t time_ns);
/** Adds what the `time` lines said to the facts, whose `epoch_ns` must be set by then. */
void recorder_lines_finish(struct recorder_lines *reader);
void recorder_lines_deinit(struct recorder_lines *reader);

/** Fails if `line`, which follows the " * exectime ", names a format that is too new. */
MUST_CHECK struct error *recorder_lines_check_format(struct slice line);
