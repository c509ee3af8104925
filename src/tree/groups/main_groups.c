/* Picks the largest phases, and the largest parts of the compiles, for the first screen. */
#include "tree/main_groups.h"

/* Compiles are split up if they take over 1/N of the run. */
#define MIN_COMPILES_DIVISOR 4

struct group_sums VECTOR_OF(int64_t);

/* Where the programs that head the phases do the work themselves, each phase is a label. */
static bool phases_have_depth(const struct grouping *grouping, const struct critical_path *path)
{
	int64_t below_heads_ns = 0;
	for (uint32_t i = 0; i < grouping->forest->execs.count; i++)
		below_heads_ns += grouping->phase_of[i] < i ? path->charged_ns[i] : 0;
	return below_heads_ns >= forest_elapsed_ns(grouping->forest) / MIN_PHASE_DEPTH_DIVISOR;
}

static void add_to_sum(struct group_sums *sums, uint32_t group, int64_t ns)
{
	while (sums->count <= group)
		VECTOR_PUSH(sums, 0);
	sums->items[group] = duration_add(sums->items[group], ns);
}

/* Frees `sums`. */
static void take_largest(struct main_groups *groups, const struct grouping *grouping, struct group_sums *sums)
{
	groups->key = grouping->key;
	while (sums->count && groups->count < COUNT_OF(groups->items)) {
		uint32_t largest = 0;
		for (uint32_t group = 1; group < sums->count; group++)
			largest = sums->items[group] > sums->items[largest] ? group : largest;
		if (sums->items[largest] <= groups->whole_ns / MIN_PHASE_DIVISOR)
			break;
		buffer_add(&groups->items[groups->count].name, grouping_get(grouping, largest).name);
		groups->items[groups->count++].ns = sums->items[largest];
		sums->items[largest] = 0;
	}
	VECTOR_FREE(sums);
	if (groups->count < 2)
		main_groups_deinit(groups);
}

void main_groups_of_phases(struct main_groups *groups, const struct forest *forest,
                           const struct critical_path *path)
{
	*groups = (struct main_groups){.whole_ns = forest_elapsed_ns(forest)};
	CLEANUP(grouping_deinit) struct grouping grouping;
	grouping_init(&grouping, forest, path, GROUP_BY_PHASE, NULL);
	if (!phases_have_depth(&grouping, path))
		return;
	struct group_sums sums = {0};
	for (size_t i = 0; i < path->segments.count; i++)
		add_to_sum(&sums, grouping_of_segment(&grouping, path, i), span_length(critical_path_span(path, i)));
	take_largest(groups, &grouping, &sums);
}

static bool is_named(const struct grouping *grouping, uint32_t exec)
{
	return grouping_get(grouping, grouping->group_of[exec]).kind != BLAME_OTHER;
}

/* If each compile has a group of its own, as under make's `a.o`, the groups say no more than the labels. */
static void split_compiles(struct main_groups *groups, const struct grouping *sources,
                           const struct grouping *grouping)
{
	const struct forest *forest = grouping->forest;
	AUTO_FREE bool *has_compile = xcalloc(grouping_count(grouping), sizeof(*has_compile));
	bool has_several = false;
	groups->whole_ns = 0;
	struct group_sums sums = {0};
	for (uint32_t i = 0; i < forest->execs.count; i++) {
		uint32_t above = forest->attribution.above[i], group = grouping->group_of[i];
		int64_t ns = is_named(sources, i) ? MAX(forest->execs.items[i].exec->self_ns, 0) : 0;
		groups->whole_ns = duration_add(groups->whole_ns, ns);
		if (!is_named(sources, i) || !is_named(grouping, i))
			continue;
		if (above == FOREST_NONE || !is_named(sources, above)) {
			has_several |= has_compile[group];
			has_compile[group] = true;
		}
		add_to_sum(&sums, group, ns);
	}
	sums.count = has_several ? sums.count : 0;
	take_largest(groups, grouping, &sums);
}

void main_groups_of_compiles(struct main_groups *groups, const struct forest *forest,
                             const struct critical_path *path)
{
	*groups = (struct main_groups){0};
	int64_t compiling_ns = 0;
	for (uint32_t i = 0; i < forest->execs.count; i++)
		compiling_ns += tool_compiles(forest_tool(forest, i)) ? path->charged_ns[i] : 0;
	if (compiling_ns <= forest_elapsed_ns(forest) / MIN_COMPILES_DIVISOR)
		return;
	CLEANUP(grouping_deinit) struct grouping sources, targets = {0};
	grouping_init(&sources, forest, path, GROUP_BY_SOURCE, NULL);
	split_compiles(groups, &sources, &sources);
	if (groups->count)
		return;
	grouping_init(&targets, forest, path, GROUP_BY_TARGET, NULL);
	split_compiles(groups, &sources, &targets);
}

void main_groups_deinit(struct main_groups *groups)
{
	while (groups->count)
		buffer_deinit(&groups->items[--groups->count].name);
}
