/* One run as JSON for the page: its critical path, groups and activity. Execs are referred to by their ids. */
#include "html_data.h"
#include "report/blame_report.h"

const char *page_grouping_name(enum grouping_key key)
{
	static const char *const names[] = {
	    [GROUP_BY_LABEL] = "label",    [GROUP_BY_PHASE] = "phase",   [GROUP_BY_FOLDER] = "folder",
	    [GROUP_BY_SITE] = "site",      [GROUP_BY_SOURCE] = "source", [GROUP_BY_TARGET] = "target",
	    [GROUP_BY_PROGRAM] = "program"};
	return names[key];
}

/* Three numbers for each segment: its length, its exec, and its pipeline or -1. One that is not shown has exec
 * 0. */
static void write_path(struct export_writer *writer, const struct timeline *timeline)
{
	const struct critical_path *path = timeline->path;
	struct page_list list = page_list_begin(writer, "path");
	for (size_t i = 0; path && i < path->segments.count; i++) {
		const struct path_segment *segment = &path->segments.items[i];
		struct span span = critical_path_span(path, i);
		bool is_shown = timeline_shows_segment(timeline, i);
		while (!is_shown && i + 1 < path->segments.count && !timeline_shows_segment(timeline, i + 1))
			span.end_ns = critical_path_span(path, ++i).end_ns;
		page_list_add_number(&list, span_length(span));
		page_list_add_number(&list, is_shown ? page_id_of(timeline->forest, segment->exec) : 0);
		page_list_add_number(&list,
		                     segment->pipeline < path->pipelines.count ? (int64_t)segment->pipeline : -1);
	}
	page_list_end(&list);
}

/* Each is the ids of its stages that are shown. */
static void write_pipelines(struct export_writer *writer, const struct timeline *timeline)
{
	struct page_list list = page_list_begin(writer, "pipelines");
	struct timeline_execs stages = {0};
	for (size_t i = 0; timeline->path && i < timeline->path->pipelines.count; i++) {
		timeline_list_stages(timeline, &timeline->path->pipelines.items[i], &stages);
		export_add(page_list_next(&list), "[");
		struct page_list ids = {writer};
		VECTOR_EACH(stage, &stages)
			page_list_add_number(&ids, page_id_of(timeline->forest, *stage));
		page_list_end(&ids);
	}
	VECTOR_FREE(&stages);
	page_list_end(&list);
}

/* `execs` has the group of each exec, and `exceptions` the start and the group of each of those segments. */
static void write_grouping(struct export_writer *writer, const struct timeline *timeline,
                           const struct timeline_grouping *grouped)
{
	const struct grouping *grouping = &grouped->grouping;
	AUTO_FREE bool *is_used = xcalloc(grouping_count(grouping), sizeof(*is_used));
	buffer_addf(&writer->out, "{\"key\": \"%s\"", page_grouping_name(grouping->key));
	struct page_list list = page_list_begin(writer, "execs");
	for (uint32_t i = 0; i < timeline->forest->execs.count; i++) {
		if (lanes_show(&timeline->lanes, i)) {
			page_list_add_number(&list, grouping->group_of[i]);
			is_used[grouping->group_of[i]] = true;
		}
	}
	page_list_end(&list);
	list = page_list_begin(writer, "exceptions");
	VECTOR_EACH(exception, &grouped->exceptions) {
		page_list_add_number(&list, timeline->path->segments.items[exception->segment].start_ns);
		page_list_add_number(&list, exception->group);
		is_used[exception->group] = true;
	}
	page_list_end(&list);
	list = page_list_begin(writer, "names");
	for (uint32_t i = 0; i < grouping_count(grouping); i++)
		export_add_string(page_list_next(&list), is_used[i] ? grouping_get(grouping, i).name : SLICE(""));
	page_list_end(&list);
	export_add(writer, "}");
}

struct activity_list {
	struct page_list list;
	int64_t last_ns;
};

/* The time since the last change, and the new count. */
static void add_activity(void *untyped, int64_t from_ns, uint32_t active)
{
	struct activity_list *activity = untyped;
	page_list_add_number(&activity->list, from_ns - activity->last_ns);
	page_list_add_number(&activity->list, active);
	activity->last_ns = from_ns;
}

static json_t *describe_run(const struct export_source *source, struct slice name)
{
	const struct timeline *timeline = source->timeline;
	json_t *about = json_object();
	json_set(about, "name", export_text(name));
	json_set(about, "home", export_text(timeline->home));
	json_set(about, "start", json_integer(timeline->forest->start_ns));
	json_set(about, "end", json_integer(timeline->forest->end_ns));
	json_set(about, "execCount", json_integer((json_int_t)timeline->summary->exec_count));
	json_set(about, "probeCount", json_from_measure(summary_failed_exec_count(timeline->summary)));
	json_set(about, "hasPath", json_boolean(timeline->path));
	json_set(about, "opensStacks", json_boolean(source->stack_detail == STACKS_FULL));
	struct machine_load load = machine_load_of(timeline->forest, timeline->summary);
	AUTO_BUFFER struct buffer machine = {0};
	blame_report_add_machine(&machine, &load);
	json_set(about, "machine", export_text(buffer_slice(&machine)));
	return about;
}

void page_write_run(struct export_writer *writer, const struct export_source *source, struct slice name)
{
	const struct timeline *timeline = source->timeline;
	export_add(writer, "{\"about\": ");
	json_add(&writer->out, describe_run(source, name));
	page_write_execs(writer, source);
	write_path(writer, timeline);
	write_pipelines(writer, timeline);
	struct page_list groupings = page_list_begin(writer, "groupings");
	VECTOR_EACH(grouped, &timeline->groupings)
		write_grouping(page_list_next(&groupings), timeline, grouped);
	page_list_end(&groupings);
	struct activity_list activity = {page_list_begin(writer, "activity")};
	timeline_each_activity(timeline, add_activity, &activity);
	page_list_end(&activity.list);
	page_write_marks(writer, timeline);
	page_write_leads(writer, timeline);
	page_write_findings(writer, timeline);
	page_write_prediction(writer, timeline);
	export_add(writer, "}");
}
