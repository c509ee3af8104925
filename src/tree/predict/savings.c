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

struct saving_search {
	struct estimator *estimator;
	struct what_if what_if;
	float *factors;
	int64_t base_ns[ORDER_OBSERVED + 1];
};

static int64_t saving_without(struct saving_search *search, uint32_t label, enum ordering ordering)
{
	const struct forest *forest = search->estimator->plan.forest;
	struct what_if without = search->what_if;
	for (size_t i = 0; i < forest->execs.count; i++)
		search->factors[i] = forest->execs.items[i].label == label ? 0
		                     : without.factors                     ? without.factors[i]
		                                                           : 1;
	without.factors = search->factors;
	return MAX(search->base_ns[ordering] - estimator_simulate(search->estimator, without, ordering), 0);
}

static void add_range(struct saving_search *search, struct step_saving *step)
{
	int64_t proven_ns = saving_without(search, step->label, ORDER_PROVEN);
	int64_t observed_ns = saving_without(search, step->label, ORDER_OBSERVED);
	double factor = 1 + search->estimator->margin;
	double high_ns = (double)MAX(step->saving.ns, MAX(proven_ns, observed_ns)) * factor;
	step->saving.low_ns = (int64_t)((double)MIN(step->saving.ns, MIN(proven_ns, observed_ns)) / factor);
	step->saving.high_ns = (int64_t)MIN(high_ns, (double)search->base_ns[ORDER_LIKELY]);
}

void savings_find(struct estimator *estimator, struct what_if what_if, size_t count,
                  struct prediction *prediction)
{
	const struct plan *plan = &estimator->plan;
	const struct forest *forest = plan->forest;
	AUTO_FREE float *factors = xcalloc(forest->execs.count, sizeof(*factors));
	struct saving_search search = {estimator, what_if, factors};
	for (enum ordering ordering = ORDER_PROVEN; ordering <= ORDER_OBSERVED; ordering++)
		search.base_ns[ordering] = estimator_simulate(estimator, what_if, ordering);

	AUTO_FREE int64_t *own_ns = xcalloc(forest->labels.count, sizeof(*own_ns));
	for (uint32_t i = 0; i < plan->tasks.count; i++) {
		if (plan->tasks.items[i].exec == FOREST_NONE)
			continue;
		int64_t *sum = &own_ns[forest->execs.items[plan->tasks.items[i].exec].label];
		*sum = duration_add(*sum, simulation_length_of(estimator->simulation, i));
	}
	AUTO_FREE uint32_t *labels = indexes_create_sorted(forest->labels.count, by_own_time, own_ns);
	size_t tried = MIN(MIN(count, MAX_CANDIDATES) + EXTRA_CANDIDATES, forest->labels.count);
	for (size_t i = 0; i < tried; i++) {
		int64_t ns = saving_without(&search, labels[i], ORDER_LIKELY);
		if (ns)
			VECTOR_PUSH(&prediction->savings, {labels[i], own_ns[labels[i]], {ns}});
	}
	VECTOR_SORT(&prediction->savings, by_saving);
	prediction->savings.count = MIN(prediction->savings.count, count);
	VECTOR_EACH(step, &prediction->savings)
		add_range(&search, step);
}
