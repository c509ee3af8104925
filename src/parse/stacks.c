#include "parse/stacks.h"

#include "base/buffer.h"
#include "base/cursor.h"
#include "base/map.h"
#include "base/vector.h"
#include "parse/frame.h"

struct location_list VECTOR_OF(struct source_location);

/* The latest stack made from one text, which its slices point into. */
struct interned {
	struct stack *stack;
	uint64_t checked_at; /* the table's `object_notes` when its build ids were last known to hold */
};

struct stack_table {
	struct map by_text; /* struct interned */
	VECTOR(struct stack *) stacks;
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
		if (!slice_equals(stack->frames[i].build_id, build_id_of(table, &stack->frames[i])))
			return false;
	return true;
}

/* One allocation holds the frames and then their locations. */
static struct stack *parse_stack(const struct stack_table *table, struct slice lines)
{
	size_t line_count = 0, location_count = 0;
	struct slice text;
	for (struct slice rest = lines; slice_split(&rest, '\n', &text); line_count++)
		location_count += slice_find(text, "] ") != NULL; /* no location without text after the address */

	struct stack *stack = xcalloc(1, sizeof(*stack) + line_count * sizeof(struct frame) +
	                                     location_count * sizeof(struct source_location));
	struct source_location *next_location = (struct source_location *)&stack->frames[line_count];
	struct frame_line previous = {0};
	while (slice_split(&lines, '\n', &text)) {
		struct frame_line line = frame_line_parse(text);
		if (!frame_line_continues(&previous, &line)) {
			line.frame.build_id = build_id_of(table, &line.frame);
			line.frame.given.items = next_location;
			stack->frames[stack->count++] = line.frame;
		}
		if (frame_line_has_location(&line)) {
			*next_location++ = line.location;
			stack->frames[stack->count - 1].given.count++;
		}
		previous = line;
	}
	return stack;
}

const struct stack *stack_table_intern(struct stack_table *table, struct slice lines)
{
	struct interned *entry = map_obtain(&table->by_text, lines, sizeof(*entry));
	if (!entry->stack ||
	    (entry->checked_at != table->object_notes && !has_current_build_ids(table, entry->stack))) {
		entry->stack = parse_stack(table, map_key(entry));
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
	VECTOR_EACH(stack, &table->stacks) {
		for (struct frame *frame = (*stack)->frames; frame < (*stack)->frames + (*stack)->count; frame++) {
			const struct location_list *name = map_find(&table->names, name_key(table, frame));
			if (name)
				frame->given = (struct source_locations){name->items, name->count};
		}
	}
}
