#include "tree/outline.h"

#include "base/hash.h"
#include "indexes.h"
#include "tree/shims.h"

/* A few similar siblings are clearer on lines of their own, unless the whole tree is large. */
#define SMALL_FOREST 100
#define MIN_FOLD_IN_SMALL_FOREST 4
/* An exec on the critical path keeps its own line if it lasts this part of the run. */
#define STANDS_OUT_DIVISOR 20

/* A line that is still to be visited. Its execs are a range of `members`, in order of start unless it is a
 * remainder. */
struct fold {
	uint32_t begin, count, depth;
	uint32_t first_exec;
	int64_t weight;
	bool is_last, is_successor, is_remainder, is_shim;
};

struct outliner {
	const struct forest *forest;
	const struct critical_path *path;
	const struct outline_options *options;
	const bool *selected;
	bool *shown;
	uint32_t *representatives;   /* by exec: the representative of all the execs that may fold with it */
	uint32_t *places;            /* by representative, for group_similar(); all 0 between its calls */
	struct indexes members;      /* each exec is added once, and again if it falls into a remainder */
	VECTOR(struct fold) pending; /* the next line is the last */
};

bool *outline_select(const struct forest *forest, struct filter *filter, size_t max_depth)
{
	const struct forest_exec *execs = forest->execs.items;
	bool *selected = xcalloc(forest->execs.count, sizeof(*selected));
	size_t depth = 0;
	for (uint32_t at = forest->first_root_exec; at != FOREST_NONE;) {
		selected[at] = filter_accepts(filter, execs[at].exec);
		if (execs[at].first_child != FOREST_NONE && depth < max_depth) {
			at = execs[at].first_child;
			depth++;
			continue;
		}
		for (; execs[at].next_sibling == FOREST_NONE && depth > 0; depth--)
			at = execs[at].parent;
		at = execs[at].next_sibling;
	}
	return selected;
}

/* A selected exec is shown with its ancestors, and each of them with the execs before it in its process. */
static bool *find_shown(const struct forest *forest, const bool *selected)
{
	const struct forest_exec *execs = forest->execs.items;
	bool *shown = xcalloc(forest->execs.count, sizeof(*shown));
	for (uint32_t i = 0; i < forest->execs.count; i++)
		if (selected[i])
			forest_mark_ancestry(forest, i, shown);
	for (size_t i = forest->execs.count; i-- > 0;)
		shown[i] |= execs[i].successor != FOREST_NONE && shown[execs[i].successor];
	return shown;
}

static void gather_siblings(struct outliner *outliner, uint32_t first)
{
	const struct forest *forest = outliner->forest;
	for (uint32_t at = first; at != FOREST_NONE; at = forest->execs.items[at].next_sibling)
		if (outliner->shown[at] && forest_starts_process(forest, at))
			VECTOR_PUSH(&outliner->members, at);
}

static bool is_on_path(const struct outliner *outliner, uint32_t exec)
{
	return outliner->path->passes && outliner->path->passes[exec];
}

/* `exec` is the first of its process. */
static bool stands_out(const struct outliner *outliner, uint32_t exec)
{
	const struct forest *forest = outliner->forest;
	return span_length(forest_life_of(forest, exec)) > forest_elapsed_ns(forest) / STANDS_OUT_DIVISOR &&
	       (is_on_path(outliner, exec) ||
	        is_on_path(outliner, forest_last_exec(forest, forest->execs.items[exec].process)));
}

static struct slice program_of(const struct forest *forest, uint32_t exec)
{
	return forest_program(forest, forest->execs.items[exec].label);
}

static uint32_t representative_of_successor(const struct forest *forest, const uint32_t *representatives,
                                            uint32_t exec)
{
	uint32_t successor = forest->execs.items[exec].successor;
	return successor == FOREST_NONE ? FOREST_NONE : representatives[successor];
}

/* Processes are alike if they ran the same programs in turn, so that one arrow holds for the whole fold. */
static uint32_t *find_representatives(const struct outliner *outliner)
{
	const struct forest *forest = outliner->forest;
	uint32_t *representatives = indexes_create_unset(forest->execs.count);
	CLEANUP(index_set_deinit) struct index_set seen = {0};
	for (uint32_t i = (uint32_t)forest->execs.count; i-- > 0;) {
		representatives[i] = i;
		if (forest_starts_process(forest, i) && stands_out(outliner, i))
			continue;
		uint32_t then = representative_of_successor(forest, representatives, i);
		struct index_slot *slot = index_set_first(&seen, hash_add(then, program_of(forest, i)));
		while (slot->index != FOREST_NONE &&
		       (representative_of_successor(forest, representatives, slot->index) != then ||
		        !slice_equals(program_of(forest, slot->index), program_of(forest, i))))
			slot = index_set_next(&seen, slot);
		if (slot->index == FOREST_NONE)
			index_set_fill(&seen, slot, i);
		representatives[i] = slot->index;
	}
	return representatives;
}

static int by_index(const void *a, const void *b, void *unused)
{
	(void)unused;
	return COMPARE(*(const uint32_t *)a, *(const uint32_t *)b);
}

/* Groups similar execs together, in order of start. */
static void group_similar(struct outliner *outliner, uint32_t *members, size_t count)
{
	if (count < 2)
		return;
	indexes_sort(members, count, by_index, NULL);
	AUTO_FREE uint32_t *copy = memcpy(indexes_create_unset(count), members, count * sizeof(*members));
	struct indexes kinds = {0};
	uint32_t *places = outliner->places, start = 0;
	for (size_t i = 0; i < count; i++)
		if (places[outliner->representatives[copy[i]]]++ == 0)
			VECTOR_PUSH(&kinds, outliner->representatives[copy[i]]);
	VECTOR_EACH(kind, &kinds) {
		uint32_t size = places[*kind];
		places[*kind] = start;
		start += size;
	}
	for (size_t i = 0; i < count; i++)
		members[places[outliner->representatives[copy[i]]]++] = copy[i];
	VECTOR_EACH(kind, &kinds)
		places[*kind] = 0;
	VECTOR_FREE(&kinds);
}

static int latest_first(const void *a, const void *b)
{
	return COMPARE(((const struct fold *)b)->first_exec, ((const struct fold *)a)->first_exec);
}

static int heaviest_first(const void *left, const void *right)
{
	const struct fold *a = left, *b = right;
	return a->weight != b->weight ? COMPARE(b->weight, a->weight) : COMPARE(a->first_exec, b->first_exec);
}

static void push_fold(struct outliner *outliner, size_t begin, size_t end, struct fold fold)
{
	fold.begin = (uint32_t)begin;
	fold.count = (uint32_t)(end - begin);
	fold.first_exec = outliner->members.items[begin];
	for (size_t i = begin; i < end; i++)
		fold.weight = duration_add(fold.weight,
		                           span_length(forest_life_of(outliner->forest, outliner->members.items[i])));
	if (fold.count == 1 && !fold.is_successor && stands_out(outliner, fold.first_exec))
		fold.weight = INT64_MAX;
	VECTOR_PUSH(&outliner->pending, fold);
}

/* Replaces the lightest of the folds from `first` on with a remainder, which sorts after the others. */
static void limit_folds(struct outliner *outliner, size_t first)
{
	struct fold *folds = outliner->pending.items + first;
	size_t count = outliner->pending.count - first, limit = outliner->options->max_siblings;
	if (count - 1 <= limit)
		return;
	vector_sort_items(folds, count, sizeof(*folds), heaviest_first);
	struct fold remainder = {(uint32_t)outliner->members.count, 0, folds->depth, FOREST_NONE,
	                         .is_remainder = true};
	for (const struct fold *fold = folds + limit; fold < folds + count; fold++) {
		for (size_t i = 0; i < fold->count; i++)
			VECTOR_PUSH(&outliner->members, outliner->members.items[fold->begin + i]);
		remainder.count += fold->count;
	}
	folds[limit] = remainder;
	outliner->pending.count = first + limit + 1;
}

/* Queues a list of siblings: the members from `begin` on. */
static void push_lines(struct outliner *outliner, size_t begin, uint32_t depth, bool inside_fold)
{
	size_t count = outliner->members.count, first = outliner->pending.count;
	if (begin == count)
		return;
	uint32_t *members = outliner->members.items;
	size_t min_fold =
	    inside_fold || outliner->forest->execs.count > SMALL_FOREST ? 2 : MIN_FOLD_IN_SMALL_FOREST;
	struct fold shape = {.depth = depth};
	group_similar(outliner, members + begin, count - begin);
	while (begin < count) {
		size_t end = begin + 1;
		while (end < count &&
		       outliner->representatives[members[begin]] == outliner->representatives[members[end]])
			end++;
		size_t stride = outliner->options->folds && end - begin >= min_fold ? end - begin : 1;
		for (; begin < end; begin += stride)
			push_fold(outliner, begin, begin + stride, shape);
	}
	limit_folds(outliner, first);
	vector_sort_items(outliner->pending.items + first, outliner->pending.count - first, sizeof(shape),
	                  latest_first);
	outliner->pending.items[first].is_last = true;
}

/* Whether one line sums up all that these shims ran. A shim that --id made the root is always expanded. */
static bool closes_shims(const struct outliner *outliner, const struct fold *fold)
{
	const struct forest *forest = outliner->forest;
	if (!outliner->options->folds || (forest->is_narrowed && fold->first_exec == forest->first_root_exec))
		return false;
	for (size_t i = 0; i < fold->count; i++) {
		uint32_t exec = outliner->members.items[fold->begin + i];
		if (shims_real_program(forest, exec) == FOREST_NONE || !outliner->selected[exec])
			return false;
	}
	return true;
}

/* Queues what follows the fold's line: its children, and then the execs that replaced its own. */
static void expand(struct outliner *outliner, struct fold *fold)
{
	const struct forest_exec *execs = outliner->forest->execs.items;
	size_t begin = outliner->members.count;
	fold->is_shim = closes_shims(outliner, fold);
	for (size_t i = 0; i < fold->count; i++) {
		uint32_t exec = outliner->members.items[fold->begin + i];
		uint32_t successor = fold->is_shim ? shims_real_program(outliner->forest, exec) : execs[exec].successor;
		if (successor != FOREST_NONE && outliner->shown[successor])
			VECTOR_PUSH(&outliner->members, successor);
	}
	if (begin < outliner->members.count) {
		push_fold(outliner, begin, outliner->members.count,
		          (struct fold){.depth = fold->depth, .is_last = fold->is_last, .is_successor = true});
		fold->is_last = false;
	}

	begin = outliner->members.count;
	for (size_t i = 0; i < fold->count && !fold->is_shim; i++)
		gather_siblings(outliner, execs[outliner->members.items[fold->begin + i]].first_child);
	push_lines(outliner, begin, fold->depth + 1, fold->count > 1);
}

static bool have_one_site(const struct exec *a, const struct exec *b)
{
	const struct script_frame *left = exec_script_site(a), *right = exec_script_site(b);
	return left && right && left->line == right->line && slice_equals(left->file, right->file);
}

static struct outline_line describe(const struct outliner *outliner, const struct fold *fold)
{
	const struct forest_exec *execs = outliner->forest->execs.items;
	const uint32_t *members = outliner->members.items + fold->begin;
	struct outline_line line = {FOREST_NONE,   fold->count,           fold->depth,
	                            fold->is_last, fold->is_successor,    fold->is_remainder,
	                            fold->is_shim, .has_one_label = true, .has_one_site = true};
	for (size_t i = 0; i < fold->count; i++) {
		const struct exec *exec = execs[members[i]].exec;
		line.exec = MIN(line.exec, members[i]);
		line.has_one_label &= execs[members[i]].label == execs[members[0]].label;
		line.is_on_path |= is_on_path(outliner, members[i]);
		line.is_selected |= outliner->selected[members[i]];
		line.failed_count +=
		    exec->fate.kind == END_SIGNAL || (exec->fate.kind == END_EXIT && exec->fate.exit_code > 0);
		line.unfinished_count += exec->fate.kind == END_UNKNOWN;
		line.mostly_tracer_count += exec_is_slowed_by_tracer(exec);
		line.has_one_site &= have_one_site(exec, execs[members[0]].exec);
		int64_t duration_ns = exec->duration_ns;
		if (fold->is_shim)
			duration_ns =
			    forest_exec_span(outliner->forest, shims_real_program(outliner->forest, members[i])).start_ns -
			    forest_exec_span(outliner->forest, members[i]).start_ns;
		line.duration_ns = duration_add(line.duration_ns, duration_ns);
		line.self_ns = duration_add_known(line.self_ns, fold->is_shim ? duration_ns : exec->self_ns);
		line.longest_ns = MAX(line.longest_ns, duration_ns);
	}
	return line;
}

void outline_walk(const struct forest *forest, const struct critical_path *path, const bool *selected,
                  const struct outline_options *options,
                  void (*visit)(void *context, const struct outline_line *line), void *context)
{
	AUTO_FREE bool *shown = find_shown(forest, selected);
	struct outliner outliner = {forest, path, options, selected, shown};
	outliner.representatives = find_representatives(&outliner);
	outliner.places = xcalloc(forest->execs.count, sizeof(*outliner.places));
	gather_siblings(&outliner, forest->first_root_exec);
	push_lines(&outliner, 0, 0, false);
	while (outliner.pending.count) {
		struct fold fold = outliner.pending.items[--outliner.pending.count];
		if (!fold.is_remainder)
			expand(&outliner, &fold);
		struct outline_line line = describe(&outliner, &fold);
		visit(context, &line);
	}
	free(outliner.representatives);
	free(outliner.places);
	VECTOR_FREE(&outliner.members);
	VECTOR_FREE(&outliner.pending);
}
