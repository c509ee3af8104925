#include "self_time.h"

#include "base/median.h"

#ifndef FOLD_THRESHOLD
#define FOLD_THRESHOLD 8192
#endif
#define FIRST_CAPACITY ((size_t)4)

/* Starts and ends are kept apart: an end is learned long after a start of the same time, but each kind comes in
 * order. */
struct child_spans {
	int64_t folded_to_ns, covered_ns; /* covered_ns counts from the exec's start to folded_to_ns */
	int32_t depth;                    /* how many spans are open at folded_to_ns */
	uint32_t start_count, end_count, capacity;
	bool missed_an_edge;
	int64_t times[]; /* room for `capacity` starts, and then for as many ends */
};

static int64_t *ends_of(struct child_spans *spans)
{
	return spans->times + spans->capacity;
}

/* An insertion pass fixes the order of two processes that raced. Greater disorder is left to a full sort. */
static void sort(int64_t *times, size_t count)
{
	size_t moves_left = 4 * count;
	for (size_t i = 1; i < count; i++) {
		int64_t time_ns = times[i];
		size_t place = i;
		for (; place > 0 && times[place - 1] > time_ns && moves_left; place--, moves_left--)
			times[place] = times[place - 1];
		times[place] = time_ns;
	}
	if (!moves_left)
		median_sort(times, count);
}

static void advance(struct child_spans *spans, int64_t time_ns)
{
	if (time_ns <= spans->folded_to_ns)
		return;
	if (spans->depth > 0)
		spans->covered_ns += time_ns - spans->folded_to_ns;
	spans->folded_to_ns = time_ns;
}

static void drop_first(int64_t *times, uint32_t *count, uint32_t dropped)
{
	*count -= dropped;
	memmove(times, times + dropped, *count * sizeof(*times));
}

/* Folds at most `most` of the oldest edges, and none later than `limit_ns`. */
static void fold(struct child_spans *spans, size_t max_count, int64_t limit_ns)
{
	int64_t *starts = spans->times, *ends = ends_of(spans);
	sort(starts, spans->start_count);
	sort(ends, spans->end_count);
	uint32_t started = 0, ended = 0;
	while (started + ended < max_count) {
		bool is_start =
		    ended == spans->end_count || (started < spans->start_count && starts[started] <= ends[ended]);
		int64_t time_ns = is_start ? starts[started] : ends[ended];
		if (time_ns > limit_ns)
			break;
		advance(spans, time_ns);
		spans->depth += is_start ? 1 : -1;
		started += is_start;
		ended += !is_start;
	}
	drop_first(starts, &spans->start_count, started);
	drop_first(ends, &spans->end_count, ended);
}

static struct child_spans *grow(struct child_spans *spans)
{
	size_t before = spans->capacity;
	spans = xreallocarray(spans, 1, sizeof(*spans) + 4 * before * sizeof(*spans->times));
	spans->capacity *= 2;
	memcpy(ends_of(spans), spans->times + before, spans->end_count * sizeof(*spans->times));
	return spans;
}

/* Allocates the spans of an exec, and moves its lone edge there if it has one. */
static void create(struct exec *exec)
{
	struct child_spans *spans = xmalloc(sizeof(*spans) + 2 * FIRST_CAPACITY * sizeof(*spans->times));
	*spans = (struct child_spans){.folded_to_ns = exec->start_ns, .capacity = FIRST_CAPACITY};
	if (exec->has_lone_start)
		spans->times[spans->start_count++] = exec->lone_start_ns;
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
	size_t count = spans->start_count + spans->end_count;
	if (count == spans->capacity) {
		if (count >= FOLD_THRESHOLD)
			fold(spans, count / 2,
			     exec->duration_ns == UNKNOWN ? horizon_ns : MIN(horizon_ns, exec_end_ns(exec)));
		if (spans->start_count + spans->end_count > spans->capacity / 4 * 3)
			spans = grow(spans);
	}
	spans->missed_an_edge |= time_ns < spans->folded_to_ns;
	if (edge == EDGE_START)
		spans->times[spans->start_count++] = time_ns;
	else
		ends_of(spans)[spans->end_count++] = time_ns;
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
	fold(spans, spans->start_count + spans->end_count, exec_end_ns(exec));
	advance(spans, exec_end_ns(exec));
	return exec->duration_ns - spans->covered_ns;
}
