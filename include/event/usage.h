/* What the recorder measures of an exec, in one table that the parser and the model read. */
#pragma once
#include "base/duration.h"

enum usage_rule {
	USAGE_ADDS_UP,
	USAGE_PEAKS,
};

/**
 * Each row gives a name, which is both the key on a `usage` line and a member of struct exec, and how the
 * figures of several processes combine.
 */
#define USAGE_METRICS(ROW)                                                                                     \
	ROW(cpu_ns, USAGE_ADDS_UP)                                                                                 \
	ROW(max_rss_bytes, USAGE_PEAKS)                                                                            \
	ROW(core_wait_ns, USAGE_ADDS_UP)

#define USAGE_ROW_MEMBER(name, rule) int64_t name;
#define USAGE_ROW_INDEX(name, rule) USAGE_INDEX_##name,
#define USAGE_ROW_ENTRY(name, rule) {#name, rule},

enum {
	USAGE_METRICS(USAGE_ROW_INDEX) USAGE_COUNT
};

/** Declares every metric, by its name and as an element of `usage`. Any may be UNKNOWN. */
#define USAGE_MEMBERS                                                                                          \
	union {                                                                                                    \
		struct {                                                                                               \
			USAGE_METRICS(USAGE_ROW_MEMBER)                                                                    \
		};                                                                                                     \
		int64_t usage[USAGE_COUNT];                                                                            \
	}

struct usage_metric {
	const char *key;
	enum usage_rule rule;
};

static inline struct usage_metric usage_metric(size_t index)
{
	static const struct usage_metric metrics[USAGE_COUNT] = {USAGE_METRICS(USAGE_ROW_ENTRY)};
	return metrics[index];
}

static inline void usage_set_unknown(int64_t usage[USAGE_COUNT])
{
	for (size_t i = 0; i < USAGE_COUNT; i++)
		usage[i] = UNKNOWN;
}
