/* Picks the largest phases for the first screen. */
#include "tree/main_phases.h"

#include "tree/grouping.h"

/* Where the programs that head the phases do the work themselves, each phase is a label. */
static bool phases_have_depth(const struct grouping *grouping, const struct critical_path *path)
{
	int64_t below_heads_ns = 0;
	for (uint32_t i = 0; i < grouping->forest->execs.count; i++)
		below_heads_ns += grouping->phase_of[i] < i ? path->charged_ns[i] : 0;
	return below_heads_ns >= forest_elapsed_ns(grouping->forest) / MIN_PHASE_DEPTH_DIVISOR;
}

void main_phases_init(struct main_phases *phases, const struct forest *forest, const struct critical_path *path)
{
	*phases = (struct main_phases){0};
	CLEANUP(grouping_deinit) struct grouping grouping;
	grouping_init(&grouping, forest, path, GROUP_BY_PHASE);
	if (!phases_have_depth(&grouping, path))
		return;
	VECTOR(int64_t) sums = {0};
	for (size_t i = 0; i < path->segments.count; i++) {
		uint32_t group = grouping_of_segment(&grouping, path, i);
		while (sums.count <= group)
			VECTOR_PUSH(&sums, 0);
		sums.items[group] += span_length(critical_path_span(path, i));
	}
	while (sums.count && phases->count < COUNT_OF(phases->items)) {
		uint32_t largest = 0;
		for (uint32_t group = 1; group < sums.count; group++)
			largest = sums.items[group] > sums.items[largest] ? group : largest;
		if (sums.items[largest] <= forest_elapsed_ns(forest) / MIN_PHASE_DIVISOR)
			break;
		buffer_add(&phases->items[phases->count].name, grouping_get(&grouping, largest).name);
		phases->items[phases->count++].path_ns = sums.items[largest];
		sums.items[largest] = 0;
	}
	VECTOR_FREE(&sums);
	if (phases->count < 2)
		main_phases_deinit(phases);
}

void main_phases_deinit(struct main_phases *phases)
{
	while (phases->count)
		buffer_deinit(&phases->items[--phases->count].name);
}
