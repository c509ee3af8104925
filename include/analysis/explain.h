/*
 * Chooses an exec and profiles it in one pass. Which exec has the most self time shows only at the end, so each
 * candidate is profiled while it runs, and dropped once it has lost.
 */
#pragma once
#include "analysis/filter.h"
#include "analysis/profile.h"
#include "model/model.h"

/** Set the first three, and zero the rest. */
struct explainer {
	struct filter *filter;
	size_t id; /* of the exec wanted; 0 for the one with the most self time */
	size_t limit;

	struct exec *exec; /* the choice so far, or NULL */
	struct profile *profile;
	struct idmap running; /* profiles by exec id */
};

struct model_consumer explainer_consumer(struct explainer *explainer);
void explainer_deinit(struct explainer *explainer);
