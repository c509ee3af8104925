/*
 * Chooses an exec and profiles it in one pass, or profiles the whole run. Which exec has the most self time
 * shows only at the end, so each candidate is profiled while it runs, and dropped once another has more.
 */
#pragma once
#include "analysis/filter.h"
#include "analysis/profile.h"
#include "model/model.h"

/** Set the first four fields, and zero the rest. */
struct explainer {
	struct filter *filter;
	size_t id; /* of the exec wanted; 0 for the one with the most self time */
	size_t limit;
	bool wants_whole_run;

	struct exec *exec; /* the choice so far, or NULL */
	struct profile *profile;
	struct idmap running;  /* profiles by exec id */
	struct profile *whole; /* if not requested, it is kept until the first exec, as an attach may have none */
	bool saw_exec;
	bool saw_call_time; /* from -T */
};

/** What CPU time says of an exec's self time. */
enum activity {
	ACTIVITY_UNKNOWN,
	ACTIVITY_WAITING,
	ACTIVITY_MIXED,
	ACTIVITY_COMPUTING,
};

struct explanation {
	const struct summary *summary;
	const struct exec *exec;       /* NULL for the whole run */
	const struct profile *profile; /* of a recorded log, only `threads_started` and `causes` mean anything */
	enum activity activity;
	int64_t children_ns; /* the part of the exec's time in which a child of it ran, or UNKNOWN */
};

struct model_consumer explainer_consumer(struct explainer *explainer);
/** Call it after reading the log. The result borrows from the arguments; its `profile` is NULL if nothing was
 * selected. */
struct explanation explainer_finish(struct explainer *explainer, const struct summary *summary);
void explainer_deinit(struct explainer *explainer);
