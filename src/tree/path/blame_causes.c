/* Sums the causes of the critical path by the rows of a blame. */
#include "../blame_rows.h"

/* Most rows have only the causes in which nothing was blocked, so those need no list. The rest is unknown. */
struct row_causes {
	int64_t awake_ns[CAUSE_FIRST_BLOCKED];
};

struct row_blocked {
	uint64_t row;
	struct cause_time time;
};

struct summing {
	struct blame *blame;
	const uint32_t *row_of;
	int64_t total_ns[CAUSE_COUNT]; /* of what is in no list */
};

static void add_part(void *context, size_t segment, struct cause_time time)
{
	struct summing *summing = context;
	struct blame *blame = summing->blame;
	uint32_t row = summing->row_of[blame_group_of_segment(blame, segment)];
	if (!cause_is_blocked(time.cause))
		blame->row_causes[row].awake_ns[time.cause] += time.ns;
	if (!cause_is_blocked(time.cause) || time.cause == CAUSE_UNKNOWN) {
		summing->total_ns[time.cause] += time.ns;
		return;
	}
	VECTOR_PUSH(&blame->row_blocked, {row, time});
	VECTOR_PUSH(&blame->causes, time);
}

static int compare_by_row(const void *a, const void *b)
{
	return COMPARE(((const struct row_blocked *)a)->row, ((const struct row_blocked *)b)->row);
}

void blame_find_causes(struct blame *blame)
{
	AUTO_FREE uint32_t *row_of = blame_rows_by_group(blame);
	struct summing summing = {blame, row_of};
	blame->row_causes = xcalloc(blame->rows.count, sizeof(*blame->row_causes));
	causes_visit_path(blame->grouping.forest, blame->path, add_part, &summing);
	VECTOR_SORT(&blame->row_blocked, compare_by_row);
	for (enum cause cause = 0; cause < CAUSE_COUNT; cause++)
		VECTOR_PUSH(&blame->causes, {cause, .ns = summing.total_ns[cause]});
	causes_sort(&blame->causes);
}

void blame_row_causes(const struct blame *blame, size_t row, struct cause_times *out)
{
	out->count = 0;
	for (enum cause cause = 0; cause < CAUSE_FIRST_BLOCKED; cause++)
		VECTOR_PUSH(out, {cause, .ns = blame->row_causes[row].awake_ns[cause]});
	for (size_t i = VECTOR_COUNT_UP_TO(&blame->row_blocked, row, row);
	     i-- > 0 && blame->row_blocked.items[i].row == row;)
		VECTOR_PUSH(out, blame->row_blocked.items[i].time);
	int64_t unknown_ns = blame->rows.items[row].path_ns;
	VECTOR_EACH(time, out)
		unknown_ns -= time->ns;
	VECTOR_PUSH(out, {CAUSE_UNKNOWN, .ns = unknown_ns});
	causes_sort(out);
}
