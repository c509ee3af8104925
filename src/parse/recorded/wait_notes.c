#include "wait_notes.h"

#include "event/event.h"
#include "key_values.h"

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
