#include "recorder_lines.h"

#include "../columns.h"
#include "key_values.h"
#include "wait_notes.h"

/* The newest version of these lines that is understood here. */
#define RECORDER_FORMAT 1
/* Far more than the recorder writes for one exec. It only bounds what a damaged log can cost. */
#define GATHERED_LIMIT ((size_t)1 << 20)
#define CORE_LIMIT 1000000

void recorder_lines_deinit(struct recorder_lines *reader)
{
	buffer_deinit(&reader->gathered);
	buffer_deinit(&reader->decoded);
	VECTOR_FREE(&reader->frames);
}

static void emit(struct recorder_lines *reader, const struct event *event)
{
	reader->sink.accept(reader->sink.context, event);
}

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
	emit(reader, &event);
	return true;
}

static bool accept_wait(struct recorder_lines *reader, struct cursor cur, int64_t time_ns)
{
	struct event event = {EVENT_WAIT_EVIDENCE, TID_UNNAMED, time_ns};
	if (!wait_notes_parse(cur, &event.tid, &event.wait_evidence))
		return false;
	if (event.tid != TID_UNNAMED)
		emit(reader, &event);
	return true;
}

static bool accept_machine(struct recorder_lines *reader, struct cursor cur)
{
	for (struct key_value pair; key_value_next(&cur, &pair);) {
		struct cursor value = cursor_from_slice(pair.value);
		int64_t billionths;
		if (slice_is(pair.key, "cores") && columns_take_seconds(&value, &billionths) && cursor_at_end(&value) &&
		    billionths >= 1000000 && billionths / 1000000000 <= CORE_LIMIT)
			reader->facts->millicores = billionths / 1000000;
	}
	return cursor_at_end(&cur);
}

/* `decoded` has room for all that is gathered, so what it holds already does not move. */
static struct slice decode(struct recorder_lines *reader, const struct key_value *pair)
{
	size_t start = reader->decoded.length;
	key_value_add_text(pair, &reader->decoded);
	return slice_drop(buffer_slice(&reader->decoded), start);
}

static struct slice decode_absolute_path(struct recorder_lines *reader, const struct key_value *pair)
{
	struct slice path = decode(reader, pair);
	return slice_starts_with(path, "/") ? path : (struct slice){0};
}

static void read_context(struct recorder_lines *reader, struct cursor cur, struct event_context *context)
{
	for (struct key_value pair; key_value_next(&cur, &pair);) {
		if (slice_is(pair.key, "cwd"))
			context->cwd = decode_absolute_path(reader, &pair);
		else if (slice_is(pair.key, "package"))
			context->package = decode(reader, &pair);
		else if (slice_is(pair.key, "hook"))
			context->hook = decode(reader, &pair);
	}
}

/* SCRIPT_LANGUAGE_COUNT for one that only a later release knows. */
static enum script_language language_named(struct slice name)
{
	enum script_language language = 0;
	while (language < SCRIPT_LANGUAGE_COUNT && !slice_is(name, script_language_name(language)))
		language++;
	return language;
}

static struct script_frame read_frame(struct recorder_lines *reader, struct cursor cur)
{
	struct script_frame frame = {SCRIPT_LANGUAGE_COUNT};
	for (struct key_value pair; key_value_next(&cur, &pair);) {
		struct cursor value = cursor_from_slice(pair.value);
		int64_t number = key_value_number(&pair);
		if (slice_is(pair.key, "language"))
			frame.language = language_named(decode(reader, &pair));
		else if (slice_is(pair.key, "file"))
			frame.file = decode_absolute_path(reader, &pair);
		else if (slice_is(pair.key, "line"))
			frame.line = number > 0 && number <= UINT32_MAX ? (uint32_t)number : 0;
		else if (slice_is(pair.key, "function"))
			frame.function = decode(reader, &pair);
		else if (slice_is(pair.key, "library"))
			frame.is_library = number > 0;
		else if (slice_is(pair.key, "digest") &&
		         !(cursor_hex(&value, &frame.file_digest) && cursor_at_end(&value)))
			frame.file_digest = 0;
	}
	return frame;
}

void recorder_lines_flush(struct recorder_lines *reader, int64_t time_ns)
{
	if (reader->gathered_pid == TID_UNNAMED)
		return;
	struct event event = {EVENT_CONTEXT, reader->gathered_pid, time_ns, .context = {.frames = NULL}};
	reader->decoded.length = reader->frames.count = 0;
	buffer_reserve(&reader->decoded, reader->gathered.length);
	bool is_whole = !reader->has_damaged_frame;
	for (struct slice rest = buffer_slice(&reader->gathered), line; slice_split(&rest, '\n', &line);) {
		struct cursor cur = cursor_from_slice(line);
		if (cursor_skip(&cur, "context ")) {
			read_context(reader, cur, &event.context);
		} else {
			VECTOR_PUSH(&reader->frames, read_frame(reader, cur));
			is_whole &= reader->frames.items[reader->frames.count - 1].language != SCRIPT_LANGUAGE_COUNT;
		}
	}
	event.context.frames = reader->frames.items;
	event.context.frame_count = is_whole ? (uint32_t)reader->frames.count : 0;
	emit(reader, &event);
	reader->gathered_pid = TID_UNNAMED;
	reader->gathered.length = 0;
	reader->has_damaged_frame = false;
}

static bool gather(struct recorder_lines *reader, struct slice line, struct cursor cur, int64_t time_ns)
{
	int32_t pid = TID_UNNAMED;
	for (struct key_value pair; key_value_next(&cur, &pair);)
		if (slice_is(pair.key, "pid"))
			pid = key_value_pid(&pair);
	if (pid != TID_UNNAMED && pid != reader->gathered_pid) {
		recorder_lines_flush(reader, time_ns);
		reader->gathered_pid = pid;
	}
	if (pid == TID_UNNAMED || !cursor_at_end(&cur) || reader->gathered.length + line.length > GATHERED_LIMIT) {
		reader->has_damaged_frame |= slice_starts_with(line, "script");
		return false;
	}
	buffer_add(&reader->gathered, line);
	buffer_add_char(&reader->gathered, '\n');
	return true;
}

struct error *recorder_lines_check_format(struct slice text)
{
	struct cursor cur = cursor_from_slice(text);
	int64_t version;
	if (!cursor_skip(&cur, "format ") || !cursor_decimal(&cur, &version) || version <= RECORDER_FORMAT)
		return NULL;
	return error_format(
	    "the log was recorded in format %lld, and this exectime reads up to %d; upgrade exectime",
	    (long long)version, RECORDER_FORMAT);
}

static bool accept_format(struct recorder_lines *reader, struct cursor cur)
{
	int64_t version;
	if (!cursor_decimal(&cur, &version))
		return false;
	reader->facts->from_recorder |= version > 0;
	return true;
}

struct error *recorder_lines_accept(struct recorder_lines *reader, struct slice text, int64_t time_ns,
                                    bool *is_readable)
{
	struct slice kind = {0}, rest = text;
	slice_split(&rest, ' ', &kind);
	struct cursor cur = cursor_from_slice(rest);
	*is_readable = true;
	if (slice_is(kind, "usage"))
		*is_readable = accept_usage(reader, cur, time_ns);
	else if (slice_is(kind, "context") || slice_is(kind, "script"))
		*is_readable = gather(reader, text, cur, time_ns);
	else if (slice_is(kind, "wait"))
		*is_readable = accept_wait(reader, cur, time_ns);
	else if (slice_is(kind, "object"))
		*is_readable = stack_table_note_object(reader->stacks, rest);
	else if (slice_is(kind, "name"))
		*is_readable = stack_table_note_name(reader->stacks, rest);
	else if (slice_is(kind, "machine"))
		*is_readable = accept_machine(reader, cur);
	else if (slice_is(kind, "format"))
		*is_readable = accept_format(reader, cur);
	return recorder_lines_check_format(text);
}
