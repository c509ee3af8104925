#include "parse/stack_splitter.h"

#include "base/map.h"
#include "columns.h"
#include "parse/frame.h"
#include "parse/stacks.h"
#include "readers.h"
#include "wrappers.h"

#define READ_SIZE ((size_t)256 << 10)
/* Past these, a line is no frame and is passed on in parts, and a stack is split. */
#define LONGEST_LINE ((size_t)1 << 20)
#define LONGEST_STACK ((size_t)4 << 20)
#define COLUMNS_LENGTH 160

struct passages {
	struct passage_sink sink;
	struct stack_table *stacks;
	struct map object_notes; /* path -> the latest note on it, which every new table needs */
	struct map texts;
	struct layout layout;
	struct regex *wrapper;
	bool is_a_log, is_mid_line;
	struct buffer unread, frames;
	struct buffer first_text;
	struct buffer last_columns; /* how the last line that may have a stack starts */
};

struct passages *passages_create(struct passage_sink sink)
{
	struct passages *passages = xmalloc(sizeof(*passages));
	*passages = (struct passages){sink, stack_table_create()};
	return passages;
}

void passages_destroy(struct passages *passages)
{
	stack_table_destroy(passages->stacks);
	map_deinit(&passages->object_notes);
	map_deinit(&passages->texts);
	layout_deinit(&passages->layout);
	regex_destroy(passages->wrapper);
	buffer_deinit(&passages->unread);
	buffer_deinit(&passages->frames);
	buffer_deinit(&passages->first_text);
	buffer_deinit(&passages->last_columns);
	free(passages);
}

bool passages_are_a_log(const struct passages *passages)
{
	return passages->is_a_log;
}

struct error *passages_check(const struct passages *passages, const char *name)
{
	return passages->is_a_log ? NULL : reader_reject(name, buffer_slice(&passages->first_text));
}

void passages_name_stacks(struct passages *passages)
{
	stack_table_finish(passages->stacks);
}

void passages_forget_stacks(struct passages *passages)
{
	stack_table_destroy(passages->stacks);
	passages->stacks = stack_table_create();
	for (const struct slice *note = map_first(&passages->object_notes); note; note = map_next(note))
		stack_table_note_object(passages->stacks, *note);
}

static void end_stack(struct passages *passages)
{
	if (!passages->frames.length)
		return;
	struct columns columns;
	bool has_columns = columns_parse(&passages->layout, buffer_slice(&passages->last_columns), &columns);
	passages->sink.on_stack(passages->sink.context,
	                        stack_table_intern(passages->stacks, buffer_slice(&passages->frames)),
	                        has_columns ? columns.tid : 0,
	                        has_columns && passages->layout.clock == CLOCK_EPOCH ? columns.stamp : UNKNOWN);
	passages->frames.length = 0;
}

static void add_frame(struct passages *passages, struct slice text)
{
	if (passages->frames.length > LONGEST_STACK)
		end_stack(passages);
	buffer_add(&passages->frames, slice_trim(text));
	buffer_add_char(&passages->frames, '\n');
}

static void add_text(struct passages *passages, struct slice text)
{
	end_stack(passages);
	passages->sink.on_text(passages->sink.context, text);
}

static void take_note(struct passages *passages, struct cursor cur)
{
	struct slice id, path;
	if (cursor_skip(&cur, "name ")) {
		stack_table_note_name(passages->stacks, slice_trim(cursor_rest(&cur)));
	} else if (cursor_skip(&cur, "object ")) {
		struct slice note = path = slice_trim(cursor_rest(&cur));
		if (stack_table_note_object(passages->stacks, note) && slice_split(&path, ' ', &id))
			*(struct slice *)map_obtain(&passages->object_notes, path, sizeof(note)) =
			    map_intern(&passages->texts, note);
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
static void visit_line(struct passages *passages, struct slice line)
{
	struct cursor cur = cursor_from_slice(line);
	cursor_skip_blanks(&cur);
	if (cursor_skip(&cur, "> ") && (passages->frames.length || slice_find(line, " [0x"))) {
		add_frame(passages, cursor_rest(&cur));
		return;
	}
	const char *glued = find_glued_frame(line);
	add_text(passages, glued ? slice_between(line.data, glued) : line);
	if (glued) {
		add_frame(passages, slice_between(glued + strlen(" > "), slice_end(line)));
	} else if (cursor_skip(&cur, "* exectime ")) {
		take_note(passages, cur);
	} else if (cursor_peek(&cur) != '|') {
		passages->last_columns.length = 0;
		buffer_add(&passages->last_columns, slice_take(line, COLUMNS_LENGTH));
	}
}

static void look_for_layout(struct passages *passages, struct slice text, bool is_last)
{
	if (!passages->first_text.length)
		buffer_add(&passages->first_text, slice_take(text, READ_SIZE));
	passages->is_a_log =
	    layout_detect(is_last ? buffer_slice(&passages->first_text) : text, is_last, &passages->layout);
	if (passages->layout.wrapper)
		passages->wrapper = regex_create_builtin(passages->layout.wrapper);
}

static void visit_text(struct passages *passages, char *text, size_t length)
{
	if (passages->layout.decorated)
		length = wrappers_strip_decoration(text, length);
	if (passages->wrapper)
		length = wrappers_strip_prefix(passages->wrapper, text, length);
	for (struct cursor cur = {text, text + length}; !cursor_at_end(&cur);) {
		const char *start = cur.at;
		bool is_ended = cursor_skip_past(&cur, '\n');
		if (!is_ended)
			cur.at = cur.end;
		if (is_ended && !passages->is_mid_line)
			visit_line(passages, slice_between(start, cur.at));
		else
			add_text(passages, slice_between(start, cur.at));
		passages->is_mid_line = !is_ended;
	}
}

struct error *passages_read(struct passages *passages, struct source *source, size_t *count)
{
	struct buffer *unread = &passages->unread;
	TRY(source_read(source, buffer_reserve(unread, READ_SIZE), READ_SIZE, count));
	const char *newline = memrchr(unread->data + unread->length, '\n', *count);
	unread->length += *count;
	size_t ready = newline ? (size_t)(newline + 1 - unread->data) : 0;
	if (!*count || (!newline && unread->length > LONGEST_LINE))
		ready = unread->length;

	if (!passages->is_a_log && (ready || !*count))
		look_for_layout(passages, (struct slice){unread->data, ready}, !*count);
	visit_text(passages, unread->data, ready);
	unread->length -= ready;
	memmove(unread->data, unread->data + ready, unread->length);
	if (!*count) {
		end_stack(passages);
		passages->is_mid_line = false;
	}
	return NULL;
}
