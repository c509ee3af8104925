/* Reads the lines that only the recorder writes, which start with " * exectime ". See docs/recorded-log.md. */
#pragma once
#include "base/error.h"
#include "event/event.h"
#include "event/facts.h"
#include "parse/stacks.h"

struct recorder_lines {
	struct event_sink sink;
	struct stack_table *stacks;
	struct log_facts *facts;
};

/**
 * `text` follows the " * exectime ", and `time_ns` is that of the line before. A kind or a key that is not
 * known is ignored. Fails only on a format that is too new.
 */
MUST_CHECK struct error *recorder_lines_accept(struct recorder_lines *reader, struct slice text,
                                               int64_t time_ns, bool *is_readable);
