#include "self_time.h"

#include "base/vector.h"

#ifndef FOLD_THRESHOLD
#define FOLD_THRESHOLD 8192
#endif

struct timed_edge {
	int64_t time_ns;
	int32_t change;
};

struct child_spans {
	int64_t folded_to_ns, covered_ns; /* covered_ns counts from the exec's start to folded_to_ns */
	int32_t depth;                    /* how many spans are open at folded_to_ns */
	uint32_t count, capacity;
	bool missed_an_edge;
	struct timed_edge edges[];
};

static int compare_edges(const void *left, const void *right)
{
	return COMPARE(((const struct timed_edge *)left)->time_ns, ((const struct timed_edge *)right)->time_ns);
}

static void sort(struct child_spans *cover)
{
	for (size_t i = 1; i < cover->count; i++) {
		if (cover->edges[i].time_ns < cover->edges[i - 1].time_ns) {
			vector_sort_items(cover->edges, cover->count, sizeof(*cover->edges), compare_edges);
			return;
		}
	}
}

static void advance(struct child_spans *cover, int64_t time_ns)
{
	if (time_ns <= cover->folded_to_ns)
		return;
	if (cover->depth > 0)
		cover->covered_ns += time_ns - cover->folded_to_ns;
	cover->folded_to_ns = time_ns;
}

/* Folds at most `most` of the oldest edges, and none later than `limit_ns`. */
static void fold(struct child_spans *cover, size_t most, int64_t limit_ns)
{
	sort(cover);
	size_t folded = 0;
	for (; folded < most && cover->edges[folded].time_ns <= limit_ns; folded++) {
		advance(cover, cover->edges[folded].time_ns);
		cover->depth += cover->edges[folded].change;
	}
	cover->count -= (uint32_t)folded;
	memmove(cover->edges, cover->edges + folded, cover->count * sizeof(*cover->edges));
}

static struct child_spans *resize(struct child_spans *cover, uint32_t capacity)
{
	cover = xreallocarray(cover, 1, sizeof(*cover) + capacity * sizeof(*cover->edges));
	cover->capacity = capacity;
	return cover;
}

/* Gives the exec a cover, with its lone edge if it has one. */
static void create(struct exec *exec)
{
	struct child_spans *cover = resize(NULL, 4);
	*cover = (struct child_spans){.folded_to_ns = exec->start_ns, .capacity = 4};
	if (exec->has_lone_start)
		cover->edges[cover->count++] = (struct timed_edge){exec->lone_start_ns, EDGE_START};
	exec->has_lone_start = false;
	exec->cover = cover;
}

void self_time_add(struct exec *exec, enum edge edge, int64_t time_ns, int64_t horizon_ns)
{
	/* Children that go on after the exec has ended cover none of it. */
	if (exec->duration_ns != UNKNOWN && time_ns >= exec_end_ns(exec))
		return;
	time_ns = MAX(time_ns, exec->start_ns);
	if (!exec->has_lone_start && !exec->cover && edge == EDGE_START) {
		exec->has_lone_start = true;
		exec->lone_start_ns = time_ns;
		return;
	}
	if (exec->has_lone_start || !exec->cover)
		create(exec);
	struct child_spans *cover = exec->cover;
	if (cover->count == cover->capacity) {
		if (cover->count >= FOLD_THRESHOLD)
			fold(cover, cover->count / 2,
			     exec->duration_ns == UNKNOWN ? horizon_ns : MIN(horizon_ns, exec_end_ns(exec)));
		if (cover->count > cover->capacity / 4 * 3)
			cover = resize(cover, cover->capacity * 2);
	}
	cover->missed_an_edge |= time_ns < cover->folded_to_ns;
	cover->edges[cover->count++] = (struct timed_edge){time_ns, edge};
	exec->cover = cover;
}

int64_t self_time_finish(struct exec *exec)
{
	if (exec->has_lone_start)
		create(exec);
	AUTO_FREE struct child_spans *cover = exec->cover;
	exec->cover = NULL;
	if (!cover)
		return exec->duration_ns;
	if (cover->missed_an_edge || cover->folded_to_ns > exec_end_ns(exec))
		return UNKNOWN;
	fold(cover, cover->count, exec_end_ns(exec));
	advance(cover, exec_end_ns(exec));
	return exec->duration_ns - cover->covered_ns;
}
