/* The numbers of an exec, in one table that every output format reads. */
#pragma once
#include "model/exec.h"

enum field_unit {
	UNIT_NUMBER,
	UNIT_NANOSECONDS,
	UNIT_BYTES,
};

struct exec_field {
	const char *key;   /* in JSON and CSV */
	const char *title; /* as the head of a column */
	enum field_unit unit;
	int64_t (*get)(const struct exec *exec); /* or UNKNOWN */
};

/** Indexes into exec_fields, for a format that puts these in an order of its own. */
enum exec_field_index {
	FIELD_ID,
	FIELD_PARENT,
	FIELD_PID,
	FIELD_START,
	FIELD_DURATION,
	FIELD_SELF,
	FIELD_EXIT_CODE,
	/* The remaining fields are resource usage. Every format loops over them. */
	FIELD_FIRST_USAGE,
	FIELD_CPU = FIELD_FIRST_USAGE,
	FIELD_MAX_RSS,
	FIELD_FIRST_UNNAMED, /* those that no format needs to know by name */
};

extern const struct exec_field exec_fields[];
extern const size_t exec_field_count;

/** For people, such as "1.08s", "512MB" or "?". */
struct duration_text exec_field_format(const struct exec_field *field, int64_t value);
