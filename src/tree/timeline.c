#include "tree/timeline.h"

#include "analysis/slowest.h"
#include "tree/parallelism.h"

#define BLAME_ROWS_ON_PAGE 30

void timeline_keep_slowest(const struct forest *forest, struct filter *filter, size_t limit)
{
	if (limit >= forest->execs.count)
		return;
	CLEANUP(slowest_deinit) struct slowest slowest;
	slowest_init(&slowest, limit, SLOWEST_BY_WALL);
	VECTOR_EACH(node, &forest->execs)
		if (filter_accepts(filter, node->exec))
			slowest_offer(&slowest, node->exec);
	slowest_finish(&slowest);
	if (slowest.execs.count)
		filter->last = slowest.execs.items[slowest.execs.count - 1];
	else
		filter->min_ns = INT64_MAX;
}

void timeline_init(struct timeline *timeline, const struct forest *forest, const struct summary *summary,
                   struct filter *filter)
{
	*timeline = (struct timeline){.forest = forest, .summary = summary};
	if (critical_path_is_founded(forest, summary)) {
		timeline->path = xcalloc(1, sizeof(*timeline->path));
		critical_path_init(timeline->path, forest);
	}
	lanes_init(&timeline->lanes, forest, filter);
}

void timeline_deinit(struct timeline *timeline)
{
	resolved_launches_destroy(timeline->launches);
	blame_deinit(&timeline->blame);
	lanes_deinit(&timeline->lanes);
	if (timeline->path)
		critical_path_deinit(timeline->path);
	free(timeline->path);
}

void timeline_add_blame(struct timeline *timeline, struct filter *filter)
{
	if (!timeline->path)
		return;
	blame_init(&timeline->blame, timeline->forest, timeline->path, filter);
	blame_condense(&timeline->blame, BLAME_ROWS_ON_PAGE);
}

/* Asking again gives the same stack, so nothing needs to be kept for each exec. */
const struct resolved_stack *timeline_stack_of(const struct timeline *timeline, struct launch launch)
{
	return timeline->launches ? resolved_launches_add_one(timeline->launches, &launch) : NULL;
}

void timeline_add_stacks(struct timeline *timeline, struct resolved_launches *launches,
                         struct strings *warnings)
{
	timeline->launches = launches;
	if (!launches)
		return;
	for (uint32_t i = 0; i < timeline->forest->execs.count; i++) {
		if (lanes_show(&timeline->lanes, i)) {
			timeline_stack_of(timeline, launch_of(timeline->forest->execs.items[i].exec));
			timeline_stack_of(timeline, launch_replacement_of(timeline->forest->execs.items[i].exec));
		}
	}
	resolved_launches_resolve(launches, warnings);
}

struct activity {
	void (*visit)(void *context, int64_t from_ns, uint32_t active);
	void *context;
	uint32_t active;
	int64_t until_ns;
};

static void pass_on_changes(void *context, const struct parallelism_step *step)
{
	struct activity *activity = context;
	if (step->active != activity->active)
		activity->visit(activity->context, step->span.start_ns, step->active);
	activity->active = step->active;
	activity->until_ns = step->span.end_ns;
}

void timeline_each_activity(const struct timeline *timeline,
                            void (*visit)(void *context, int64_t from_ns, uint32_t active), void *context)
{
	if (!timeline->path)
		return;
	struct activity activity = {visit, context};
	parallelism_sweep(timeline->forest, timeline->path, pass_on_changes, &activity);
	if (activity.active)
		visit(context, activity.until_ns, 0);
}
