/* What a picture of the whole run needs: where each exec lies, the critical path and the launch stacks. */
#pragma once
#include "launch/resolved_launches.h"
#include "tree/blame.h"
#include "tree/lanes.h"

/** It borrows the forest and the summary. */
struct timeline {
	const struct forest *forest;
	const struct summary *summary;
	struct critical_path *path; /* NULL where the log gives no ground for one */
	struct lanes lanes;
	struct blame blame;                 /* empty without a path, and before timeline_add_blame() */
	struct resolved_launches *launches; /* NULL without stacks */
};

/** Makes `filter` accept only the `limit` slowest of the execs that it accepts now. */
void timeline_keep_slowest(const struct forest *forest, struct filter *filter, size_t limit);

/** Shows the execs that `filter` accepts, and their ancestors. */
void timeline_init(struct timeline *timeline, const struct forest *forest, const struct summary *summary,
                   struct filter *filter);
/** Safe on all zeroes. */
void timeline_deinit(struct timeline *timeline);

void timeline_add_blame(struct timeline *timeline, struct filter *filter);
/** Takes over `launches`, which may be NULL, and resolves the stacks of the execs that are shown. */
void timeline_add_stacks(struct timeline *timeline, struct resolved_launches *launches,
                         struct strings *warnings);
/** NULL if the launch has no stack, or none is wanted. */
const struct resolved_stack *timeline_stack_of(const struct timeline *timeline, struct launch launch);

/** Calls `visit` whenever the number of active processes changes, and with 0 when the last one ends. */
void timeline_each_activity(const struct timeline *timeline,
                            void (*visit)(void *context, int64_t from_ns, uint32_t active), void *context);
