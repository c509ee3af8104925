/*
 * How much a step itself changed. Its time on the critical path cannot show that, since the path moves between
 * parallel steps. Nor can its self time alone, which grows whenever other processes take the cores.
 */
#include "diff_parts.h"
#include "steps/statistics.h"
#include "tree/causes.h"

/* A change is noise unless it exceeds this time, 1/N of the step, and 1/N of the longer run. */
#define MIN_SIGNIFICANT_NS (20 * NS_PER_MS)
#define SIGNIFICANT_STEP_DIVISOR 10
#define SIGNIFICANT_RUN_DIVISOR 100

/* The caller frees the vector. */
static struct cause_times list_times(const struct diff_run *run, const struct step *step)
{
	struct cause_times times = {0};
	DIFF_EACH_EXEC(exec, run, step)
		if (!run->forest->attribution.is_server[exec] || run->is_cut_off)
			causes_add_exec(&times, run->forest, exec);
	return times;
}

struct step_times diff_step_times(const struct diff_run *run, const struct step *step)
{
	struct step_times sums = {0};
	struct cause_times times = list_times(run, step);
	/* strace does not show waits for a core, but a compiler has little else to wait for. */
	bool only_computes = step && step->names_source && step->samples.items[0].of[METRIC_CPU] != UNKNOWN;
	VECTOR_EACH(time, &times) {
		int64_t *sum = &sums.of[only_computes && time->cause == CAUSE_UNKNOWN ? CAUSE_CORE : time->cause];
		*sum = duration_add(*sum, time->ns);
	}
	VECTOR_FREE(&times);
	return sums;
}

struct slice diff_step_waited_on(const struct diff_run *run, const struct step *step, enum cause cause)
{
	struct cause_times times = list_times(run, step);
	causes_sort(&times);
	struct slice on = SLICE("");
	for (size_t i = times.count; i-- > 0;)
		on = times.items[i].cause == cause ? times.items[i].on : on;
	VECTOR_FREE(&times);
	return on;
}

/* How much self time a unit of CPU time took in a run: more than 1 where processes had to share cores. */
static double cpu_stretch(const struct diff_run *run)
{
	double cpu = 0, core = 0;
	for (const struct step *step = map_first(&run->set.steps); step; step = map_next(step)) {
		struct step_times times = diff_step_times(run, step);
		cpu += (double)times.of[CAUSE_CPU];
		core += (double)times.of[CAUSE_CORE];
	}
	return cpu > 0 ? 1 + core / cpu : 1;
}

static int64_t path_ns_of(const struct diff_run *run, struct slice label)
{
	const struct step *step = map_find(&run->set.steps, label);
	return step ? step->samples.items[0].path_ns : 0;
}

/* A pipeline has no self time. Time that only moved between its row and a stage's row is no change. */
static int64_t pipeline_change_ns(const struct diff *diff, const struct diff_row *row)
{
	int64_t change = diff_row_change_ns(row);
	for (struct slice rest = row->label, stage; label_chain_take(&rest, PIPELINE_SEPARATOR, &stage);)
		change = duration_add(change, path_ns_of(diff->new, stage) - path_ns_of(diff->old, stage));
	return change;
}

static int64_t own_change_ns(const struct diff *diff, const struct diff_row *row, double stretch)
{
	if (row->kind == STEP_PIPELINE)
		return pipeline_change_ns(diff, row);
	if (!diff_row_knows(row, METRIC_SELF))
		return row->kind == STEP_EXECS ? diff_row_change_ns(row) : 0;
	struct step_times old = diff_step_times(diff->old, row->old_step),
	                  new = diff_step_times(diff->new, row->new_step);
	bool is_comparable = row->old_step && row->new_step && diff_row_knows(row, METRIC_CPU);
	double change = 0;
	for (enum cause cause = 0; cause < CAUSE_COUNT; cause++) {
		double weight = !is_comparable ? 1 : cause == CAUSE_CPU ? stretch : cause == CAUSE_CORE ? 0 : 1;
		change += weight * ((double)new.of[cause] - (double)old.of[cause]);
	}
	return statistics_round(change);
}

static bool ends_early(const struct diff_run *run, const struct step *step, int64_t other_count)
{
	if (!run->is_cut_off)
		return false;
	DIFF_EACH_EXEC(exec, run, step)
		if (diff_run_exec(run, exec)->fate.kind == END_UNKNOWN)
			return true;
	return (step ? step->samples.items[0].of[METRIC_COUNT] : 0) < other_count;
}

void diff_measure_own_changes(struct diff *diff)
{
	double stretch = cpu_stretch(diff->old);
	VECTOR_EACH(row, &diff->steps) {
		int64_t change = own_change_ns(diff, row, stretch);
		/* A step that is already longer where its log ends has changed by at least that much. */
		row->is_cut_off = (change <= 0 && ends_early(diff->new, row->new_step, row->old.of[METRIC_COUNT])) ||
		                  (change >= 0 && ends_early(diff->old, row->old_step, row->new.of[METRIC_COUNT]));
		row->own_change_ns = row->is_cut_off ? 0 : change;
	}
}

bool diff_is_significant(const struct diff *diff, int64_t change_ns, int64_t old_ns)
{
	return llabs(change_ns) > MAX(MAX(MIN_SIGNIFICANT_NS, old_ns / SIGNIFICANT_STEP_DIVISOR),
	                              diff_longer_run_ns(diff) / SIGNIFICANT_RUN_DIVISOR);
}

int diff_row_trend(const struct diff *diff, const struct diff_row *row)
{
	bool has_self = diff_row_knows(row, METRIC_SELF);
	int64_t old_ns = has_self ? row->old.of[METRIC_SELF] : row->old.path_ns;
	int64_t new_ns = has_self ? row->new.of[METRIC_SELF] : row->new.path_ns;
	int trend = COMPARE(row->own_change_ns, 0);
	return diff_is_significant(diff, row->own_change_ns, old_ns) && trend == COMPARE(new_ns, old_ns) ? trend
	                                                                                                 : 0;
}
