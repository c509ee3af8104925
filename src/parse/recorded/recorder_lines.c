#include "recorder_lines.h"

#include "key_values.h"

/* The newest version of these lines that is understood here. */
#define RECORDER_FORMAT 1
/* Far more than the recorder writes for one exec. They only bound what a damaged log can cost. */
#define FRAME_LIMIT 4096
#define FRAME_TEXT_LIMIT ((size_t)1 << 20)

static bool parse_usage(struct cursor cur, struct parsed_line *parsed)
{
	usage_set_unknown(parsed->usage.usage);
	for (struct key_value pair; key_value_next(&cur, &pair);) {
		if (slice_is(pair.key, "pid"))
			parsed->other_tid = key_value_pid(&pair);
		for (size_t i = 0; i < USAGE_COUNT; i++)
			if (slice_is(pair.key, usage_metric(i).key))
				parsed->usage.usage[i] = key_value_number(&pair);
	}
	return parsed->other_tid != TID_UNNAMED && cursor_at_end(&cur);
}

/* Returns the length. */
static uint32_t add_string(struct buffer *text, const struct key_value *pair)
{
	size_t start = text->length;
	if (pair->value.length)
		key_value_add_text(pair, text);
	return (uint32_t)(text->length - start);
}

static uint32_t add_absolute_path(struct buffer *text, const struct key_value *pair)
{
	uint32_t length = add_string(text, pair);
	if (!length || text->data[text->length - length] == '/')
		return length;
	text->length -= length;
	return 0;
}

static bool parse_context(struct cursor cur, struct buffer *text, struct parsed_line *parsed)
{
	struct key_value cwd = {0}, package = {0}, hook = {0};
	int64_t secrets_id = 0;
	for (struct key_value pair; key_value_next(&cur, &pair);) {
		if (slice_is(pair.key, "pid"))
			parsed->other_tid = key_value_pid(&pair);
		else if (slice_is(pair.key, "cwd"))
			cwd = pair;
		else if (slice_is(pair.key, "package"))
			package = pair;
		else if (slice_is(pair.key, "hook"))
			hook = pair;
		else if (slice_is(pair.key, "secrets"))
			secrets_id = key_value_number(&pair);
	}
	parsed->context.cwd_length = add_absolute_path(text, &cwd);
	parsed->context.package_length = add_string(text, &package);
	parsed->context.hook_length = add_string(text, &hook);
	parsed->context.secrets_id = (uint16_t)secrets_id;
	return parsed->other_tid != TID_UNNAMED && cursor_at_end(&cur);
}

/* SCRIPT_LANGUAGE_COUNT for one that only a later release knows. */
static enum script_language language_named(struct slice name)
{
	enum script_language language = 0;
	while (language < SCRIPT_LANGUAGE_COUNT && !slice_is(name, script_language_name(language)))
		language++;
	return language;
}

static uint64_t digest_in(const struct key_value *pair)
{
	struct cursor cur = cursor_from_slice(pair->value);
	uint64_t digest;
	return cursor_hex(&cur, &digest) && cursor_at_end(&cur) ? digest : 0;
}

static uint8_t flag_in(const struct key_value *pair)
{
	for (unsigned bit = 0; bit < SCRIPT_FLAG_COUNT; bit++)
		if (slice_is(pair->key, script_flag_name(bit)) && key_value_number(pair) > 0)
			return (uint8_t)(1U << bit);
	return 0;
}

static bool parse_script(struct cursor cur, struct buffer *text, struct parsed_line *parsed)
{
	struct script_frame_line *frame = &parsed->script;
	struct key_value file = {0}, function = {0};
	frame->language = SCRIPT_LANGUAGE_COUNT;
	for (struct key_value pair; key_value_next(&cur, &pair);) {
		if (slice_is(pair.key, "pid"))
			parsed->other_tid = key_value_pid(&pair);
		else if (slice_is(pair.key, "language"))
			frame->language = language_named(pair.value);
		else if (slice_is(pair.key, "file"))
			file = pair;
		else if (slice_is(pair.key, "line"))
			frame->line = key_value_positive(&pair);
		else if (slice_is(pair.key, "function"))
			function = pair;
		else if (slice_is(pair.key, "digest"))
			frame->file_digest = digest_in(&pair);
		else
			frame->flags |= flag_in(&pair);
	}
	frame->file_length = add_absolute_path(text, &file);
	add_string(text, &function);
	return parsed->other_tid != TID_UNNAMED && cursor_at_end(&cur);
}

static enum wait_kind wait_kind_named(struct slice name)
{
	enum wait_kind kind = 0;
	while (kind < WAIT_NOTED_KINDS && !slice_is(name, wait_kind_name(kind)))
		kind++;
	return kind;
}

/* A kind of wait that only a later release knows gets no pid, and is then skipped. */
static bool parse_wait(struct cursor cur, struct parsed_line *parsed)
{
	struct wait_evidence *evidence = &parsed->wait_evidence;
	*evidence = (struct wait_evidence){TID_UNNAMED, WAIT_NOTED_KINDS, 0, 0};
	for (struct key_value pair; key_value_next(&cur, &pair);) {
		if (slice_is(pair.key, "pid"))
			parsed->other_tid = key_value_pid(&pair);
		else if (slice_is(pair.key, "on"))
			evidence->peer = key_value_pid(&pair);
		else if (slice_is(pair.key, "how"))
			evidence->kind = wait_kind_named(pair.value);
		else if (slice_is(pair.key, "from_ns"))
			evidence->from_ns = key_value_number(&pair);
		else if (slice_is(pair.key, "until_ns"))
			evidence->until_ns = key_value_number(&pair);
	}
	if (!cursor_at_end(&cur) || parsed->other_tid == TID_UNNAMED)
		return false;
	if (evidence->kind == WAIT_NOTED_KINDS) {
		parsed->other_tid = TID_UNNAMED;
		return true;
	}
	return evidence->peer != TID_UNNAMED && evidence->from_ns >= 0 && evidence->until_ns >= evidence->from_ns;
}

void recorder_lines_parse(struct slice line, struct buffer *text, struct parsed_line *parsed)
{
	struct cursor cur = cursor_from_slice(line);
	parsed->text_offset = text->length;
	if (cursor_skip(&cur, "context "))
		parsed->kind = parse_context(cur, text, parsed) ? LINE_CONTEXT : LINE_RECORDER;
	else if (cursor_skip(&cur, "script "))
		parsed->kind = parse_script(cur, text, parsed) ? LINE_SCRIPT : LINE_RECORDER;
	else if (cursor_skip(&cur, "usage "))
		parsed->kind = parse_usage(cur, parsed) ? LINE_USAGE : LINE_RECORDER;
	else if (cursor_skip(&cur, "wait "))
		parsed->kind = parse_wait(cur, parsed) ? LINE_WAIT_NOTE : LINE_RECORDER;
	else
		parsed->kind = LINE_RECORDER;
	if (parsed->kind == LINE_RECORDER) {
		text->length = parsed->text_offset;
		buffer_add(text, line);
	}
	parsed->text_length = (uint32_t)(text->length - parsed->text_offset);
}

static struct slice take_front(struct slice *rest, size_t length)
{
	struct slice front = slice_take(*rest, length);
	*rest = slice_drop(*rest, length);
	return front;
}

void recorder_lines_flush(struct recorder_lines *reader, int64_t time_ns)
{
	if (reader->gathered_pid == TID_UNNAMED)
		return;
	struct event event = {EVENT_CONTEXT, reader->gathered_pid, time_ns,
	                      .context = {.frames = reader->frames.items}};
	struct slice rest = buffer_slice(&reader->context_text);
	event.context.cwd = take_front(&rest, reader->context.cwd_length);
	event.context.package = take_front(&rest, reader->context.package_length);
	event.context.hook = take_front(&rest, reader->context.hook_length);
	event.context.secrets_id = reader->context.secrets_id;
	event.context.frame_count = reader->lacks_frame ? 0 : (uint32_t)reader->frames.count;
	rest = buffer_slice(&reader->frame_text);
	VECTOR_EACH(frame, &reader->frames) {
		frame->file = take_front(&rest, frame->file.length);
		frame->function = take_front(&rest, frame->function.length);
	}
	recorder_lines_emit(reader, &event);
	reader->gathered_pid = TID_UNNAMED;
	reader->context_text.length = reader->frame_text.length = reader->frames.count = 0;
	reader->lacks_frame = false;
	reader->context.secrets_id = 0;
}

static void gather(struct recorder_lines *reader, const struct parsed_line *parsed, struct slice text,
                   int64_t time_ns)
{
	if (parsed->other_tid != reader->gathered_pid)
		recorder_lines_flush(reader, time_ns);
	reader->gathered_pid = parsed->other_tid;
	const struct script_frame_line *line = &parsed->script;
	if (parsed->kind == LINE_CONTEXT) {
		reader->context = parsed->context;
		reader->context_text.length = 0;
		buffer_add(&reader->context_text, text);
	} else if (line->language == SCRIPT_LANGUAGE_COUNT || reader->frames.count == FRAME_LIMIT ||
	           reader->frame_text.length > FRAME_TEXT_LIMIT) {
		reader->lacks_frame = true;
	} else {
		buffer_add(&reader->frame_text, text);
		*VECTOR_ADD(&reader->frames) = (struct script_frame){
		    line->language,    line->line, {NULL, line->file_length}, {NULL, text.length - line->file_length},
		    line->file_digest, line->flags};
	}
}

bool recorder_lines_accept(struct recorder_lines *reader, const struct parsed_line *parsed, struct slice text,
                           int64_t time_ns)
{
	if (parsed->kind == LINE_RECORDER)
		return recorder_lines_accept_rare(reader, text, time_ns);
	if (parsed->kind == LINE_USAGE)
		recorder_lines_emit(reader,
		                    &(struct event){EVENT_USAGE, parsed->other_tid, time_ns, .usage = parsed->usage});
	else if (parsed->kind != LINE_WAIT_NOTE)
		gather(reader, parsed, text, time_ns);
	else if (parsed->other_tid != TID_UNNAMED)
		recorder_lines_emit(reader, &(struct event){EVENT_WAIT_EVIDENCE, parsed->other_tid, time_ns,
		                                            .wait_evidence = parsed->wait_evidence});
	return true;
}

void recorder_lines_deinit(struct recorder_lines *reader)
{
	buffer_deinit(&reader->context_text);
	buffer_deinit(&reader->frame_text);
	VECTOR_FREE(&reader->frames);
}

struct error *recorder_lines_check_format(struct slice line)
{
	struct cursor cur = cursor_from_slice(line);
	int64_t version;
	if (!cursor_skip(&cur, "format ") || !cursor_decimal(&cur, &version) || version <= RECORDER_FORMAT)
		return NULL;
	return error_format(
	    "the log was recorded in format %lld, and this exectime reads up to %d; upgrade exectime",
	    (long long)version, RECORDER_FORMAT);
}
