/* The lines of a recorded log that say why time passed. */
#pragma once
#include "../log_lines.h"

static inline void log_lines_add_blocked(struct buffer *out, pid_t pid, const struct blocked_time *time)
{
	buffer_addf(out, " * exectime blocked pid=%d cause=%s from_ns=%lld until_ns=%lld ns=%lld count=%u%s\n",
	            (int)pid, cause_name(time->cause), (long long)time->from_ns, (long long)time->until_ns,
	            (long long)time->ns, time->count, time->is_open ? " open=1" : "");
}

static inline void log_lines_add_other_cpu(struct buffer *out, int64_t cpu_ns)
{
	buffer_addf(out, " * exectime machine other_cpu_ns=%lld\n", (long long)cpu_ns);
}
