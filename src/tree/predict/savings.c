/* Finds the steps whose removal would save most, by simulating the run without each of the largest. */
#include "../indexes.h"
#include "estimator.h"

/* Each candidate costs a simulation. Beyond the rows that were asked for, this many more are tried. */
#define EXTRA_CANDIDATES 12
#define MAX_CANDIDATES 200

static int by_own_time(const void *left, const void *right, void *own_ns)
{
	uint32_t a = *(const uint32_t *)left, b = *(const uint32_t *)right;
	const int64_t *ns = own_ns;
	return ns[a] != ns[b] ? COMPARE(ns[b], ns[a]) : COMPARE(a, b);
}

static int by_saving(const void *left, const void *right)
{
	const struct step_saving *a = left, *b = right;
	return a->saving.ns != b->saving.ns ? COMPARE(b->saving.ns, a->saving.ns) : COMPARE(a->label, b->label);
}

/* Returns the scenario in which the execs of one label take no time. It borrows `factors`. */
static struct scenario without_label(const struct forest *forest, struct scenario scenario, uint32_t label,
                                     float *factors)
{
	for (size_t i = 0; i < forest->execs.count; i++)
		factors[i] = forest->execs.items[i].label == label ? 0 : scenario.factors[i];
	scenario.factors = factors;
	return scenario;
}

static void add_range(const struct estimator *estimator, struct scenario without, struct outcomes base,
                      struct estimate *saving)
{
	without.ordering = ORDER_PROVEN;
	int64_t proven_ns = base.proven_ns - simulation_run(estimator->simulation, &without);
	without.ordering = ORDER_OBSERVED;
	int64_t observed_ns = base.observed_ns - simulation_run(estimator->simulation, &without);
	int64_t low_ns = MIN(saving->ns, MIN(proven_ns, observed_ns));
	double factor = 1 + estimator->margin;
	double high_ns = (double)MAX(saving->ns, MAX(proven_ns, observed_ns)) * factor;
	saving->low_ns = (int64_t)((double)MAX(low_ns, 0) / factor);
	saving->high_ns = (int64_t)MIN(high_ns, (double)base.likely_ns);
}

void savings_find(const struct estimator *estimator, struct scenario scenario, struct outcomes base,
                  size_t count, struct prediction *prediction)
{
	const struct forest *forest = estimator->plan.forest;
	AUTO_FREE int64_t *own_ns = xcalloc(forest->labels.count, sizeof(*own_ns));
	VECTOR_EACH(task, &estimator->plan.tasks) {
		if (task->exec == FOREST_NONE)
			continue;
		int64_t *sum = &own_ns[forest->execs.items[task->exec].label];
		*sum = duration_add(*sum, simulation_length_of(&scenario, task));
	}
	AUTO_FREE uint32_t *labels = indexes_create_sorted(forest->labels.count, by_own_time, own_ns);
	AUTO_FREE float *factors = xcalloc(forest->execs.count, sizeof(*factors));
	size_t tried = MIN(MIN(count, MAX_CANDIDATES) + EXTRA_CANDIDATES, forest->labels.count);
	for (size_t i = 0; i < tried; i++) {
		struct scenario without = without_label(forest, scenario, labels[i], factors);
		int64_t ns = base.likely_ns - simulation_run(estimator->simulation, &without);
		if (ns > 0)
			VECTOR_PUSH(&prediction->savings, {labels[i], own_ns[labels[i]], {ns}});
	}
	VECTOR_SORT(&prediction->savings, by_saving);
	prediction->savings.count = MIN(prediction->savings.count, count);
	VECTOR_EACH(step, &prediction->savings)
		add_range(estimator, without_label(forest, scenario, step->label, factors), base, &step->saving);
}
