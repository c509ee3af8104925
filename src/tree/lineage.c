#include "lineage.h"

#include "indexes.h"
#include "tree/blame.h"

uint32_t *lineage_create(const struct forest *forest)
{
	uint32_t *above = indexes_create_unset(forest->execs.count);
	for (uint32_t i = 0; i < forest->execs.count; i++) {
		const struct forest_exec *node = &forest->execs.items[i];
		/* In a damaged log a child may start before its parent. */
		if (above[i] == FOREST_NONE && node->parent < i)
			above[i] = node->parent;
		if (node->successor != FOREST_NONE)
			above[node->successor] = i;
	}
	return above;
}

int64_t *lineage_sum_path(const struct forest *forest, const struct critical_path *path, const uint32_t *above)
{
	int64_t unowned_ns;
	int64_t *sums = blame_times_by_exec(forest, path, &unowned_ns);
	for (size_t i = forest->execs.count; i-- > 0;)
		if (above[i] != FOREST_NONE)
			sums[above[i]] += sums[i];
	return sums;
}
