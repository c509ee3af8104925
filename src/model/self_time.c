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

static void sort(struct child_spans *spans)
{
	for (size_t i = 1; i < spans->count; i++) {
		if (spans->edges[i].time_ns < spans->edges[i - 1].time_ns) {
			vector_sort_items(spans->edges, spans->count, sizeof(*spans->edges), compare_edges);
			return;
		}
	}
}

static void advance(struct child_spans *spans, int64_t time_ns)
{
	if (time_ns <= spans->folded_to_ns)
		return;
	if (spans->depth > 0)
		spans->covered_ns += time_ns - spans->folded_to_ns;
	spans->folded_to_ns = time_ns;
}

/* Folds at most `most` of the oldest edges, and none later than `limit_ns`. */
static void fold(struct child_spans *spans, size_t most, int64_t limit_ns)
{
	sort(spans);
	size_t folded = 0;
	for (; folded < most && spans->edges[folded].time_ns <= limit_ns; folded++) {
		advance(spans, spans->edges[folded].time_ns);
		spans->depth += spans->edges[folded].change;
	}
	spans->count -= (uint32_t)folded;
	memmove(spans->edges, spans->edges + folded, spans->count * sizeof(*spans->edges));
}

static struct child_spans *resize(struct child_spans *spans, uint32_t capacity)
{
	spans = xreallocarray(spans, 1, sizeof(*spans) + capacity * sizeof(*spans->edges));
	spans->capacity = capacity;
	return spans;
}

/* Allocates the spans of an exec, and moves its lone edge there if it has one. */
static void create(struct exec *exec)
{
	struct child_spans *spans = resize(NULL, 4);
	*spans = (struct child_spans){.folded_to_ns = exec->start_ns, .capacity = 4};
	if (exec->has_lone_start)
		spans->edges[spans->count++] = (struct timed_edge){exec->lone_start_ns, EDGE_START};
	exec->has_lone_start = false;
	exec->spans = spans;
}

void self_time_add(struct exec *exec, enum edge edge, int64_t time_ns, int64_t horizon_ns)
{
	/* Children that go on after the exec has ended cover none of it. */
	if (exec->duration_ns != UNKNOWN && time_ns >= exec_end_ns(exec))
		return;
	time_ns = MAX(time_ns, exec->start_ns);
	if (!exec->has_lone_start && !exec->spans && edge == EDGE_START) {
		exec->has_lone_start = true;
		exec->lone_start_ns = time_ns;
		return;
	}
	if (exec->has_lone_start || !exec->spans)
		create(exec);
	struct child_spans *spans = exec->spans;
	if (spans->count == spans->capacity) {
		if (spans->count >= FOLD_THRESHOLD)
			fold(spans, spans->count / 2,
			     exec->duration_ns == UNKNOWN ? horizon_ns : MIN(horizon_ns, exec_end_ns(exec)));
		if (spans->count > spans->capacity / 4 * 3)
			spans = resize(spans, spans->capacity * 2);
	}
	spans->missed_an_edge |= time_ns < spans->folded_to_ns;
	spans->edges[spans->count++] = (struct timed_edge){time_ns, edge};
	exec->spans = spans;
}

int64_t self_time_finish(struct exec *exec)
{
	if (exec->has_lone_start)
		create(exec);
	AUTO_FREE struct child_spans *spans = exec->spans;
	exec->spans = NULL;
	if (!spans)
		return exec->duration_ns;
	if (spans->missed_an_edge || spans->folded_to_ns > exec_end_ns(exec))
		return UNKNOWN;
	fold(spans, spans->count, exec_end_ns(exec));
	advance(spans, exec_end_ns(exec));
	return exec->duration_ns - spans->covered_ns;
}
