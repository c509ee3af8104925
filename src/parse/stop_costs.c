#include "stop_costs.h"

/* The share of the distance by which each sample moves the running figures. */
#define MEDIAN_STEPS 16
#define MEAN_STEPS 24
/* Of a gap longer than this many median gaps, the rest is the program's own time. */
#define MAX_GAP_FACTOR 3
/*
 * On a busy machine some stops also wait for a core. That shows as a long gap where a program cannot have
 * been computing. For some samples after one, long gaps count in full.
 */
#define BUSY_GAP_FACTOR 8
#define BUSY_SAMPLES 100
#define MAX_BUSY_GAP_NS (15 * NS_PER_MS)
/* A program that is this much slower between its calls than the loader was is computing. */
#define MAX_MEDIAN_FACTOR 4
/*
 * About this much of a gap is the call itself and the program's work before the next, whatever a stop costs.
 * Where the gaps are very short, the machine is faster at that too.
 */
#define UNTRACED_GAP_NS (6 * NS_PER_US)
#define MAX_UNTRACED_DIVISOR 3

struct task_stops {
	int64_t ns;
	uint64_t line_count; /* not yet in `ns` */
	int64_t gap_from;    /* the timestamp of its last line if that was sampled, or UNKNOWN */
	bool is_startup;
};

void stop_costs_init(struct stop_costs *costs, int64_t first_ns)
{
	*costs = (struct stop_costs){first_ns, first_ns, first_ns};
}

void stop_costs_deinit(struct stop_costs *costs)
{
	idmap_deinit(&costs->tasks, free);
}

static struct task_stops *obtain(struct stop_costs *costs, int32_t tid)
{
	struct task_stops *task = idmap_get(&costs->tasks, tid);
	if (!task) {
		idmap_put(&costs->tasks, tid, task = xmalloc(sizeof(*task)));
		*task = (struct task_stops){.gap_from = UNKNOWN};
	}
	return task;
}

static void add_gap(struct stop_costs *costs, int64_t gap_ns, bool is_startup)
{
	int64_t step = costs->median_ns / MEDIAN_STEPS;
	costs->median_ns += gap_ns > costs->median_ns ? step : -step;
	costs->median_ns = MIN(costs->median_ns, MAX_MEDIAN_FACTOR * costs->first_ns);
	bool is_long = gap_ns > BUSY_GAP_FACTOR * costs->median_ns && gap_ns < MAX_BUSY_GAP_NS;
	int64_t limit_ns = is_long && costs->busy_samples ? gap_ns : MAX_GAP_FACTOR * costs->median_ns;
	costs->busy_samples =
	    is_long && is_startup ? BUSY_SAMPLES : costs->busy_samples - (costs->busy_samples > 0);
	costs->mean_ns += (MIN(gap_ns, limit_ns) - costs->mean_ns) / MEAN_STEPS;
}

static void price_lines(const struct stop_costs *costs, struct task_stops *task)
{
	int64_t stop_ns = costs->mean_ns - MIN(UNTRACED_GAP_NS, costs->mean_ns / MAX_UNTRACED_DIVISOR);
	task->ns = duration_add(task->ns, (int64_t)task->line_count * stop_ns);
	task->line_count = 0;
}

/* Lines are priced only at points that the log itself fixes, and never at the end of a block. */
void stop_costs_accept_sample(struct stop_costs *costs, int32_t tid, const struct line_sample *sample)
{
	if (costs->first_ns == UNKNOWN)
		return;
	struct task_stops *task = obtain(costs, tid);
	task->line_count += sample->line_count;
	if (sample->stamp == UNKNOWN)
		return;
	if (task->gap_from != UNKNOWN && sample->stamp > task->gap_from)
		add_gap(costs, sample->stamp - task->gap_from, task->is_startup);
	task->gap_from = sample->starts_gap ? sample->stamp : UNKNOWN;
	task->is_startup = sample->is_startup;
	if (sample->is_sampled)
		price_lines(costs, task);
}

void stop_costs_add_lines(struct stop_costs *costs, int32_t tid, uint32_t count)
{
	if (costs->first_ns != UNKNOWN)
		obtain(costs, tid)->line_count += count;
}

int64_t stop_costs_take(struct stop_costs *costs, int32_t tid, bool has_ended)
{
	struct task_stops *task = idmap_get(&costs->tasks, tid);
	if (!task)
		return 0;
	price_lines(costs, task);
	int64_t ns = task->ns;
	task->ns = 0;
	if (has_ended)
		free(idmap_remove(&costs->tasks, tid));
	return ns;
}

void stop_costs_finish(struct stop_costs *costs, struct event_sink sink)
{
	for (size_t i = 0; i < costs->tasks.capacity; i++) {
		int32_t tid = (int32_t)costs->tasks.slots[i].key;
		if (costs->tasks.slots[i].value)
			sink.accept(sink.context,
			            &(struct event){EVENT_STOPS, tid, .tracer_ns = stop_costs_take(costs, tid, false)});
	}
}
