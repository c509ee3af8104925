#include "export_shared.h"

#include "format/escape.h"
#include "format/redact.h"
#include "report/command_line.h"
#include "tree/parallelism.h"

void export_add_text(struct buffer *out, struct slice text, bool redact)
{
	AUTO_BUFFER struct buffer masked = {0};
	if (redact)
		redact_text(&masked, text);
	escape_controls(out, redact ? buffer_slice(&masked) : text);
}

json_t *export_text(struct slice text, bool redact)
{
	AUTO_BUFFER struct buffer printable = {0};
	export_add_text(&printable, text, redact);
	return json_from_slice(buffer_slice(&printable));
}

json_t *export_arguments(const struct exec *exec, bool redact)
{
	AUTO_BUFFER struct buffer line = {0};
	command_line_add(&line, exec, redact);
	return export_text(buffer_slice(&line), false);
}

json_t *export_warnings(const struct timeline *timeline)
{
	json_t *list = json_array();
	VECTOR_EACH(warning, timeline->warnings)
		json_push(list, export_text(slice_from_string(*warning), timeline->redact));
	return list;
}

/* Asking again gives the same stack, so nothing needs to be kept for each exec. */
const struct resolved_stack *export_stack_of(const struct timeline *timeline, struct launch launch)
{
	return timeline->launches ? resolved_launches_add_one(timeline->launches, &launch) : NULL;
}

void export_resolve_stacks(const struct timeline *timeline, struct strings *warnings)
{
	if (!timeline->launches)
		return;
	for (uint32_t i = 0; i < timeline->forest->execs.count; i++) {
		if (lanes_show(timeline->lanes, i)) {
			export_stack_of(timeline, launch_of(timeline->forest->execs.items[i].exec));
			export_stack_of(timeline, launch_replacement_of(timeline->forest->execs.items[i].exec));
		}
	}
	resolved_launches_resolve(timeline->launches, warnings);
}

json_t *export_calls(const struct resolved_stack *stack, enum stack_detail detail)
{
	struct calls calls = {0};
	if (detail == STACKS_FULL)
		launch_list_calls(stack, &calls);
	else
		launch_list_telling_calls(stack, SHORT_CALL_COUNT, &calls);
	json_t *lines = json_array();
	AUTO_BUFFER struct buffer line = {0};
	VECTOR_EACH(call, &calls) {
		line.length = 0;
		launch_call_add(&line, call);
		json_push(lines, export_text(buffer_slice(&line), false));
	}
	VECTOR_FREE(&calls);
	return lines;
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

void export_each_activity(const struct timeline *timeline,
                          void (*visit)(void *context, int64_t from_ns, uint32_t active), void *context)
{
	if (!timeline->path)
		return;
	struct activity activity = {visit, context};
	parallelism_sweep(timeline->forest, timeline->path, pass_on_changes, &activity);
	if (activity.active)
		visit(context, activity.until_ns, 0);
}
