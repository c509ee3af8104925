#include "tree/timeline.h"

#include "analysis/slowest.h"
#include "launch/exec_site.h"
#include "tree/parallelism.h"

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
	if (critical_path_is_possible(forest, summary)) {
		timeline->path = xcalloc(1, sizeof(*timeline->path));
		critical_path_init(timeline->path, forest);
	}
	lanes_init(&timeline->lanes, forest, filter);
	timeline->home = forest_home(forest);
}

void timeline_deinit(struct timeline *timeline)
{
	resolved_launches_destroy(timeline->launches);
	VECTOR_EACH(grouped, &timeline->groupings) {
		grouping_deinit(&grouped->grouping);
		VECTOR_FREE(&grouped->exceptions);
	}
	VECTOR_FREE(&timeline->groupings);
	VECTOR_FREE(&timeline->finding_marks);
	lanes_deinit(&timeline->lanes);
	if (timeline->path)
		critical_path_deinit(timeline->path);
	free(timeline->path);
}

void timeline_add_grouping(struct timeline *timeline, enum grouping_key key)
{
	const struct critical_path *path = timeline->path;
	if (key == GROUP_BY_PHASE && !path)
		return;
	struct timeline_grouping grouped = {0};
	grouping_init(&grouped.grouping, timeline->forest, path, key, timeline->launches);
	if (!grouped.grouping.is_informative) {
		grouping_deinit(&grouped.grouping);
		return;
	}
	for (uint32_t i = 0; path && i < path->segments.count; i++) {
		uint32_t exec = path->segments.items[i].exec, group = grouping_of_segment(&grouped.grouping, path, i);
		if ((exec == FOREST_NONE || group != grouped.grouping.group_of[exec]) &&
		    timeline_shows_segment(timeline, i))
			VECTOR_PUSH(&grouped.exceptions, {i, group});
	}
	VECTOR_PUSH(&timeline->groupings, grouped);
}

void timeline_add_analyses(struct timeline *timeline)
{
	static const enum grouping_key keys[] = {GROUP_BY_LABEL, GROUP_BY_PROGRAM, GROUP_BY_PHASE, GROUP_BY_FOLDER,
	                                         GROUP_BY_SITE,  GROUP_BY_SOURCE,  GROUP_BY_TARGET};
	/* The findings come first, so that their working memory is gone before the groupings take theirs. */
	if (timeline->path)
		timeline->findings =
		    findings_collect(timeline->forest, timeline->path, timeline->summary, &timeline->finding_marks);
	timeline->is_analysed = true;
	for (size_t i = 0; i < COUNT_OF(keys); i++)
		timeline_add_grouping(timeline, keys[i]);
}

void timeline_add_stacks(struct timeline *timeline, struct resolved_launches *launches, bool needs_every_site,
                         struct strings *warnings)
{
	timeline->launches = launches;
	if (!launches)
		return;
	for (uint32_t i = 0; i < timeline->forest->execs.count; i++) {
		const struct exec *exec = timeline->forest->execs.items[i].exec;
		if (lanes_show(&timeline->lanes, i))
			resolved_launches_add(launches, exec);
		else if (needs_every_site)
			exec_site_request(launches, exec);
	}
	resolved_launches_resolve(launches, warnings);
}

bool timeline_shows_segment(const struct timeline *timeline, size_t segment)
{
	uint32_t exec = timeline->path->segments.items[segment].exec;
	return exec == FOREST_NONE || lanes_show(&timeline->lanes, exec);
}

void timeline_list_stages(const struct timeline *timeline, const struct path_pipeline *pipeline,
                          struct timeline_execs *out)
{
	const struct forest *forest = timeline->forest;
	out->count = 0;
	uint32_t stage = pipeline->first_process;
	for (uint32_t i = 0; i < pipeline->stage_count; i++, stage = forest->processes.items[stage].next_sibling) {
		uint32_t exec = forest_last_exec(forest, stage);
		if (lanes_show(&timeline->lanes, exec))
			VECTOR_PUSH(out, exec);
	}
}

struct activity_listener {
	void (*visit)(void *context, int64_t from_ns, uint32_t active);
	void *context;
	uint32_t active;
	int64_t until_ns;
};

static void pass_on_changes(void *context, const struct parallelism_step *step)
{
	struct activity_listener *activity = context;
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
	struct activity_listener activity = {visit, context};
	parallelism_sweep(timeline->forest, timeline->path, pass_on_changes, &activity);
	if (activity.active)
		visit(context, activity.until_ns, 0);
}
