/* What a picture of the whole run needs: where each exec lies, the critical path, groups and stacks. */
#pragma once
#include "launch/resolved_launches.h"
#include "tree/findings.h"
#include "tree/grouping.h"
#include "tree/lanes.h"

/** A segment that is shown, and is not charged to the group of its exec: a pipeline's, or one with no exec. */
struct timeline_exception {
	uint32_t segment, group;
};

struct timeline_grouping {
	struct grouping grouping;
	VECTOR(struct timeline_exception) exceptions; /* in order */
};

/** Indexes in the forest. */
struct timeline_execs VECTOR_OF(uint32_t);

/** It borrows the forest and the summary. */
struct timeline {
	const struct forest *forest;
	const struct summary *summary;
	struct critical_path *path; /* NULL where the log lacks the fork lines for one */
	struct lanes lanes;
	struct slice home; /* see exec_site_home() */
	VECTOR(struct timeline_grouping) groupings;
	struct findings findings;
	struct finding_marks finding_marks;
	bool is_analysed;                   /* by timeline_add_analyses() */
	struct resolved_launches *launches; /* NULL without stacks */
};

/** Makes `filter` accept only the `limit` slowest of the execs that it accepts now. */
void timeline_keep_slowest(const struct forest *forest, struct filter *filter, size_t limit);

/** Shows the execs that `filter` accepts, and their ancestors. */
void timeline_init(struct timeline *timeline, const struct forest *forest, const struct summary *summary,
                   struct filter *filter);
/** Safe on all zeroes. */
void timeline_deinit(struct timeline *timeline);

/** Does nothing if the log cannot tell execs apart in that way. */
void timeline_add_grouping(struct timeline *timeline, enum grouping_key key);
/** Adds every grouping, and the findings. */
void timeline_add_analyses(struct timeline *timeline);
/**
 * Takes over `launches`, which may be NULL, and resolves the stacks of the execs that are shown. Grouping by
 * site comes after this, and `needs_every_site`.
 */
void timeline_add_stacks(struct timeline *timeline, struct resolved_launches *launches, bool needs_every_site,
                         struct strings *warnings);

/** Whether a segment of the path belongs to an exec that is shown, or to none at all. */
bool timeline_shows_segment(const struct timeline *timeline, size_t segment);
/** Replaces `out` with the last exec of each of a pipeline's stages, where it has one that is shown. */
void timeline_list_stages(const struct timeline *timeline, const struct path_pipeline *pipeline,
                          struct timeline_execs *out);

/** Calls `visit` whenever the number of active processes changes, and with 0 when the last one ends. */
void timeline_each_activity(const struct timeline *timeline,
                            void (*visit)(void *context, int64_t from_ns, uint32_t active), void *context);
