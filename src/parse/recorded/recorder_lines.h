/* Reads the lines that only the recorder writes, which start with " * exectime ". See docs/recorded-log.md. */
#pragma once
#include "base/buffer.h"
#include "base/error.h"
#include "base/vector.h"
#include "event/event.h"
#include "parse/stacks.h"

/** Set the first three, and zero the rest. */
struct recorder_lines {
	struct event_sink sink;
	struct stack_table *stacks;
	struct log_facts *facts;

	/* The `context` and `script` lines of one exec, kept until the last of them has come. */
	int32_t gathered_pid;
	struct buffer gathered;
	bool has_damaged_frame; /* a stack with a frame missing would name the wrong line */
	struct buffer decoded;
	VECTOR(struct script_frame) frames;
};

void recorder_lines_deinit(struct recorder_lines *reader);
/**
 * `text` follows the " * exectime ", and `time_ns` is that of the line before. A kind or a key that is not
 * known is ignored. Fails only on a format that is too new.
 */
MUST_CHECK struct error *recorder_lines_accept(struct recorder_lines *reader, struct slice text,
                                               int64_t time_ns, bool *is_readable);
/** Delivers what is gathered. Due before any other event, and at the end of the log. */
void recorder_lines_flush(struct recorder_lines *reader, int64_t time_ns);
/** Fails if `text`, which follows the " * exectime ", names a format that is too new. */
MUST_CHECK struct error *recorder_lines_check_format(struct slice text);
