/*
 * What only the whole run shows: whether it lost parallelism, and whether it became faster. Totals alone are
 * too noisy to gate on, so they are always set against the times of the steps.
 */
#include <math.h>

#include "judge_parts.h"

/* A job is faster if the steps that changed save this many times what they add. */
#define MIN_SAVING_FACTOR 1.2
/* Its total may still rise by this factor, as noise, but by no more. */
#define MAX_TOTAL_NOISE 1.2
/* The parallel part of a run is taken to last at most this many times what running at once saved. */
#define MAX_PARALLEL_PART_FACTOR 3

struct run_shape {
	struct series total_ns;
	double work_ns, left_out_ns; /* the mean self time of all execs, and of those that are in no step */
	double overlap_ns;           /* what running at once saved: the self time less the total */
	double parallelism;          /* how many execs ran at once */
	double stretch;              /* see stretch_of() */
	int64_t millicores;          /* the fewest, or UNKNOWN */
};

static struct run_shape shape_of(const struct run_set *set, size_t other_count)
{
	size_t count = set->runs.count;
	AUTO_FREE int64_t *totals = xcalloc(count, sizeof(*totals));
	struct run_shape shape = {.millicores = INT64_MAX};
	for (size_t i = 0; i < count; i++) {
		const struct recording *run = &set->runs.items[i];
		totals[i] = run->total_ns;
		shape.left_out_ns += (double)run->left_out_ns / (double)count;
		double work_ns = (double)run_set_work_ns(set, i);
		shape.work_ns += work_ns / (double)count;
		shape.overlap_ns += fmax(work_ns - (double)run->total_ns, 0) / (double)count;
		shape.parallelism += work_ns / fmax((double)run->total_ns, 1) / (double)count;
		shape.millicores = MIN(shape.millicores, run->millicores);
	}
	double core_wait_ns = 0;
	for (const struct step *step = map_first(&set->steps); step; step = map_next(step))
		VECTOR_EACH(sample, &step->samples)
			core_wait_ns += (double)MAX(sample->of[METRIC_CORE_WAIT], 0) / (double)count;
	shape.stretch = stretch_of(shape.work_ns, core_wait_ns);
	shape.total_ns = series_from(totals, count, other_count);
	return shape;
}

/*
 * How much shorter the old runs would have been with only as much load as the new runs met, as a factor of at
 * most 1. On a busy machine more jobs just wait longer for a core, so the totals hide a loss of parallelism.
 * Waiting that came from having more jobs than cores is not such load.
 */
static double share_without_load(const struct run_shape *before, const struct run_shape *after)
{
	if (before->millicores <= 0 || after->millicores <= 0)
		return 1;
	double jobs_per_core = fmax(1000 * before->parallelism / (double)before->millicores, 1);
	return fmin(after->stretch * jobs_per_core / before->stretch, 1);
}

/*
 * The longest that the run would take if its steps had kept their order: the old total grows as all the steps
 * did together, and each program that grew more than that may add its excess in full.
 */
static double longest_total(const struct judged_steps *steps, const struct run_shape *before,
                            const struct run_shape *after, bool swapped)
{
	double scale = fmax(after->work_ns / fmax(before->work_ns, 1), share_without_load(before, after));
	CLEANUP(map_deinit) struct map programs = {0};
	VECTOR_EACH(step, steps) {
		double times[2] = {judged_old(step, METRIC_SELF).typical, judged_new(step, METRIC_SELF).typical};
		*(double *)map_obtain(&programs, match_program(step->match), sizeof(double)) +=
		    times[!swapped] - scale * times[swapped];
	}
	double total = scale * before->total_ns.floor + fmax(after->left_out_ns - scale * before->left_out_ns, 0);
	for (const double *excess = map_first(&programs); excess; excess = map_next(excess))
		total += fmax(*excess, 0);
	return total;
}

/* How many execs ran at once, apart from `serial_ns` of the run. */
static double parallelism_without(const struct run_shape *shape, double serial_ns)
{
	return 1 + shape->overlap_ns / fmax(shape->work_ns - shape->overlap_ns - serial_ns, 1);
}

/* The threshold applies to the parallel part, so that long serial steps beside a build do not hide its loss. */
static bool has_lost_parallelism(const struct comparison *comparison, const struct run_shape *before,
                                 const struct run_shape *after, bool swapped)
{
	const struct threshold *threshold = &comparison->thresholds[RULE_PARALLELISM];
	double rise = after->total_ns.min - longest_total(&comparison->steps, before, after, swapped);
	double parallel_ns = fmin(before->total_ns.floor, MAX_PARALLEL_PART_FACTOR * before->overlap_ns);
	double serial_ns = before->total_ns.floor - parallel_ns;
	return !threshold->is_off && rise >= (double)threshold->amount &&
	       rise > parallel_ns * share_without_load(before, after) * threshold->fraction &&
	       parallelism_without(before, serial_ns) >=
	           (1 + threshold->fraction) * parallelism_without(after, serial_ns);
}

/* Of the steps whose arguments changed, the one with the most time below it, as make has; or NULL. */
static const struct judged_step *find_changed_job_runner(const struct judged_steps *steps)
{
	CLEANUP(map_deinit) struct map time_below = {0};
	VECTOR_EACH(step, steps) {
		const struct step *own = step->match->new_step;
		for (const struct step_place *place = NULL; own && (place = step_next_place(own, place));) {
			struct slice rest = slice_from_string(place->under), label;
			while (ancestry_take_label(&rest, &label))
				*(double *)map_obtain(&time_below, label, sizeof(double)) += (double)place->self_ns;
		}
	}
	const struct judged_step *best = NULL;
	double longest = 0;
	VECTOR_EACH(step, steps) {
		const double *below = step->arguments_changed ? map_find(&time_below, step->match->label) : NULL;
		if (below && *below > longest) {
			longest = *below;
			best = step;
		}
	}
	return best;
}

static void report_parallelism(const struct comparison *comparison, struct run_shape old, struct run_shape new,
                               bool is_lost)
{
	const struct judged_step *changed = find_changed_job_runner(&comparison->steps);
	bool has_fewer_cores = new.millicores > 0 && new.millicores < old.millicores;
	struct gate_finding finding = {!is_lost          ? FINDING_IMPROVEMENT
	                               : has_fewer_cores ? FINDING_WARNING
	                                                 : FINDING_FAILURE,
	                               comparison_rule_name(RULE_PARALLELISM), METRIC_WALL,
	                               statistics_round(old.total_ns.floor), statistics_round(new.total_ns.floor)};
	finding.weight = fabs((double)finding.new - (double)finding.old);
	AUTO_BUFFER struct buffer text = {0};
	buffer_addf(&text, "took %s -> %s, with %.1f -> %.1f programs running at once",
	            duration_format(finding.old).text, duration_format(finding.new).text, old.parallelism,
	            new.parallelism);
	if ((is_lost ? share_without_load(&old, &new) : share_without_load(&new, &old)) * MAX_TOTAL_NOISE < 1)
		buffer_add_string(&text, "; other load on the machine hid some of the difference");
	if (changed)
		buffer_addf(&text, "; the arguments of %s changed", changed->match->label.data);
	if (finding.level == FINDING_WARNING)
		buffer_addf(&text, "; only a warning, since the machine's cores went from %g to %g",
		            (double)old.millicores / 1000, (double)new.millicores / 1000);
	struct budget_subject whole = {SLICE(VERDICT_WHOLE_RUN), strlen(VERDICT_WHOLE_RUN)};
	const char *accepted_by = budget_accepted_by(comparison->budget, &whole);
	report_finding(comparison, finding, !accepted_by && changed ? changed->accepted_by : accepted_by,
	               whole.label, SLICE(""), &text);
	if (changed)
		verdict_set_line(comparison->verdict, match_line(changed->match, METRIC_SELF));
}

/* What the steps that changed save, if that clearly exceeds what they add. The other steps show only noise. */
static double measure_saving(const struct comparison *comparison)
{
	double saved = 0, added = 0;
	VECTOR_EACH(step, &comparison->steps) {
		if (judged_is_constant(step) && !judged_runs_more_often(step) &&
		    (!step->outcome.fired || step->outcome.level == FINDING_NEAR_MISS))
			continue;
		double growth = judged_new(step, METRIC_SELF).min -
		                judged_old(step, METRIC_SELF).min / drift_of(comparison, step, METRIC_SELF, true);
		*(growth > 0 ? &added : &saved) += fabs(growth);
	}
	bool is_clear =
	    saved > MIN_SAVING_FACTOR * added && saved - added >= (double)comparison->thresholds[RULE_NEW].amount;
	return is_clear ? saved : 0;
}

void judge_whole_run(struct comparison *comparison)
{
	struct run_shape old = shape_of(comparison->old, comparison->new->runs.count);
	struct run_shape new = shape_of(comparison->new, comparison->old->runs.count);
	bool is_lost = has_lost_parallelism(comparison, &old, &new, false);
	bool is_gained = has_lost_parallelism(comparison, &new, &old, true);
	if (is_lost || is_gained)
		report_parallelism(comparison, old, new, is_lost);

	/* Work that was split into many execs shows no saving in any step, only in the total. */
	double fall = old.total_ns.floor / fmax(comparison->drift.machine[1], 1) / fmax(new.total_ns.floor, 1);
	bool is_split =
	    is_gained || (fall >= MIN_SAVING_FACTOR && new.parallelism / old.parallelism >= MIN_SAVING_FACTOR);
	if (fall * fmax(comparison->drift.machine[0], 1) * MAX_TOTAL_NOISE > 1)
		comparison->saved_ns = is_split ? INFINITY : measure_saving(comparison);
}

bool is_offset(const struct comparison *comparison, const struct judged_step *step)
{
	return comparison->saved_ns > 0 && step->outcome.level <= FINDING_WARNING &&
	       step->outcome.rule != RULE_MEMORY && judged_runs_more_often(step) &&
	       judged_growth(step, METRIC_SELF) < comparison->saved_ns;
}
