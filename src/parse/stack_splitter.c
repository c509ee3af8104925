#include "parse/stack_splitter.h"

#include "base/map.h"
#include "columns.h"
#include "parse/frame.h"
#include "parse/stacks.h"
#include "readers.h"
#include "recorded/recorder_lines.h"
#include "wrappers.h"

#define READ_SIZE ((size_t)256 << 10)
/* Past these, a line is not a frame and is passed on in parts, and a stack is split. */
#define MAX_LINE_LENGTH ((size_t)1 << 20)
#define MAX_STACK_LENGTH ((size_t)4 << 20)

struct stack_splitter {
	struct stack_splitter_sink sink;
	struct stack_table *stacks;
	struct map object_notes; /* path -> the latest note on it, which every new table needs */
	struct map texts;
	struct layout layout;
	struct regex *wrapper;
	struct error *refusal; /* of a format that is too new, until the read that found it returns */
	bool is_a_log, is_mid_line;
	struct buffer unread, frames;
	struct buffer first_text;
	struct buffer last_columns; /* how the last line that may have a stack starts */
};

struct stack_splitter *stack_splitter_create(struct stack_splitter_sink sink)
{
	struct stack_splitter *splitter = xmalloc(sizeof(*splitter));
	*splitter = (struct stack_splitter){sink, stack_table_create()};
	return splitter;
}

void stack_splitter_destroy(struct stack_splitter *splitter)
{
	stack_table_destroy(splitter->stacks);
	map_deinit(&splitter->object_notes);
	map_deinit(&splitter->texts);
	layout_deinit(&splitter->layout);
	regex_destroy(splitter->wrapper);
	buffer_deinit(&splitter->unread);
	buffer_deinit(&splitter->frames);
	buffer_deinit(&splitter->first_text);
	buffer_deinit(&splitter->last_columns);
	free(splitter);
}

bool stack_splitter_saw_log(const struct stack_splitter *splitter)
{
	return splitter->is_a_log;
}

struct error *stack_splitter_require_log(const struct stack_splitter *splitter, const char *name)
{
	return splitter->is_a_log ? NULL : reader_reject(name, buffer_slice(&splitter->first_text));
}

void stack_splitter_name_stacks(struct stack_splitter *splitter)
{
	stack_table_finish(splitter->stacks);
}

void stack_splitter_forget_stacks(struct stack_splitter *splitter)
{
	stack_table_destroy(splitter->stacks);
	splitter->stacks = stack_table_create();
	for (const struct slice *note = map_first(&splitter->object_notes); note; note = map_next(note))
		stack_table_note_object(splitter->stacks, *note);
}

static void end_stack(struct stack_splitter *splitter)
{
	if (!splitter->frames.length)
		return;
	struct columns columns;
	bool has_columns = columns_parse(&splitter->layout, buffer_slice(&splitter->last_columns), &columns);
	splitter->sink.on_stack(splitter->sink.context,
	                        stack_table_intern(splitter->stacks, buffer_slice(&splitter->frames)),
	                        has_columns ? columns.tid : 0,
	                        has_columns && splitter->layout.clock == CLOCK_EPOCH ? columns.stamp : UNKNOWN);
	splitter->frames.length = 0;
}

static void add_frame(struct stack_splitter *splitter, struct slice text)
{
	if (splitter->frames.length > MAX_STACK_LENGTH)
		end_stack(splitter);
	buffer_add(&splitter->frames, slice_trim(text));
	buffer_add_char(&splitter->frames, '\n');
}

static void add_text(struct stack_splitter *splitter, struct slice text)
{
	end_stack(splitter);
	splitter->sink.on_text(splitter->sink.context, text);
}

static void take_note(struct stack_splitter *splitter, struct cursor cur)
{
	struct slice id, path;
	if (!splitter->refusal)
		splitter->refusal = recorder_lines_check_format(cursor_rest(&cur));
	if (cursor_skip(&cur, "name ")) {
		stack_table_note_name(splitter->stacks, slice_trim(cursor_rest(&cur)));
	} else if (cursor_skip(&cur, "object ")) {
		struct slice note = path = slice_trim(cursor_rest(&cur));
		if (stack_table_note_object(splitter->stacks, note) && slice_split(&path, ' ', &id))
			*(struct slice *)map_obtain(&splitter->object_notes, path, sizeof(note)) =
			    map_intern(&splitter->texts, note);
	}
}

/* Under -qq the stack of a dying task starts wherever another task's line has got to. */
static const char *find_glued_frame(struct slice line)
{
	const char *start = slice_find(line, " > /") ? slice_find_last(line, " > /") : NULL;
	if (!start)
		return NULL;
	struct slice text = slice_trim(slice_between(start + strlen(" > "), slice_end(line)));
	struct frame_line parsed = frame_line_parse(text);
	bool is_frame = parsed.frame.kind == FRAME_OBJECT && !slice_find(text, "\"") &&
	                (slice_ends_with(parsed.frame.text, "]") || parsed.location.line);
	return is_frame ? start : NULL;
}

/* `line` ends in its newline. */
static void visit_line(struct stack_splitter *splitter, struct slice line)
{
	struct cursor cur = cursor_from_slice(line);
	cursor_skip_blanks(&cur);
	if (cursor_skip(&cur, "> ") && (splitter->frames.length || slice_find(line, " [0x"))) {
		add_frame(splitter, cursor_rest(&cur));
		return;
	}
	const char *glued = find_glued_frame(line);
	add_text(splitter, glued ? slice_between(line.data, glued) : line);
	if (glued) {
		add_frame(splitter, slice_between(glued + strlen(" > "), slice_end(line)));
	} else if (cursor_skip(&cur, "* exectime ")) {
		take_note(splitter, cur);
	} else if (cursor_peek(&cur) != '|') {
		splitter->last_columns.length = 0;
		buffer_add(&splitter->last_columns, slice_take(line, COLUMNS_LENGTH));
	}
}

static void look_for_layout(struct stack_splitter *splitter, struct slice text, bool is_last)
{
	if (!splitter->first_text.length)
		buffer_add(&splitter->first_text, slice_take(text, READ_SIZE));
	splitter->is_a_log =
	    layout_detect(is_last ? buffer_slice(&splitter->first_text) : text, is_last, &splitter->layout);
	if (splitter->layout.wrapper)
		splitter->wrapper = regex_create_builtin(splitter->layout.wrapper);
}

static void visit_text(struct stack_splitter *splitter, char *text, size_t length)
{
	if (splitter->layout.decorated)
		length = wrappers_strip_decoration(text, length);
	if (splitter->wrapper)
		length = wrappers_strip_prefix(splitter->wrapper, text, length);
	for (struct cursor cur = {text, text + length}; !cursor_at_end(&cur);) {
		const char *start = cur.at;
		bool is_ended = cursor_skip_past(&cur, '\n');
		if (!is_ended)
			cur.at = cur.end;
		if (is_ended && !splitter->is_mid_line)
			visit_line(splitter, slice_between(start, cur.at));
		else
			add_text(splitter, slice_between(start, cur.at));
		splitter->is_mid_line = !is_ended;
	}
}

struct error *stack_splitter_read(struct stack_splitter *splitter, struct source *source, size_t *count)
{
	struct buffer *unread = &splitter->unread;
	TRY(source_read(source, buffer_reserve(unread, READ_SIZE), READ_SIZE, count));
	const char *newline = memrchr(unread->data + unread->length, '\n', *count);
	unread->length += *count;
	size_t ready = newline ? (size_t)(newline + 1 - unread->data) : 0;
	if (!*count || (!newline && unread->length > MAX_LINE_LENGTH))
		ready = unread->length;

	if (!splitter->is_a_log && (ready || !*count))
		look_for_layout(splitter, (struct slice){unread->data, ready}, !*count);
	visit_text(splitter, unread->data, ready);
	unread->length -= ready;
	memmove(unread->data, unread->data + ready, unread->length);
	if (!*count) {
		end_stack(splitter);
		splitter->is_mid_line = false;
	}
	struct error *refusal = splitter->refusal;
	splitter->refusal = NULL;
	return refusal;
}
