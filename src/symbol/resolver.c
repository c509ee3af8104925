/*
 * A stack waits until the unwinder is known, then its addresses go to the pool. Whether the answers may be
 * used is decided last, when all the evidence about each object is in.
 */
#include "base/duration.h"
#include "generated.h"
#include "place.h"

/* Frames vote on which unwinder wrote the log. Voting stops once one leads by this much. */
#define DECISIVE_VOTES 16
#define STACKS_PER_POLL 32

/* The work on one frame, either as a caller or as an exact address. All stacks with that frame share it. */
struct resolver_slot {
	struct object *object;             /* or NULL */
	struct place *place;               /* NULL unless the object is open */
	struct source_locations locations; /* once `is_located` */
	bool is_placed, is_compared, is_located;
	bool precedes_exact; /* the next frame was interrupted, and made no call */
};

/* One distinct stack. */
struct job {
	struct resolved_stack *result;
	struct sighting sighting;
	uint32_t trusted_count; /* of frames, from the innermost; the others stay bare addresses */
	size_t slots[];         /* for each frame, an index into the resolver's */
};

struct resolver {
	struct resolver_options options;
	struct pool *pool;
	struct objects objects;
	struct generated_code generated;
	int64_t votes;
	struct idmap by_stack; /* struct job */
	VECTOR(struct job *) jobs;
	VECTOR(struct resolver_slot) slots; /* two for each frame's index: as a caller, and as an exact address */
	VECTOR(struct source_location *) from_log; /* the locations that come only from the log */
	size_t placed, finished;                   /* counts of jobs */
	size_t added;
};

struct resolver *resolver_create(const struct resolver_options *options)
{
	struct resolver *resolver = xcalloc(1, sizeof(*resolver));
	resolver->options = *options;
	resolver->objects.options = resolver->generated.options = &resolver->options;
	resolver->objects.server = options->uses_debuginfod ? debug_server_create() : NULL;
	resolver->pool = pool_create(options->pool);
	if (options->unwinder != UNWINDER_AUTO)
		resolver->votes = options->unwinder == UNWINDER_LIBDW ? -DECISIVE_VOTES : DECISIVE_VOTES;
	return resolver;
}

void resolver_destroy(struct resolver *resolver)
{
	if (!resolver)
		return;
	pool_destroy(resolver->pool); /* first, since its callbacks reach into the objects */
	resolver_forget_stacks(resolver);
	for (struct object *object = map_first(&resolver->objects.by_identity); object; object = map_next(object))
		idmap_deinit(&object->places, place_destroy);
	objects_deinit(&resolver->objects);
	debug_server_destroy(resolver->objects.server);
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
	VECTOR_FREE(&resolver->slots);
	VECTOR_EACH(location, &resolver->from_log)
		free(*location);
	VECTOR_FREE(&resolver->from_log);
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

/* With `tests_file`, an address that fits no instruction counts as evidence that the file has changed. */
static struct place *obtain_place(struct resolver *resolver, struct object *object, const struct frame *frame,
                                  bool is_exact, bool tests_file)
{
	enum unwinder unwinder = likeliest_unwinder(resolver);
	int64_t key = (int64_t)(frame->address << 2) | (unwinder == UNWINDER_LIBDW) << 1 | is_exact;
	struct place *place = idmap_get(&object->places, key);
	if (place)
		return place;
	place = xmalloc(sizeof(*place));
	*place = (struct place){object, unwinder_read(unwinder, frame, object->file, is_exact)};
	idmap_put(&object->places, key, place);

	object->match_count += place->reading.fit == FIT_CALL;
	object->mismatch_count += place->reading.fit == FIT_NONE && tests_file;
	return place;
}

static void place_frame(struct resolver *resolver, struct resolver_slot *slot, const struct frame *frame,
                        bool is_exact, bool tests_file)
{
	slot->is_placed = true;
	if (!slot->object || !slot->object->file)
		return;
	slot->place = obtain_place(resolver, slot->object, frame, is_exact, tests_file);
	slot->precedes_exact = slot->place->reading.fit == FIT_SIGNAL_RETURN;
	if (!slot->place->is_asked && slot->place->reading.fit != FIT_NONE && !is_named_by_log(frame))
		place_ask(slot->place, resolver->pool);
}

static void place_frames(struct resolver *resolver, struct job *job)
{
	bool is_exact = true, follows_known_code = true;
	for (uint32_t i = 0; i < job->trusted_count; i++) {
		const struct frame *frame = job->result->frames[i].frame;
		job->slots[i] += is_exact;
		struct resolver_slot *slot = &resolver->slots.items[job->slots[i]];
		/* An unknown frame may be a signal frame, and the outermost frame is often synthetic. */
		if (!slot->is_placed)
			place_frame(resolver, slot, frame, is_exact,
			            follows_known_code && (i == 0 || i + 1 < job->result->count));
		follows_known_code = slot->place;
		/* The vDSO calls nothing, so as a caller it holds the return from a signal handler. */
		is_exact = slot->place ? slot->precedes_exact : i > 0 && slice_starts_with(frame->object, "[vdso");
	}
}

static void place_waiting_jobs(struct resolver *resolver)
{
	while (resolver->placed < resolver->jobs.count)
		place_frames(resolver, resolver->jobs.items[resolver->placed++]);
}

/* Returns the index of the first of the frame's two slots. */
static size_t obtain_slots(struct resolver *resolver, const struct frame *frame)
{
	size_t first = 2 * (size_t)frame->index;
	while (resolver->slots.count < first + 2)
		VECTOR_PUSH(&resolver->slots, (struct resolver_slot){0});
	struct resolver_slot *pair = &resolver->slots.items[first];
	if (!pair->object) {
		pair[0].object = pair[1].object = objects_find(&resolver->objects, frame);
		if (pair->object && !is_named_by_log(frame))
			pair->object->is_needed = true;
	}
	return first;
}

static struct job *create_job(struct resolver *resolver, const struct stack *stack, int32_t pid)
{
	struct job *job = xcalloc(1, sizeof(*job) + stack->count * sizeof(*job->slots));
	job->sighting = (struct sighting){pid, INT64_MAX};
	job->result = xmalloc(sizeof(*job->result) + stack->count * sizeof(*job->result->frames));
	job->result->count = stack->count;
	job->trusted_count = stack_has_false_caller(stack) ? 1 : stack->count;
	for (uint32_t i = 0; i < stack->count; i++) {
		const struct frame *frame = stack->frames[i];
		job->result->frames[i] = (struct resolved_frame){frame, frame->given, frame_is_generated(frame)};
		job->slots[i] = obtain_slots(resolver, frame);
		if (!is_decided(resolver) && (i < job->trusted_count || frame->kind == FRAME_NOTE))
			resolver->votes += unwinder_vote(frame, resolver->slots.items[job->slots[i]].object, i == 0);
	}
	VECTOR_PUSH(&resolver->jobs, job);
	return job;
}

/* The recorder logs the names itself, from the map as it was at the time. */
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
		for (uint32_t i = 0; i < stack->count; i++) {
			struct object *object = resolver->slots.items[job->slots[i]].object;
			if (object)
				object->first_seen_ns = MIN(object->first_seen_ns, sighting.time_ns);
		}
	}
	if (is_decided(resolver))
		place_waiting_jobs(resolver);
	/* New addresses may be rare by now, and the processes still have a backlog to be fed. */
	if (++resolver->added % STACKS_PER_POLL == 0)
		pool_poll(resolver->pool);
	return job->result;
}

static struct source_locations locate_in_file(struct resolver *resolver, const struct resolver_slot *slot,
                                              const struct frame *frame)
{
	struct source_locations found = {0};
	if (slot->place && !object_rejection_reason(&resolver->objects, slot->object))
		found = slot->place->answer;
	if (found.count && (found.items->line || !frame->given.count))
		return found;

	/* Fall back on the log: a line from -kk, and a name if it comes from libdw, which checks symbol sizes. */
	struct source_location reported = frame->given.count ? frame->given.items[0] : (struct source_location){0};
	if (found.count)
		reported.function = found.items[found.count - 1].function;
	else if (frame->kind == FRAME_OBJECT && likeliest_unwinder(resolver) == UNWINDER_LIBDW)
		reported.function = symbol_without_version(frame->symbol);
	if (!reported.function.length && !reported.file.length)
		return (struct source_locations){0};
	struct source_location *kept = memcpy(xmalloc(sizeof(reported)), &reported, sizeof(reported));
	VECTOR_PUSH(&resolver->from_log, kept);
	return (struct source_locations){kept, 1};
}

static struct source_locations locate(struct resolver *resolver, const struct job *job, uint32_t index)
{
	struct resolver_slot *slot = &resolver->slots.items[job->slots[index]];
	const struct frame *frame = job->result->frames[index].frame;
	if (index >= job->trusted_count)
		return (struct source_locations){0};
	if (job->sighting.pid && needs_perf_map(frame))
		return generated_code_name(&resolver->generated, job->sighting.pid, frame->address);
	if (!slot->is_located)
		slot->locations = is_named_by_log(frame) ? frame->given : locate_in_file(resolver, slot, frame);
	slot->is_located = true;
	return slot->locations;
}

/* Sorting a large symbol table takes a while, so this runs when the tools already have work. */
static void compare_symbols(struct resolver *resolver, struct job *job)
{
	for (uint32_t i = 0; i < job->trusted_count; i++) {
		struct resolver_slot *slot = &resolver->slots.items[job->slots[i]];
		if (slot->is_compared)
			continue;
		slot->is_compared = true;
		struct object *object = slot->object;
		struct place *place = slot->place;
		if (!place || !job->result->frames[i].frame->symbol.length || place->is_compared ||
		    object->is_identified || object->has_moved_symbol)
			continue;
		place->is_compared = true;
		object->has_moved_symbol =
		    unwinder_symbol_has_moved(likeliest_unwinder(resolver), job->result->frames[i].frame, object);
	}
}

void resolver_finish(struct resolver *resolver)
{
	place_waiting_jobs(resolver);
	for (size_t i = resolver->finished; i < resolver->jobs.count; i++) {
		if ((i - resolver->finished) % STACKS_PER_POLL == 0)
			pool_poll(resolver->pool);
		compare_symbols(resolver, resolver->jobs.items[i]);
	}
	pool_join(resolver->pool);
	while (resolver->finished < resolver->jobs.count) {
		struct job *job = resolver->jobs.items[resolver->finished++];
		for (uint32_t i = 0; i < job->result->count; i++)
			job->result->frames[i].locations = locate(resolver, job, i);
		generated_code_review(&resolver->generated, job->result);
	}
	/* Later stacks may bring evidence against an object, or for the other unwinder. */
	VECTOR_EACH(slot, &resolver->slots)
		*slot = (struct resolver_slot){slot->object};
}

void resolver_take_warnings(struct resolver *resolver, struct strings *warnings)
{
	objects_add_warnings(&resolver->objects, warnings);
	debug_server_add_warning(resolver->objects.server, warnings);
	pool_take_warnings(resolver->pool, warnings);
	generated_code_add_hints(&resolver->generated, warnings);
}
