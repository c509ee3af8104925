/* Time is int64_t nanoseconds everywhere. These functions parse and format it. */
#pragma once
#include <stdint.h>
#include <time.h>

#include "base/slice.h"

#define NS_PER_US INT64_C(1000)
#define NS_PER_MS INT64_C(1000000)
#define NS_PER_SECOND INT64_C(1000000000)

/** Stands for any time, size or count that the log does not record. Shown as null or "?", never as 0. */
#define UNKNOWN INT64_MIN

/** The forms that duration_parse() takes, for messages. */
#define DURATION_EXAMPLES "250ms, 1.5s or 2min"

/** A number, then ns, us, ms, s, min or h. A bare number is seconds. */
bool duration_parse(struct slice text, int64_t *ns);

struct duration_text {
	char text[24];
};

/** About three significant digits: "870us", "12.3ms", "1.08s", "2m05s", "1h02m"; "?" for UNKNOWN. */
struct duration_text duration_format(int64_t ns);
/** Seconds with 1 to 9 decimals, rounded half up, without a unit; empty for UNKNOWN. */
struct duration_text duration_format_seconds(int64_t ns, int decimals);

/** A saturating sum, since the times in a log are untrusted. */
static inline int64_t duration_add(int64_t a, int64_t b)
{
	int64_t sum;
	return __builtin_add_overflow(a, b, &sum) ? INT64_MAX : sum;
}

/** Likewise, but UNKNOWN if either is. */
static inline int64_t duration_add_known(int64_t a, int64_t b)
{
	return a == UNKNOWN || b == UNKNOWN ? UNKNOWN : duration_add(a, b);
}

/** 100 times `part_ns` over `whole_ns`, which may be 0. */
static inline double duration_percent(int64_t part_ns, int64_t whole_ns)
{
	return 100.0 * (double)part_ns / (double)MAX(whole_ns, 1);
}

/** Saturates, since a file can have any timestamp. */
int64_t duration_from_timespec(struct timespec time);

/** UNKNOWN if there is no such clock, as for a process that is gone. */
int64_t duration_on_clock(clockid_t clock);
/** The monotonic clock. */
int64_t duration_now(void);
