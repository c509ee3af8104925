#include "verdict_words.h"

#include "report/launch_chain.h"

struct slice verdict_workspace_file(const struct verdict_view *view, const struct gate_finding *finding)
{
	if (!finding->line.file || !view->workspace)
		return SLICE("");
	struct slice file = slice_from_string(finding->line.file);
	struct slice rest = slice_drop(file, strcmp(view->workspace, "/") == 0 ? 0 : strlen(view->workspace));
	return slice_starts_with(file, view->workspace) && slice_starts_with(rest, "/") ? slice_drop(rest, 1)
	                                                                                : SLICE("");
}

const char *verdict_describe_line(const struct verdict_view *view, const struct gate_finding *finding,
                                  struct buffer *out)
{
	out->length = 0;
	if (finding->line.file) {
		struct script_frame frame = script_line_frame(&finding->line);
		launch_script_frame_add(out, &frame, slice_from_string(view->workspace ? view->workspace : ""));
	}
	return buffer_string(out);
}

struct slice verdict_message(const struct verdict_view *view, const struct gate_finding *finding,
                             struct buffer *out)
{
	AUTO_BUFFER struct buffer line = {0};
	const char *parts[][2] = {{"", finding->label},
	                          {" ", finding->change},
	                          {"; started at ", verdict_describe_line(view, finding, &line)},
	                          {"; under ", finding->under}};
	out->length = 0;
	for (size_t i = 0; i < COUNT_OF(parts); i++) {
		buffer_add_string(out, *parts[i][1] ? parts[i][0] : "");
		buffer_add_string(out, parts[i][1]);
	}
	return buffer_slice(out);
}

struct slice verdict_headline(const struct verdict_view *view, struct buffer *out)
{
	const struct verdict *verdict = view->verdict;
	size_t failures = verdict->counts[FINDING_FAILURE], warnings = verdict->counts[FINDING_WARNING];
	out->length = 0;
	if (failures)
		buffer_addf(out, "%zu regression%s", failures, plural(failures));
	else
		buffer_add_string(out, "no regression");
	if (warnings)
		buffer_addf(out, ", %zu warning%s", warnings, plural(warnings));
	if (verdict->counts[FINDING_ACCEPTED])
		buffer_addf(out, ", %zu accepted", verdict->counts[FINDING_ACCEPTED]);
	if (view->extra && view->extra->basis)
		buffer_addf(out, " %s", view->extra->basis);
	else if (verdict->old_runs)
		buffer_addf(out, " (%zu old run%s, %zu new); total %s -> %s", verdict->old_runs,
		            plural(verdict->old_runs), verdict->new_runs, duration_format(verdict->old_total_ns).text,
		            duration_format(verdict->new_total_ns).text);
	else
		buffer_addf(out, " (%zu run%s); total %s", verdict->new_runs, plural(verdict->new_runs),
		            duration_format(verdict->new_total_ns).text);
	return buffer_slice(out);
}
