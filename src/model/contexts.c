#include "contexts.h"

#define MIN_SWEEP_COUNT 1024

/* The script stack, if there is one, and then the strings follow it in the same allocation. */
struct shared_context {
	struct exec_context context;
	size_t references;
};

const struct exec_context *context_retain(const struct exec_context *context)
{
	if (context)
		((struct shared_context *)context)->references++;
	return context;
}

void context_release(const struct exec_context *context)
{
	struct shared_context *shared = (struct shared_context *)context;
	if (shared && --shared->references == 0)
		free(shared);
}

static void add_number(struct buffer *key, uint64_t number)
{
	buffer_add(key, (struct slice){(const char *)&number, sizeof(number)});
}

/* No decoded string holds a NUL. */
static void add_string(struct buffer *key, struct slice text)
{
	buffer_add(key, text);
	buffer_add_char(key, '\0');
}

static void make_key(const struct event_context *content, struct buffer *key)
{
	key->length = 0;
	add_string(key, content->cwd);
	add_string(key, content->package);
	add_string(key, content->hook);
	for (uint32_t i = 0; i < content->frame_count; i++) {
		const struct script_frame *frame = &content->frames[i];
		add_string(key, frame->file);
		add_string(key, frame->function);
		add_number(key, frame->file_digest);
		add_number(key, (uint64_t)frame->line << 32 | frame->language << 1 | frame->is_library);
	}
}

static struct slice copy_string(struct slice text, char **room)
{
	struct slice copy = {*room, text.length};
	if (text.length)
		memcpy(*room, text.data, text.length);
	(*room)[text.length] = '\0';
	*room += text.length + 1;
	return copy;
}

/* The strings take at most `text_size` bytes. */
static const struct exec_context *create(struct arena *arena, const struct event_context *content,
                                         size_t text_size)
{
	uint32_t count = content->frame_count;
	size_t script_size = count ? sizeof(struct script_stack) + count * sizeof(struct script_frame) : 0;
	size_t size = sizeof(struct shared_context) + script_size + text_size;
	struct shared_context *shared = arena ? arena_take(arena, size) : xmalloc(size);
	struct script_stack *script = (struct script_stack *)(shared + 1);
	char *room = (char *)script + script_size;
	shared->references = arena ? 2 : 1;
	shared->context.cwd = copy_string(content->cwd, &room);
	shared->context.package = copy_string(content->package, &room);
	shared->context.hook = copy_string(content->hook, &room);
	shared->context.script = count ? script : NULL;
	if (count)
		script->count = count;
	for (uint32_t i = 0; i < count; i++) {
		script->frames[i] = content->frames[i];
		script->frames[i].file = copy_string(content->frames[i].file, &room);
		script->frames[i].function = copy_string(content->frames[i].function, &room);
	}
	return &shared->context;
}

static void sweep(struct contexts *contexts)
{
	for (const struct exec_context **entry = map_first(&contexts->by_content), **next; entry; entry = next) {
		next = map_next(entry);
		if (((const struct shared_context *)*entry)->references == 1) {
			context_release(*entry);
			map_remove(&contexts->by_content, entry);
		}
	}
	contexts->sweep_count = MAX(2 * map_count(&contexts->by_content), MIN_SWEEP_COUNT);
}

const struct exec_context *contexts_obtain(struct contexts *contexts, const struct event_context *content)
{
	if (map_count(&contexts->by_content) > contexts->sweep_count)
		sweep(contexts);
	make_key(content, &contexts->key);
	const struct exec_context **entry =
	    map_obtain(&contexts->by_content, buffer_slice(&contexts->key), sizeof(const struct exec_context *));
	if (!*entry)
		*entry = create(contexts->arena, content, contexts->key.length);
	return context_retain(*entry);
}

void contexts_deinit(struct contexts *contexts)
{
	for (const struct exec_context **entry = map_first(&contexts->by_content); entry; entry = map_next(entry))
		context_release(*entry);
	map_deinit(&contexts->by_content);
	buffer_deinit(&contexts->key);
}
