#include "tree/lanes.h"

/* When each lane becomes empty, at the leaves of a binary tree in which a node is the earliest below it. */
struct vacancies {
	int64_t *from_ns; /* node 1 is the root, and node N has the children 2N and 2N+1 */
	size_t first_leaf;
};

/* There are as many leaves as execs, so one is always free. */
static uint32_t occupy_first_empty_lane(struct vacancies *vacancies, struct span span)
{
	int64_t *from_ns = vacancies->from_ns;
	size_t node = 1;
	while (node < vacancies->first_leaf)
		node = 2 * node + (from_ns[2 * node] > span.start_ns);
	uint32_t lane = (uint32_t)(node - vacancies->first_leaf);

	from_ns[node] = span.end_ns;
	for (node /= 2; node; node /= 2)
		from_ns[node] = MIN(from_ns[2 * node], from_ns[2 * node + 1]);
	return lane;
}

void lanes_init(struct lanes *lanes, const struct forest *forest, struct filter *filter)
{
	size_t count = forest->execs.count;
	AUTO_FREE bool *shown = xcalloc(count, sizeof(*shown));
	for (uint32_t i = 0; i < count; i++)
		if (filter_accepts(filter, forest->execs.items[i].exec))
			forest_mark_ancestry(forest, i, shown);
	*lanes = (struct lanes){.places = xcalloc(count, sizeof(*lanes->places))};
	struct vacancies vacancies = {.first_leaf = 1};
	while (vacancies.first_leaf < count)
		vacancies.first_leaf *= 2;
	vacancies.from_ns = xcalloc(2 * vacancies.first_leaf, sizeof(int64_t));
	AUTO_FREE int64_t *room_below_from_ns = xcalloc(count, sizeof(int64_t));

	for (uint32_t i = 0; i < count; i++) {
		struct span span = forest_exec_span(forest, i);
		uint32_t parent = forest->execs.items[i].parent;
		struct lane_place *place = &lanes->places[i];
		if (!shown[i]) {
			place->lane = FOREST_NONE;
		} else if (parent < i && lanes->places[parent].depth + 1 < LANES_MAX_DEPTH &&
		           room_below_from_ns[parent] <= span.start_ns &&
		           span.end_ns <= forest_exec_span(forest, parent).end_ns) {
			*place = (struct lane_place){lanes->places[parent].lane, lanes->places[parent].depth + 1};
			room_below_from_ns[parent] = span.end_ns;
		} else {
			place->lane = occupy_first_empty_lane(&vacancies, span);
			lanes->count = MAX(lanes->count, place->lane + 1);
		}
	}
	free(vacancies.from_ns);
}

void lanes_deinit(struct lanes *lanes)
{
	free(lanes->places);
	*lanes = (struct lanes){0};
}
