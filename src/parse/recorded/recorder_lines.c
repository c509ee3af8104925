#include "recorder_lines.h"

#include "key_values.h"

/* The newest version of these lines that is understood here. */
#define RECORDER_FORMAT 1

static bool accept_usage(struct recorder_lines *reader, struct cursor cur, int64_t time_ns)
{
	struct event event = {EVENT_USAGE, TID_UNNAMED, time_ns};
	usage_set_unknown(event.usage.usage);
	for (struct key_value pair; key_value_next(&cur, &pair);) {
		if (slice_is(pair.key, "pid"))
			event.tid = key_value_pid(&pair);
		for (size_t i = 0; i < USAGE_COUNT; i++)
			if (slice_is(pair.key, usage_metric(i).key))
				event.usage.usage[i] = key_value_number(&pair);
	}
	if (event.tid == TID_UNNAMED || !cursor_at_end(&cur))
		return false;
	reader->sink.accept(reader->sink.context, &event);
	return true;
}

struct error *recorder_lines_accept(struct recorder_lines *reader, struct slice text, int64_t time_ns,
                                    bool *is_readable)
{
	struct slice kind = {0};
	slice_split(&text, ' ', &kind);
	struct cursor cur = cursor_from_slice(text);
	int64_t version = 0;
	*is_readable = true;
	if (slice_is(kind, "usage"))
		*is_readable = accept_usage(reader, cur, time_ns);
	else if (slice_is(kind, "object"))
		*is_readable = stack_table_note_object(reader->stacks, text);
	else if (slice_is(kind, "name"))
		*is_readable = stack_table_note_name(reader->stacks, text);
	else if (slice_is(kind, "format"))
		*is_readable = cursor_decimal(&cur, &version);

	reader->facts->from_recorder |= version > 0;
	if (version > RECORDER_FORMAT)
		return error_format(
		    "the log was recorded in format %lld, and this exectime reads up to %d; upgrade exectime",
		    (long long)version, RECORDER_FORMAT);
	return NULL;
}
