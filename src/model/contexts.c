#include "contexts.h"

#include "secret/redact.h"

#include "site_choice.h"

#define MIN_SWEEP_COUNT 1024

/* The script stack, if there is one, and then the strings follow it in the same allocation. */
struct shared_context {
	struct exec_context context;
	size_t references;
	/* Holds the inherited site and target, or is NULL. It inherits from no other, so no chains form. */
	const struct exec_context *inherited;
	const struct exec_context *passed_on; /* the answer of contexts_inherit() for this one, once it is known */
	bool is_inheritance; /* made by contexts_inherit(); its one frame is the site, and not a stack */
};

const struct exec_context *context_retain(const struct exec_context *context)
{
	if (context)
		((struct shared_context *)context)->references++;
	return context;
}

/* An inheritance holds no other context. */
static void release_inheritance(const struct exec_context *context)
{
	struct shared_context *shared = (struct shared_context *)context;
	if (shared && --shared->references == 0)
		free(shared);
}

void context_release(const struct exec_context *context)
{
	struct shared_context *shared = (struct shared_context *)context;
	if (!shared || --shared->references)
		return;
	release_inheritance(shared->inherited);
	release_inheritance(shared->passed_on);
	free(shared);
}

static void add_number(struct buffer *key, uint64_t number)
{
	buffer_add(key, SLICE_OF_BYTES(number));
}

/* No decoded string holds a NUL. */
static void add_string(struct buffer *key, struct slice text)
{
	buffer_add(key, text);
	buffer_add_char(key, '\0');
}

static void make_key(const struct event_context *content, struct buffer *key)
{
	add_string(key, content->cwd);
	add_string(key, content->package);
	add_string(key, content->hook);
	add_number(key, (uint64_t)content->jobs.jobs << 32 | content->jobs.source);
	for (uint32_t i = 0; i < content->frame_count; i++) {
		const struct script_frame *frame = &content->frames[i];
		add_string(key, frame->file);
		add_string(key, frame->function);
		add_number(key, frame->file_digest);
		add_number(key, (uint64_t)frame->line << 32 | frame->language << 8 | frame->flags);
	}
}

static struct slice copy_string(struct slice text, enum redact_kind kind, char **room)
{
	if (text.length)
		memcpy(*room, text.data, text.length);
	struct slice copy = {*room, redact_in_place(*room, text.length, kind)};
	(*room)[copy.length] = '\0';
	*room += copy.length + 1;
	return copy;
}

/* The strings take at most `text_size` bytes. */
static struct shared_context *create(struct arena *arena, const struct event_context *content, size_t text_size)
{
	uint32_t count = content->frame_count;
	size_t script_size = count ? sizeof(struct script_stack) + count * sizeof(struct script_frame) : 0;
	size_t size = sizeof(struct shared_context) + script_size + text_size;
	struct shared_context *shared = arena ? arena_take(arena, size) : xmalloc(size);
	struct script_stack *script = (struct script_stack *)(shared + 1);
	char *room = (char *)script + script_size;
	*shared = (struct shared_context){.references = arena ? 2 : 1};
	shared->context.cwd = copy_string(content->cwd, REDACT_FOLDER, &room);
	shared->context.package = copy_string(content->package, REDACT_NAME, &room);
	shared->context.hook = copy_string(content->hook, REDACT_NAME, &room);
	shared->context.jobs = content->jobs;
	shared->context.script = count ? script : NULL;
	if (count)
		script->count = count;
	for (uint32_t i = 0; i < count; i++) {
		script->frames[i] = content->frames[i];
		script->frames[i].file = copy_string(content->frames[i].file, REDACT_FOLDER, &room);
		script->frames[i].function = copy_string(content->frames[i].function, REDACT_NAME, &room);
	}
	return shared;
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

static const struct exec_context **find_entry(struct contexts *contexts, const struct event_context *content,
                                              uint64_t variant)
{
	if (map_count(&contexts->by_content) > contexts->sweep_count)
		sweep(contexts);
	contexts->key.length = 0;
	add_number(&contexts->key, variant);
	make_key(content, &contexts->key);
	return map_obtain(&contexts->by_content, buffer_slice(&contexts->key), sizeof(const struct exec_context *));
}

static const struct exec_context *inheritance_of(const struct exec_context *context)
{
	const struct shared_context *shared = (const struct shared_context *)context;
	return !shared ? NULL : shared->is_inheritance ? context : shared->inherited;
}

static void choose_site(struct exec_context *context, const struct exec_context *inherited)
{
	context->site = inherited ? inherited->site : NULL;
	context->target = inherited ? inherited->target : SLICE("");
	struct script_stack *script = (struct script_stack *)context->script;
	if (!script)
		return;
	script->site = site_choice_frame(script, context->site);
	context->site = script->site ? script->site : context->site;
	context->target = site_choice_target(script, context->target);
}

const struct exec_context *contexts_obtain(struct contexts *contexts, const struct event_context *content,
                                           const struct exec_context *before)
{
	const struct exec_context *inherited = inheritance_of(before);
	const struct exec_context **entry = find_entry(contexts, content, (uintptr_t)inherited);
	if (!*entry) {
		struct shared_context *shared = create(contexts->arena, content, contexts->key.length);
		shared->inherited = context_retain(inherited);
		choose_site(&shared->context, inherited);
		contexts->has_scripts |= content->frame_count > 0;
		*entry = &shared->context;
	}
	return context_retain(*entry);
}

const struct exec_context *contexts_inherit(struct contexts *contexts, const struct exec_context *above)
{
	if (!above || !above->script)
		return context_retain(inheritance_of(above));
	struct shared_context *source = (struct shared_context *)above;
	if (source->passed_on)
		return context_retain(source->passed_on);
	/* The target is passed as a package, only to have it copied. */
	struct event_context content = {
	    .package = above->target, .frames = above->site, .frame_count = !!above->site};
	const struct exec_context **entry = find_entry(contexts, &content, UINT64_MAX);
	if (!*entry) {
		struct shared_context *shared = create(contexts->arena, &content, contexts->key.length);
		const struct script_stack *copy = shared->context.script;
		shared->context =
		    (struct exec_context){.site = copy ? copy->frames : NULL, .target = shared->context.package};
		shared->is_inheritance = true;
		*entry = &shared->context;
	}
	source->passed_on = context_retain(*entry);
	return context_retain(*entry);
}

void contexts_deinit(struct contexts *contexts)
{
	for (const struct exec_context **entry = map_first(&contexts->by_content); entry; entry = map_next(entry))
		context_release(*entry);
	map_deinit(&contexts->by_content);
	buffer_deinit(&contexts->key);
}
