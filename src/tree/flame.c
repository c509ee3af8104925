#include "tree/flame.h"

#include "base/idmap.h"
#include "indexes.h"

static uint32_t obtain_frame(struct flame *flame, struct idmap *known, uint32_t parent, uint32_t label)
{
	int64_t key = (int64_t)((uint64_t)parent << 32 | label);
	struct flame_frame *frame = idmap_get(known, key);
	if (!frame) {
		uint32_t depth = parent == FOREST_NONE ? 1 : flame->frames.items[parent].depth + 1;
		frame = VECTOR_ADD(&flame->frames);
		*frame = (struct flame_frame){0, parent, label, depth};
		idmap_put(known, key, frame);
	}
	return (uint32_t)(frame - flame->frames.items);
}

/* The frame that the children of `frame` go under. */
static uint32_t frame_above_children(struct flame *flame, struct idmap *known, uint32_t frame)
{
	if (flame->frames.items[frame].depth < FLAME_MAX_DEPTH)
		return frame;
	if (flame->frames.items[frame].depth == FLAME_MAX_DEPTH)
		return obtain_frame(flame, known, frame, FLAME_ELIDED);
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

void flame_init(struct flame *flame, const struct forest *forest, struct filter *filter)
{
	*flame = (struct flame){0};
	/* The map points at frames, so they must not move. An exec adds at most two. */
	VECTOR_RESERVE(&flame->frames, 2 * forest->execs.count + 1);
	struct idmap known = {0};
	AUTO_FREE uint32_t *above_children = indexes_create_unset(forest->execs.count);

	for (uint32_t exec = forest->first_root_exec; exec != FOREST_NONE; exec = next_exec(forest, exec)) {
		const struct forest_exec *node = &forest->execs.items[exec];
		uint32_t parent = node->parent == FOREST_NONE ? FOREST_NONE : above_children[node->parent];
		uint32_t frame = obtain_frame(flame, &known, parent, node->label);
		if (filter_accepts(filter, node->exec))
			add_time(flame, forest, exec, frame);
		if (node->first_child != FOREST_NONE)
			above_children[exec] = frame_above_children(flame, &known, frame);
	}
	idmap_deinit(&known, NULL);
}

void flame_deinit(struct flame *flame)
{
	VECTOR_FREE(&flame->frames);
}
