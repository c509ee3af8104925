/*
 * The rule for a run that takes longer although its steps do not. Totals alone are too noisy to gate on, but a
 * slower machine stretches the steps with the total. What is left once their growth is taken out is their
 * order.
 */
#include <math.h>

#include "judge_parts.h"

/* Below this, a run had no parallelism to lose. It must also have fallen by this factor. */
#define MIN_PARALLELISM 1.25

struct run_shape {
	struct series total_ns;
	double left_out_ns; /* a mean, like the next */
	double parallelism; /* how many execs ran at once */
	int64_t millicores; /* the fewest, or UNKNOWN */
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
		shape.parallelism += (double)run_set_work_ns(set, i) / fmax((double)run->total_ns, 1) / (double)count;
		shape.millicores = MIN(shape.millicores, run->millicores);
	}
	shape.total_ns = series_from(totals, count, other_count);
	return shape;
}

/* The most that slower steps can have added to the total: as if they had all run one after another. */
static double growth_of_steps(const struct judged_steps *steps, double sign)
{
	CLEANUP(map_deinit) struct map programs = {0};
	VECTOR_EACH(step, steps)
		*(double *)map_obtain(&programs, match_program(step->match), sizeof(double)) +=
		    sign * judged_growth(step, METRIC_SELF);
	double sum = 0;
	for (const double *growth = map_first(&programs); growth; growth = map_next(growth))
		sum += fmax(*growth, 0);
	return sum;
}

static bool has_lost_parallelism(const struct run_shape *before, const struct run_shape *after, double growth,
                                 const struct threshold *threshold)
{
	double rise = after->total_ns.least - before->total_ns.floor - growth -
	              fmax(after->left_out_ns - before->left_out_ns, 0);
	return !threshold->is_off && rise > before->total_ns.floor * threshold->fraction &&
	       rise >= (double)threshold->amount &&
	       before->parallelism >= MIN_PARALLELISM * fmax(after->parallelism, 1);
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
	double most = 0;
	VECTOR_EACH(step, steps) {
		const double *below = step->arguments_changed ? map_find(&time_below, step->match->label) : NULL;
		if (below && *below > most) {
			most = *below;
			best = step;
		}
	}
	return best;
}

void judge_parallelism(const struct comparison *comparison)
{
	const struct threshold *threshold = &comparison->thresholds[RULE_PARALLELISM];
	struct run_shape old = shape_of(comparison->old, comparison->new->runs.count);
	struct run_shape new = shape_of(comparison->new, comparison->old->runs.count);
	bool is_lost = has_lost_parallelism(&old, &new, growth_of_steps(&comparison->steps, 1), threshold);
	if (!is_lost && !has_lost_parallelism(&new, &old, growth_of_steps(&comparison->steps, -1), threshold))
		return;

	const struct judged_step *changed = find_changed_job_runner(&comparison->steps);
	bool has_fewer_cores = new.millicores != UNKNOWN &&new.millicores < old.millicores;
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
	if (changed)
		buffer_addf(&text, "; the arguments of %s changed", changed->match->label.data);
	if (finding.level == FINDING_WARNING)
		buffer_addf(&text, "; only a warning, since the machine's cores went from %g to %g",
		            (double)old.millicores / 1000, (double)new.millicores / 1000);
	verdict_add(comparison->verdict, finding, SLICE(VERDICT_WHOLE_RUN), SLICE(""), "%s", buffer_string(&text));
	if (changed)
		verdict_set_line(comparison->verdict, match_line(changed->match, METRIC_SELF));
}
