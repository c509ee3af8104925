#include "analysis/cause_times.h"

static void add_unless_empty(struct cause_times *times, enum cause cause, int64_t ns)
{
	if (ns)
		VECTOR_PUSH(times, {cause, .ns = ns});
}

void causes_split_awake(struct cause_times *times, const struct exec *exec, int64_t ns, int64_t awake_ns)
{
	int64_t tracer_ns = MIN(MAX(exec_tracer_ns(exec), 0), awake_ns);
	int64_t stopped_ns = tracer_ns ? causes_share(ns, tracer_ns, awake_ns) : 0;
	add_unless_empty(times, CAUSE_TRACER, stopped_ns);
	ns -= stopped_ns;
	awake_ns -= tracer_ns;
	int64_t cpu_ns = exec->cpu_ns == UNKNOWN && exec->shows_waits ? awake_ns : MAX(exec->cpu_ns, 0);
	int64_t core_ns = MAX(exec->core_wait_ns, 0);
	int64_t known_ns = duration_add(cpu_ns, core_ns);
	int64_t covered_ns = known_ns ? causes_share(ns, known_ns, awake_ns) : 0;
	int64_t computing_ns = causes_share(covered_ns, cpu_ns, known_ns);
	add_unless_empty(times, CAUSE_CPU, computing_ns);
	add_unless_empty(times, CAUSE_CORE, covered_ns - computing_ns);
	add_unless_empty(times, CAUSE_UNKNOWN, ns - covered_ns);
}

static int compare_by_name(const void *left, const void *right)
{
	const struct cause_time *a = left, *b = right;
	return a->cause != b->cause ? COMPARE(a->cause, b->cause) : slice_compare(a->on, b->on);
}

static int compare_by_size(const void *left, const void *right)
{
	const struct cause_time *a = left, *b = right;
	return a->ns != b->ns ? COMPARE(b->ns, a->ns) : compare_by_name(a, b);
}

void causes_sort(struct cause_times *times)
{
	VECTOR_SORT(times, compare_by_name);
	size_t kept = 0;
	VECTOR_EACH(time, times) {
		if (kept && compare_by_name(&times->items[kept - 1], time) == 0)
			times->items[kept - 1].ns = duration_add(times->items[kept - 1].ns, time->ns);
		else if (time->ns)
			times->items[kept++] = *time;
	}
	times->count = kept;
	VECTOR_SORT(times, compare_by_size);
}
