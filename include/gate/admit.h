/* Takes a run into the gate, and refuses one that could pass by accident. */
#pragma once
#include "analysis/filter.h"
#include "gate/budget.h"

/** For one run. Everything that it points to is borrowed. */
struct admission {
	const struct forest *forest;
	struct sampler *sampler;
	struct filter *filter;
	struct budget *budget; /* its `ignore` lines always apply */
	bool holds_limits;     /* the run counts against the budget's limits */
	bool is_compared;      /* the run must have self times */
	bool allows_failure;

	/* Zero at the start. */
	uint64_t kept_count, without_self_count;
};

/** Adds the run to the sampler's set, or says why not. `root_fate` is for that message. */
MUST_CHECK struct error *admit_run(struct admission *admission, const char *name, const struct summary *summary,
                                   const char *root_fate, struct strings *warnings);
