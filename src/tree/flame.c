#include "tree/flame.h"

#include "base/hash.h"
#include "indexes.h"
#include "launch/exec_site.h"

/* `known` finds frames by their parent, label and site. */
static uint32_t obtain_frame(struct flame *flame, struct index_set *known, uint32_t parent, uint32_t label,
                             const void *site)
{
	uint64_t hash = hash_add_word(hash_add_word(0, (uint64_t)parent << 32 | label), (uintptr_t)site);
	struct index_slot *slot = index_set_first(known, hash);
	for (; slot->index != FOREST_NONE; slot = index_set_next(known, slot)) {
		const struct flame_frame *frame = &flame->frames.items[slot->index];
		if (frame->parent == parent && frame->label == label && frame->site == site)
			return slot->index;
	}
	index_set_fill(known, slot, (uint32_t)flame->frames.count);
	uint32_t depth = parent == FOREST_NONE ? 1 : flame->frames.items[parent].depth + 1;
	VECTOR_PUSH(&flame->frames, {0, parent, label, depth, site});
	return slot->index;
}

static const void *obtain_site(struct flame *flame, const struct exec *exec, struct slice home,
                               struct buffer *name)
{
	struct exec_site found = exec_site_of(NULL, exec);
	name->length = 0;
	if (!exec_site_add_name(name, &found, home))
		return NULL;
	return map_obtain(&flame->sites, buffer_slice(name), 0);
}

/* The frame that the children of `frame` go under. */
static uint32_t frame_above_children(struct flame *flame, struct index_set *known, uint32_t frame)
{
	if (flame->frames.items[frame].depth < FLAME_MAX_DEPTH)
		return frame;
	if (flame->frames.items[frame].depth == FLAME_MAX_DEPTH)
		return obtain_frame(flame, known, frame, FLAME_ELIDED, NULL);
	return flame->frames.items[frame].parent;
}

static void add_time(struct flame *flame, const struct forest *forest, uint32_t exec, uint32_t frame)
{
	const struct forest_exec *node = &forest->execs.items[exec];
	int64_t ns = node->exec->self_ns;
	if (ns == UNKNOWN) {
		ns = node->first_child == FOREST_NONE ? span_length(forest_exec_span(forest, exec)) : 0;
		flame->estimated_count++;
	}
	flame->frames.items[frame].self_ns = duration_add(flame->frames.items[frame].self_ns, MAX(ns, 0));
}

/* Parents before their children. */
static uint32_t next_exec(const struct forest *forest, uint32_t exec)
{
	const struct forest_exec *execs = forest->execs.items;
	if (execs[exec].first_child != FOREST_NONE)
		return execs[exec].first_child;
	while (exec != FOREST_NONE && execs[exec].next_sibling == FOREST_NONE)
		exec = execs[exec].parent;
	return exec == FOREST_NONE ? FOREST_NONE : execs[exec].next_sibling;
}

void flame_init(struct flame *flame, const struct forest *forest, struct filter *filter, bool has_sites)
{
	*flame = (struct flame){0};
	CLEANUP(index_set_deinit) struct index_set known = {0};
	AUTO_BUFFER struct buffer name = {0};
	struct slice home = forest_home(forest);
	AUTO_FREE uint32_t *above_children = indexes_create_unset(forest->execs.count);

	for (uint32_t exec = forest->first_root_exec; exec != FOREST_NONE; exec = next_exec(forest, exec)) {
		const struct forest_exec *node = &forest->execs.items[exec];
		uint32_t parent = node->parent == FOREST_NONE ? FOREST_NONE : above_children[node->parent];
		const void *site = has_sites ? obtain_site(flame, node->exec, home, &name) : NULL;
		uint32_t frame = obtain_frame(flame, &known, parent, node->label, site);
		if (filter_accepts(filter, node->exec))
			add_time(flame, forest, exec, frame);
		if (node->first_child != FOREST_NONE)
			above_children[exec] = frame_above_children(flame, &known, frame);
	}
}

void flame_deinit(struct flame *flame)
{
	VECTOR_FREE(&flame->frames);
	map_deinit(&flame->sites);
}
