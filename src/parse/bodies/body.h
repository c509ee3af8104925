/* Reads the body of one line that matters into a struct parsed_line. */
#pragma once
#include "../parsed_line.h"
#include "../patterns.h"

/**
 * Fills in `parsed`, whose `tid` and `stamp` are set, and appends what text it needs to `text`. A call that
 * lacks its end, or has an ambiguous one, becomes a LINE_CUT_CALL, and anything else that cannot be read a
 * LINE_UNREADABLE.
 */
void body_parse(struct patterns *patterns, const struct columns *columns, enum call_kind call,
                struct buffer *text, struct parsed_line *parsed);

/** The same for the joined pieces of a cut call, whose end is trusted. Returns false if it still has no end. */
bool body_parse_joined(struct patterns *patterns, struct slice body, enum call_kind call, struct buffer *text,
                       struct parsed_line *parsed);

struct call_end {
	enum call_outcome outcome;
	int32_t pid, traced_pid; /* the result, if it can be a pid; else TID_UNNAMED */
	int64_t elapsed_ns;      /* or UNKNOWN */
	const char *start;       /* where the arguments stop */
};

/** Finds the result, or the marker that stands in for it, at the end of `text`. */
bool body_parse_call_end(struct patterns *patterns, struct slice text, struct call_end *end);
/** Whether the parenthesis before the result closes one that lies after `from`, and so not the call's own. */
bool body_end_is_ambiguous(const struct call_end *end, const char *from);
