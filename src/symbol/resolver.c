/*
 * A stack waits until the unwinder is known, then its addresses go to the pool. Whether the answers may be
 * used is decided last, when all the evidence about each object is in.
 */
#include "base/duration.h"
#include "generated.h"
#include "unwinder.h"

/* The lead in votes at which the question of the unwinder is closed. */
#define DECISIVE_VOTES 16

/* One distinct address of an object. */
struct place {
	struct frame_reading reading;
	struct source_locations answer;
	struct source_location by_symbol; /* what `answer` points to when the tool's own will not do */
	bool is_asked, is_compared, is_vetted;
};

struct slot {
	struct object *object; /* or NULL */
	struct place *place;   /* NULL unless the object is open */
	struct source_location from_log;
};

struct job {
	struct resolved_stack *result;
	struct sighting sighting;
	struct slot slots[]; /* one for each frame */
};

struct resolver {
	struct resolver_options options;
	struct pool *pool;
	struct objects objects;
	struct generated_code generated;
	int64_t votes;
	struct idmap by_stack; /* struct job */
	VECTOR(struct job *) jobs;
	size_t placed, finished; /* how many of the jobs */
};

struct resolver *resolver_create(const struct resolver_options *options)
{
	struct resolver *resolver = xcalloc(1, sizeof(*resolver));
	resolver->options = *options;
	resolver->objects.options = resolver->generated.options = &resolver->options;
	resolver->pool = pool_create(options->pool);
	if (options->unwinder != UNWINDER_AUTO)
		resolver->votes = options->unwinder == UNWINDER_LIBDW ? -DECISIVE_VOTES : DECISIVE_VOTES;
	return resolver;
}

void resolver_destroy(struct resolver *resolver)
{
	if (!resolver)
		return;
	pool_destroy(resolver->pool);
	resolver_forget_stacks(resolver);
	objects_deinit(&resolver->objects);
	generated_code_deinit(&resolver->generated);
	free(resolver);
}

void resolver_forget_stacks(struct resolver *resolver)
{
	VECTOR_EACH(job, &resolver->jobs) {
		free((*job)->result);
		free(*job);
	}
	VECTOR_FREE(&resolver->jobs);
	idmap_deinit(&resolver->by_stack, NULL);
	resolver->placed = resolver->finished = 0;
}

static bool is_decided(const struct resolver *resolver)
{
	return llabs(resolver->votes) >= DECISIVE_VOTES;
}

static enum unwinder likeliest_unwinder(const struct resolver *resolver)
{
	return resolver->votes < 0 ? UNWINDER_LIBDW : UNWINDER_LIBUNWIND;
}

static bool is_named_by_log(const struct frame *frame)
{
	return frame->given.count > 1 || (frame->given.count && frame->given.items->function.length);
}

static void keep_answer(void *context, struct source_locations answer)
{
	((struct place *)context)->answer = answer;
}

static void ask(struct resolver *resolver, struct object *object, struct place *place)
{
	place->is_asked = true;
	/* Without debug information the tool could only demangle. */
	if (!object_has_lines(object) && !resolver->options.pool.allow_network &&
	    !symbol_is_mangled(symbol_table_name_at(object_symbols(object), place->reading.address)))
		return;
	pool_submit(resolver->pool, object->debug.file ? object->debug.path : object->path, place->reading.address,
	            keep_answer, place);
}

/* `is_telling`: if the address fits no instruction, the file is at fault and not the walk. */
static struct place *obtain_place(struct resolver *resolver, struct object *object, const struct frame *frame,
                                  bool is_exact, bool is_telling)
{
	enum unwinder unwinder = likeliest_unwinder(resolver);
	int64_t key = (int64_t)(frame->address << 2) | (unwinder == UNWINDER_LIBDW) << 1 | is_exact;
	struct place *place = idmap_get(&object->places, key);
	if (place)
		return place;
	place = xmalloc(sizeof(*place));
	*place = (struct place){.reading = unwinder_read(unwinder, frame, object->file, is_exact)};
	idmap_put(&object->places, key, place);

	object->fitting += place->reading.fit == FIT_CALL;
	object->misfitting += place->reading.fit == FIT_NONE && is_telling;
	return place;
}

static void place_frames(struct resolver *resolver, struct job *job)
{
	bool is_exact = true, follows_known_code = true;
	for (uint32_t i = 0; i < job->result->count; i++) {
		const struct frame *frame = job->result->frames[i].frame;
		struct slot *slot = &job->slots[i];
		if (slot->object && slot->object->file) {
			/* An unknown frame may be a signal's, and the outermost is often made by hand. */
			bool is_telling = follows_known_code && (i == 0 || i + 1 < job->result->count);
			slot->place = obtain_place(resolver, slot->object, frame, is_exact, is_telling);
			if (!slot->place->is_asked && slot->place->reading.fit != FIT_NONE && !is_named_by_log(frame))
				ask(resolver, slot->object, slot->place);
		}
		follows_known_code = slot->place;
		/* The vDSO calls nothing, so as a caller it holds the return from a signal handler. */
		is_exact = slot->place ? slot->place->reading.fit == FIT_SIGNAL_RETURN
		                       : i > 0 && slice_starts_with(frame->object, "[vdso");
	}
}

static void place_waiting_jobs(struct resolver *resolver)
{
	while (resolver->placed < resolver->jobs.count)
		place_frames(resolver, resolver->jobs.items[resolver->placed++]);
}

static struct job *create_job(struct resolver *resolver, const struct stack *stack, int32_t pid)
{
	struct job *job = xcalloc(1, sizeof(*job) + stack->count * sizeof(*job->slots));
	job->sighting = (struct sighting){pid, INT64_MAX};
	job->result = xmalloc(sizeof(*job->result) + stack->count * sizeof(*job->result->frames));
	job->result->count = stack->count;
	for (uint32_t i = 0; i < stack->count; i++) {
		const struct frame *frame = &stack->frames[i];
		job->result->frames[i] = (struct resolved_frame){frame, frame->given, frame_is_generated(frame)};
		struct object *object = job->slots[i].object = objects_find(&resolver->objects, frame);
		if (object && !is_named_by_log(frame))
			object->is_needed = true;
		if (!is_decided(resolver))
			resolver->votes += unwinder_vote(frame, object, i == 0);
	}
	VECTOR_PUSH(&resolver->jobs, job);
	return job;
}

/* The recorder brings its own names, from the map as it was at the time. */
static bool needs_perf_map(const struct frame *frame)
{
	return frame_has_run_time_address(frame) && !is_named_by_log(frame) &&
	       !slice_starts_with(frame->object, "[jit-");
}

const struct resolved_stack *resolver_add(struct resolver *resolver, const struct stack *stack,
                                          struct sighting sighting)
{
	int32_t pid = stack_depends_on_process(stack) ? sighting.pid : 0;
	int64_t key = (int64_t)((uint64_t)stack->index << 32 | (uint32_t)pid);
	struct job *job = idmap_get(&resolver->by_stack, key);
	if (!job) {
		job = create_job(resolver, stack, pid);
		idmap_put(&resolver->by_stack, key, job);
	}
	if (sighting.time_ns != UNKNOWN && sighting.time_ns < job->sighting.time_ns) {
		job->sighting.time_ns = sighting.time_ns;
		for (struct slot *slot = job->slots; slot < job->slots + stack->count; slot++)
			if (slot->object)
				slot->object->first_seen_ns = MIN(slot->object->first_seen_ns, sighting.time_ns);
	}
	if (is_decided(resolver))
		place_waiting_jobs(resolver);
	return job->result;
}

/* Without a line, addr2line offers the nearest symbol however far away, and the file of some other one. */
static void vet_answer(struct object *object, struct place *place)
{
	place->is_vetted = true;
	struct source_location told = place->answer.count ? place->answer.items[0] : (struct source_location){0};
	object->gave_lines |= told.line > 0;
	if (place->answer.count > 1 || (told.line && told.function.length))
		return;
	struct slice name = symbol_table_name_at(object_symbols(object), place->reading.address);
	if (symbol_is_mangled(name) && symbol_is_demangled(told.function))
		name = told.function;
	place->by_symbol = (struct source_location){name, told.line ? told.file : (struct slice){0}, told.line};
	place->answer = (struct source_locations){&place->by_symbol, name.length || told.line ? 1 : 0};
}

static struct source_locations locate(struct resolver *resolver, const struct job *job, struct slot *slot,
                                      const struct frame *frame)
{
	if (is_named_by_log(frame))
		return frame->given;
	if (needs_perf_map(frame) && job->sighting.pid)
		return generated_code_name(&resolver->generated, job->sighting.pid, frame->address);

	struct source_locations found = {0};
	if (slot->place && slot->place->is_asked && object_is_usable(&resolver->objects, slot->object)) {
		if (!slot->place->is_vetted)
			vet_answer(slot->object, slot->place);
		found = slot->place->answer;
	}
	if (found.count && (found.items->line || !frame->given.count))
		return found;

	/* What is left is the log's own word: a line from -kk, and a name if it is libdw's, which checks sizes. */
	slot->from_log = frame->given.count ? frame->given.items[0] : (struct source_location){0};
	if (found.count)
		slot->from_log.function = found.items[found.count - 1].function;
	else if (frame->kind == FRAME_OBJECT && likeliest_unwinder(resolver) == UNWINDER_LIBDW)
		slot->from_log.function = symbol_without_version(frame->symbol);
	return (struct source_locations){&slot->from_log,
	                                 slot->from_log.function.length || frame->given.count ? 1 : 0};
}

/* Sorting a large symbol table takes a while, so this runs when the tools already have work. */
static void compare_symbols(struct resolver *resolver, struct job *job)
{
	for (uint32_t i = 0; i < job->result->count; i++) {
		struct object *object = job->slots[i].object;
		struct place *place = job->slots[i].place;
		if (!place || place->is_compared || object->is_identified || object->has_moved_symbol)
			continue;
		place->is_compared = true;
		object->has_moved_symbol =
		    unwinder_symbol_has_moved(likeliest_unwinder(resolver), job->result->frames[i].frame, object);
	}
}

void resolver_finish(struct resolver *resolver)
{
	place_waiting_jobs(resolver);
	pool_poll(resolver->pool);
	for (size_t i = resolver->finished; i < resolver->jobs.count; i++)
		compare_symbols(resolver, resolver->jobs.items[i]);
	pool_join(resolver->pool);
	while (resolver->finished < resolver->jobs.count) {
		struct job *job = resolver->jobs.items[resolver->finished++];
		for (uint32_t i = 0; i < job->result->count; i++) {
			struct resolved_frame *frame = &job->result->frames[i];
			frame->locations = locate(resolver, job, &job->slots[i], frame->frame);
		}
		generated_code_review(&resolver->generated, job->result);
	}
}

void resolver_take_warnings(struct resolver *resolver, struct strings *warnings)
{
	objects_add_warnings(&resolver->objects, warnings);
	pool_take_warnings(resolver->pool, warnings);
	generated_code_add_hints(&resolver->generated, warnings);
}
