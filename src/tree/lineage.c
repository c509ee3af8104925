#include "lineage.h"

#include "tree/blame.h"

int64_t *lineage_sum_path(const struct forest *forest, const struct critical_path *path)
{
	const uint32_t *above = forest->attribution.above;
	int64_t unowned_ns;
	int64_t *sums = blame_times_by_exec(forest, path, &unowned_ns);
	for (size_t i = forest->execs.count; i-- > 0;)
		if (above[i] != FOREST_NONE)
			sums[above[i]] += sums[i];
	return sums;
}
