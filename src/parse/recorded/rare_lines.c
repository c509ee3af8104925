/* Reads the recorder's lines that most execs do not have. They are parsed in order, on one thread. */
#include "base/signals.h"
#include "key_values.h"
#include "recorder_lines.h"
#include "secret/redact.h"

#define MAX_CORES 1000000

static bool accept_machine(struct recorder_lines *reader, struct cursor cur)
{
	for (struct key_value pair; key_value_next(&cur, &pair);) {
		struct cursor value = cursor_from_slice(pair.value);
		int64_t billionths;
		if (slice_is(pair.key, "cores") && columns_take_seconds(&value, &billionths) && cursor_at_end(&value) &&
		    billionths >= 1000000 && billionths / 1000000000 <= MAX_CORES)
			reader->facts->millicores = billionths / 1000000;
		else if (slice_is(pair.key, "other_cpu_ns"))
			reader->facts->other_cpu_ns = key_value_number(&pair);
	}
	return cursor_at_end(&cur);
}

static bool accept_format(struct recorder_lines *reader, struct cursor cur)
{
	int64_t version;
	if (!cursor_decimal(&cur, &version))
		return false;
	reader->facts->from_recorder |= version > 0;
	return true;
}

static bool accept_file(struct recorder_lines *reader, struct cursor cur, int64_t time_ns)
{
	AUTO_BUFFER struct buffer path = {0};
	struct event event = {EVENT_FILE, .time_ns = time_ns, .file = {.inode = UNKNOWN, .mtime_ns = UNKNOWN}};
	for (struct key_value pair; key_value_next(&cur, &pair);) {
		if (slice_is(pair.key, "pid"))
			event.tid = key_value_pid(&pair);
		else if (slice_is(pair.key, "inode"))
			event.file.inode = key_value_number(&pair);
		else if (slice_is(pair.key, "mtime_ns"))
			event.file.mtime_ns = key_value_number(&pair);
		else if (slice_is(pair.key, "path") && pair.value.length)
			key_value_add_text(&pair, &path);
	}
	path.length = redact_in_place(path.data, path.length, REDACT_FOLDER);
	event.file.path = buffer_slice(&path);
	if (event.tid == TID_UNNAMED || event.file.inode == UNKNOWN || event.file.mtime_ns == UNKNOWN ||
	    !cursor_at_end(&cur))
		return false;
	recorder_lines_emit(reader, &event);
	return true;
}

/* A cause that only a later release knows is an unknown one. */
static enum cause blocked_cause_named(struct slice name)
{
	enum cause cause = 0;
	while (cause < CAUSE_UNKNOWN && !(cause_is_blocked(cause) && slice_is(name, cause_name(cause))))
		cause++;
	return cause;
}

static bool accept_blocked(struct recorder_lines *reader, struct cursor cur)
{
	AUTO_BUFFER struct buffer on = {0};
	struct event event = {EVENT_BLOCKED};
	struct blocked_time *time = &event.blocked;
	*time = (struct blocked_time){CAUSE_UNKNOWN, .until_ns = UNKNOWN, .ns = INT64_MAX, .count = 1};
	for (struct key_value pair; key_value_next(&cur, &pair);) {
		int64_t number = key_value_number(&pair);
		if (slice_is(pair.key, "pid"))
			event.tid = key_value_pid(&pair);
		else if (slice_is(pair.key, "cause"))
			time->cause = blocked_cause_named(pair.value);
		else if (slice_is(pair.key, "on") && !on.length)
			key_value_add_text(&pair, &on);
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
	on.length = redact_in_place(on.data, on.length, REDACT_NAME);
	time->on = buffer_slice(&on);
	if (!cursor_at_end(&cur) || event.tid == TID_UNNAMED || time->from_ns < 0 ||
	    time->until_ns < time->from_ns || time->ns < 0)
		return false;
	recorder_lines_emit(reader, &event);
	return true;
}

static bool accept_jobs(struct recorder_lines *reader, struct cursor cur, int64_t time_ns)
{
	struct event event = {EVENT_CONTEXT, TID_UNNAMED, time_ns, .context = {.jobs = {0}}};
	for (struct key_value pair; key_value_next(&cur, &pair);) {
		if (slice_is(pair.key, "pid"))
			event.tid = key_value_pid(&pair);
		else if (slice_is(pair.key, "limit"))
			event.context.jobs.jobs = key_value_positive(&pair);
		for (enum job_source source = 0; slice_is(pair.key, "source") && source < JOB_SOURCE_COUNT; source++)
			if (slice_is(pair.value, job_source_name(source)))
				event.context.jobs.source = source;
	}
	if (event.tid != TID_UNNAMED)
		recorder_lines_emit(reader, &event);
	return event.tid != TID_UNNAMED && cursor_at_end(&cur);
}

/* A reason that only a later release knows is skipped. */
static bool accept_let_go(struct recorder_lines *reader, struct cursor cur, int64_t time_ns)
{
	struct event event = {EVENT_LET_GO, TID_UNNAMED, time_ns};
	for (struct key_value pair; key_value_next(&cur, &pair);) {
		if (slice_is(pair.key, "pid"))
			event.tid = key_value_pid(&pair);
		for (enum let_go reason = LET_GO_NO + 1; slice_is(pair.key, "why") && reason < LET_GO_COUNT; reason++)
			if (slice_is(pair.value, let_go_name(reason)))
				event.let_go = reason;
	}
	if (event.tid != TID_UNNAMED && event.let_go)
		recorder_lines_emit(reader, &event);
	return event.tid != TID_UNNAMED && cursor_at_end(&cur);
}

static bool accept_time(struct recorder_lines *reader, struct cursor cur)
{
	int64_t epoch_ns = UNKNOWN;
	struct slice cancelled_by = {0};
	for (struct key_value pair; key_value_next(&cur, &pair);) {
		if (slice_is(pair.key, "epoch_ns"))
			epoch_ns = key_value_number(&pair);
		else if (slice_is(pair.key, "cancelled_by"))
			cancelled_by = pair.value;
	}
	reader->latest_epoch_ns = MAX(reader->latest_epoch_ns, epoch_ns);
	if (cancelled_by.length && epoch_ns != UNKNOWN) {
		reader->cancelled_epoch_ns = epoch_ns;
		reader->facts->cancel_signal = signal_from_name(cancelled_by);
	}
	return cursor_at_end(&cur);
}

void recorder_lines_finish(struct recorder_lines *reader)
{
	struct log_facts *facts = reader->facts;
	if (facts->epoch_ns == UNKNOWN)
		return;
	facts->last_ns = MAX(facts->last_ns, reader->latest_epoch_ns - facts->epoch_ns);
	facts->cancelled_ns = MAX(reader->cancelled_epoch_ns - facts->epoch_ns, 0);
}

bool recorder_lines_accept_rare(struct recorder_lines *reader, struct slice rest, int64_t time_ns)
{
	struct slice kind = {0};
	slice_split(&rest, ' ', &kind);
	if (slice_is(kind, "object"))
		return stack_table_note_object(reader->stacks, rest);
	if (slice_is(kind, "name"))
		return stack_table_note_name(reader->stacks, rest);
	if (slice_is(kind, "blocked"))
		return accept_blocked(reader, cursor_from_slice(rest));
	if (slice_is(kind, "file"))
		return accept_file(reader, cursor_from_slice(rest), time_ns);
	if (slice_is(kind, "let_go"))
		return accept_let_go(reader, cursor_from_slice(rest), time_ns);
	if (slice_is(kind, "time"))
		return accept_time(reader, cursor_from_slice(rest));
	if (slice_is(kind, "jobs"))
		return accept_jobs(reader, cursor_from_slice(rest), time_ns);
	if (slice_is(kind, "machine"))
		return accept_machine(reader, cursor_from_slice(rest));
	if (slice_is(kind, "format") || slice_is(kind, "masked"))
		reader->facts->is_masked = slice_is(kind, "masked");
	if (slice_is(kind, "format"))
		return accept_format(reader, cursor_from_slice(rest));
	/* A valid line of one of these kinds would have been parsed, so this one is damaged. */
	reader->lacks_frame |= slice_is(kind, "script");
	return !slice_is(kind, "script") && !slice_is(kind, "context") && !slice_is(kind, "usage") &&
	       !slice_is(kind, "wait");
}
