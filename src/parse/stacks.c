#include "parse/stacks.h"

#include "base/buffer.h"
#include "base/cursor.h"
#include "base/map.h"
#include "base/vector.h"
#include "parse/frame.h"

struct location_list VECTOR_OF(struct source_location);

/* The latest stack made from one text. */
struct interned {
	struct stack *stack;
	uint64_t checked_at; /* the table's `object_notes` when its build ids were last known to be current */
};

struct stack_table {
	struct map by_text; /* struct interned */
	VECTOR(struct stack *) stacks;
	struct map frames_by_text; /* the latest struct frame * made from the text */
	VECTOR(struct frame *) frames;
	struct map build_ids; /* path -> struct slice */
	uint64_t object_notes;
	struct map names; /* see name_key() -> struct location_list */
	struct map texts; /* what the notes point into */
	struct buffer key;
};

struct stack_table *stack_table_create(void)
{
	return xcalloc(1, sizeof(struct stack_table));
}

void stack_table_destroy(struct stack_table *table)
{
	if (!table)
		return;
	VECTOR_EACH(stack, &table->stacks)
		free(*stack);
	VECTOR_FREE(&table->stacks);
	VECTOR_EACH(frame, &table->frames)
		free(*frame);
	VECTOR_FREE(&table->frames);
	map_deinit(&table->frames_by_text);
	for (struct location_list *name = map_first(&table->names); name; name = map_next(name))
		VECTOR_FREE(name);
	map_deinit(&table->by_text);
	map_deinit(&table->build_ids);
	map_deinit(&table->names);
	map_deinit(&table->texts);
	buffer_deinit(&table->key);
	free(table);
}

static struct slice build_id_of(const struct stack_table *table, const struct frame *frame)
{
	const struct slice *id = map_find(&table->build_ids, frame->object);
	return id ? *id : (struct slice){0};
}

static bool has_current_build_ids(const struct stack_table *table, const struct stack *stack)
{
	for (uint32_t i = 0; i < stack->count; i++)
		if (!slice_equals(stack->frames[i]->build_id, build_id_of(table, stack->frames[i])))
			return false;
	return true;
}

static size_t count_lines(struct slice lines)
{
	size_t count = 0;
	for (struct slice line; slice_split(&lines, '\n', &line);)
		count++;
	return count;
}

/* Takes one line, and those that repeat it for inlined calls. */
static bool take_frame_text(struct slice *lines, struct slice *text)
{
	if (!slice_split(lines, '\n', text))
		return false;
	for (struct slice last = *text, next; frame_line_may_continue(last); last = next) {
		struct slice rest = *lines;
		if (!slice_split(&rest, '\n', &next))
			break;
		struct frame_line line = frame_line_parse(last), next_line = frame_line_parse(next);
		if (!frame_line_continues(&line, &next_line))
			break;
		*text = slice_between(text->data, slice_end(next));
		*lines = rest;
	}
	return true;
}

/* One allocation holds the frame and then its locations. */
static struct frame *parse_frame(struct slice text)
{
	struct frame *frame = xmalloc(sizeof(*frame) + count_lines(text) * sizeof(struct source_location));
	struct source_location *locations = (struct source_location *)(frame + 1);
	struct slice line_text = text;
	slice_split(&text, '\n', &line_text);
	struct frame_line line = frame_line_parse(line_text);
	*frame = line.frame;
	frame->given.items = locations;
	for (;; line = frame_line_parse(line_text)) {
		if (frame_line_has_location(&line))
			locations[frame->given.count++] = line.location;
		if (!slice_split(&text, '\n', &line_text))
			return frame;
	}
}

static const struct frame *intern_frame(struct stack_table *table, struct slice text)
{
	struct frame **latest = map_obtain(&table->frames_by_text, text, sizeof(struct frame *));
	if (*latest && (!table->object_notes || slice_equals((*latest)->build_id, build_id_of(table, *latest))))
		return *latest;
	struct frame *frame = parse_frame(map_key(latest));
	frame->build_id = build_id_of(table, frame);
	frame->index = (uint32_t)table->frames.count;
	VECTOR_PUSH(&table->frames, frame);
	return *latest = frame;
}

static struct stack *parse_stack(struct stack_table *table, struct slice lines)
{
	struct stack *stack = xcalloc(1, sizeof(*stack) + count_lines(lines) * sizeof(struct frame *));
	for (struct slice text; take_frame_text(&lines, &text);)
		stack->frames[stack->count++] = intern_frame(table, text);
	return stack;
}

const struct stack *stack_table_intern(struct stack_table *table, struct slice lines)
{
	struct interned *entry = map_obtain(&table->by_text, lines, sizeof(*entry));
	if (!entry->stack ||
	    (entry->checked_at != table->object_notes && !has_current_build_ids(table, entry->stack))) {
		entry->stack = parse_stack(table, lines);
		entry->stack->index = (uint32_t)table->stacks.count;
		VECTOR_PUSH(&table->stacks, entry->stack);
	}
	entry->checked_at = table->object_notes;
	return entry->stack;
}

bool stack_table_note_object(struct stack_table *table, struct slice text)
{
	struct slice id;
	if (!slice_split(&text, ' ', &id) || !id.length || !text.length)
		return false;
	for (size_t i = 0; i < id.length; i++)
		if (hex_digit_value(id.data[i]) < 0)
			return false;
	*(struct slice *)map_obtain(&table->build_ids, text, sizeof(id)) = map_intern(&table->texts, id);
	table->object_notes++;
	return true;
}

static struct slice name_key(struct stack_table *table, const struct frame *frame)
{
	table->key.length = 0;
	buffer_add(&table->key, (struct slice){(const char *)&frame->address, sizeof(frame->address)});
	buffer_add(&table->key, frame->object);
	return buffer_slice(&table->key);
}

bool stack_table_note_name(struct stack_table *table, struct slice text)
{
	struct frame_line line = frame_line_parse(map_intern(&table->texts, text));
	if (line.frame.kind == FRAME_NOTE)
		return false;
	if (!frame_line_has_location(&line))
		return true;
	struct location_list *name = map_obtain(&table->names, name_key(table, &line.frame), sizeof(*name));
	if (name->count && !name->items[name->count - 1].inlined)
		name->count = 0;
	VECTOR_PUSH(name, line.location);
	return true;
}

void stack_table_finish(struct stack_table *table)
{
	if (!map_count(&table->names))
		return;
	VECTOR_EACH(frame, &table->frames) {
		const struct location_list *name = map_find(&table->names, name_key(table, *frame));
		if (name)
			(*frame)->given = (struct source_locations){name->items, name->count};
	}
}
