#include "wait_notes.h"

#include "key_values.h"
#include "secret/redact.h"

static enum wait_kind kind_named(struct slice name)
{
	enum wait_kind kind = 0;
	while (kind < WAIT_NOTED_KINDS && !slice_is(name, wait_kind_name(kind)))
		kind++;
	return kind;
}

bool wait_notes_parse(struct cursor cur, int32_t *pid, struct wait_evidence *evidence)
{
	*pid = TID_UNNAMED;
	*evidence = (struct wait_evidence){TID_UNNAMED, WAIT_NOTED_KINDS, 0, 0};
	for (struct key_value pair; key_value_next(&cur, &pair);) {
		if (slice_is(pair.key, "pid"))
			*pid = key_value_pid(&pair);
		else if (slice_is(pair.key, "on"))
			evidence->peer = key_value_pid(&pair);
		else if (slice_is(pair.key, "how"))
			evidence->kind = kind_named(pair.value);
		else if (slice_is(pair.key, "from_ns"))
			evidence->from_ns = key_value_number(&pair);
		else if (slice_is(pair.key, "until_ns"))
			evidence->until_ns = key_value_number(&pair);
	}
	if (!cursor_at_end(&cur) || *pid == TID_UNNAMED)
		return false;
	if (evidence->kind == WAIT_NOTED_KINDS) {
		*pid = TID_UNNAMED;
		return true;
	}
	return evidence->peer != TID_UNNAMED && evidence->from_ns >= 0 && evidence->until_ns >= evidence->from_ns;
}

/* A cause that only a later release knows is an unknown one. */
static enum cause blocked_cause_named(struct slice name)
{
	enum cause cause = 0;
	while (cause < CAUSE_UNKNOWN && !(cause_is_blocked(cause) && slice_is(name, cause_name(cause))))
		cause++;
	return cause;
}

bool wait_notes_parse_blocked(struct cursor cur, struct buffer *text, struct event *event)
{
	struct blocked_time *time = &event->blocked;
	*time = (struct blocked_time){CAUSE_UNKNOWN, .until_ns = UNKNOWN, .ns = INT64_MAX, .count = 1};
	text->length = 0;
	for (struct key_value pair; key_value_next(&cur, &pair);) {
		int64_t number = key_value_number(&pair);
		if (slice_is(pair.key, "pid"))
			event->tid = key_value_pid(&pair);
		else if (slice_is(pair.key, "cause"))
			time->cause = blocked_cause_named(pair.value);
		else if (slice_is(pair.key, "on") && !text->length)
			key_value_add_text(&pair, text);
		else if (slice_is(pair.key, "from_ns"))
			time->from_ns = number;
		else if (slice_is(pair.key, "until_ns"))
			time->until_ns = number;
		else if (slice_is(pair.key, "ns"))
			time->ns = number;
		else if (slice_is(pair.key, "count"))
			time->count = (uint32_t)MIN(MAX(number, 0), UINT32_MAX);
		else if (slice_is(pair.key, "open"))
			time->is_open = number > 0;
	}
	text->length = redact_in_place(text->data, text->length, REDACT_NAME);
	time->on = buffer_slice(text);
	return cursor_at_end(&cur) && event->tid != TID_UNNAMED && time->from_ns >= 0 &&
	       time->until_ns >= time->from_ns && time->ns >= 0;
}
