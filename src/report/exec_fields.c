#include "report/exec_fields.h"

#include <inttypes.h>
#include <stdio.h>

#define MEMBER_GETTER(member)                                                                                  \
	static int64_t get_##member(const struct exec *exec)                                                       \
	{                                                                                                          \
		return exec->member;                                                                                   \
	}

MEMBER_GETTER(id)
MEMBER_GETTER(start_ns)
MEMBER_GETTER(duration_ns)
MEMBER_GETTER(self_ns)
MEMBER_GETTER(cpu_ns)
MEMBER_GETTER(max_rss_bytes)

static int64_t get_parent(const struct exec *exec)
{
	const struct exec *parent = exec_parent(exec);
	return parent ? parent->id : UNKNOWN;
}

static int64_t get_pid(const struct exec *exec)
{
	return exec_pid(exec) == TID_UNNAMED ? UNKNOWN : exec_pid(exec);
}

static int64_t get_exit_code(const struct exec *exec)
{
	return exec->fate.exit_code < 0 ? UNKNOWN : exec->fate.exit_code;
}

const struct exec_field exec_fields[] = {
    [FIELD_ID] = {"id", "ID", UNIT_NUMBER, get_id},
    [FIELD_PARENT] = {"parent", "PARENT", UNIT_NUMBER, get_parent},
    [FIELD_PID] = {"pid", "PID", UNIT_NUMBER, get_pid},
    [FIELD_START] = {"start_ns", "START", UNIT_NANOSECONDS, get_start_ns},
    [FIELD_DURATION] = {"duration_ns", "WALL", UNIT_NANOSECONDS, get_duration_ns},
    [FIELD_SELF] = {"self_ns", "SELF", UNIT_NANOSECONDS, get_self_ns},
    [FIELD_EXIT_CODE] = {"exit_code", "STATUS", UNIT_NUMBER, get_exit_code},
    [FIELD_CPU] = {"cpu_ns", "CPU", UNIT_NANOSECONDS, get_cpu_ns},
    [FIELD_MAX_RSS] = {"max_rss_bytes", "MEMORY", UNIT_BYTES, get_max_rss_bytes},
};

const size_t exec_field_count = COUNT_OF(exec_fields);

struct duration_text exec_field_format(const struct exec_field *field, int64_t value)
{
	if (value == UNKNOWN || field->unit == UNIT_NANOSECONDS)
		return duration_format(value);
	struct duration_text out;
	double megabytes = (double)value / 1e6;
	if (field->unit == UNIT_NUMBER)
		snprintf(out.text, sizeof(out.text), "%" PRId64, value);
	else if (megabytes < 999.5)
		snprintf(out.text, sizeof(out.text), "%.*fMB", megabytes < 9.95, megabytes);
	else
		snprintf(out.text, sizeof(out.text), "%.1fGB", megabytes / 1000);
	return out;
}
