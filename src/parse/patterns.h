/* Every PCRE2 pattern for strace's syntax, and the meaning of its groups. The patterns are in patterns.c. */
#pragma once
#include <stdint.h>

#include "base/regex.h"

enum pattern {
	/* For the lines that matter. A parser keeps these compiled. */
	PATTERN_RESULT,
	PATTERN_PID_CHANGED,
	PATTERN_CLONE_FLAGS,
	PATTERN_WAIT_STATUS,
	PATTERN_CHILD_INFO,
	PATTERN_WAIT_OPTIONS,
	PATTERN_DEATH,
	PATTERN_EXIT_CODE,
	PATTERN_ATTACH_MESSAGE,
	PATTERN_BURIED_COLUMNS,
	PATTERN_LOOKS_LIKE_EVENT,
	PATTERN_STAMPED_EVENT,
	PATTERN_WHOLE_EVENT,
	/* For working out a log's layout. */
	PATTERN_STRACE_BODY,
	PATTERN_LINE_SHAPE,
	PATTERN_ANY_FRAME,
	PATTERN_LONG_EVENT,
	/* For naming what is not a log. These search a whole block. */
	PATTERN_MAIL_ENCODING,
	PATTERN_LTRACE_LINE,
	PATTERN_GREP_LINE,
	PATTERN_COUNT
};

enum {
	RESULT_VALUE = 1,
	RESULT_TRACED_PID,
	RESULT_ERROR,
	RESULT_RESTART,
	RESULT_NOTES,
	RESULT_ELAPSED
};
enum {
	WAIT_EXIT_CODE = 1,
	WAIT_SIGNAL,
	WAIT_NO_DEATH,
	WAIT_OPTIONS,
	WAIT_USER_SECONDS,
	WAIT_USER_US,
	WAIT_SYSTEM_SECONDS,
	WAIT_SYSTEM_US
};
enum {
	CHILD_CODE = 1,
	CHILD_PID,
	CHILD_STATUS,
	CHILD_USER_TICKS,
	CHILD_USER_SECONDS,
	CHILD_SYSTEM_TICKS,
	CHILD_SYSTEM_SECONDS
};
enum {
	DEATH_EXIT_CODE = 1,
	DEATH_SIGNAL,
	DEATH_SUPERSEDED_BY
};
enum {
	ATTACH_PID = 1,
	ATTACH_DETACHED
};
enum {
	SHAPE_BRACKETS = 1,
	SHAPE_PID,
	SHAPE_TIME_OF_DAY,
	SHAPE_SECONDS,
	SHAPE_FRACTION,
	SHAPE_PID_AFTER_TIME,
	SHAPE_CALL
};

struct regex *pattern_compile(enum pattern pattern);
/** Compiles the pattern for a single search. */
bool pattern_occurs_in(enum pattern pattern, struct slice text);

/** One thread's patterns, each compiled when it is first needed. All zeroes is ready for use. */
struct patterns {
	struct regex *compiled[PATTERN_COUNT];
};

void patterns_deinit(struct patterns *patterns);
/** The regex, for its groups, if it matches; else NULL. */
struct regex *patterns_match(struct patterns *patterns, enum pattern pattern, struct slice text);
/** A group's decimal or "0x" number; `fallback` if the group did not match or is not a number. */
int64_t pattern_number(const struct regex *match, unsigned group, int64_t fallback);
/** Likewise, for a number that can be a pid. */
int32_t pattern_pid(const struct regex *match, unsigned group, int32_t fallback);
