#include "report/launch_json.h"

#include <inttypes.h>

#include "report/launch_call.h"

json_t *launch_script_json(const struct exec *exec)
{
	const struct script_stack *script = exec_context(exec)->script;
	if (!script || script->frames[0].flags & SCRIPT_DEFINITION)
		return json_null();
	json_t *frames = json_array();
	for (const struct script_frame *frame = script->frames; frame < script->frames + script->count; frame++) {
		if (frame->flags & SCRIPT_DEFINITION)
			break;
		json_t *object = json_object();
		json_set(object, "language", json_string(script_language_name(frame->language)));
		json_set(object, "file", json_from_slice_or_null(frame->file));
		json_set(object, "line", frame->line ? json_integer(frame->line) : json_null());
		json_set(object, "function", json_from_slice_or_null(frame->function));
		json_set(object, "library", json_boolean(frame->flags & SCRIPT_LIBRARY));
		json_push(frames, object);
	}
	return frames;
}

/* A line of a compiled program is the site if it is nearer than any line of a script. */
static bool find_native_site(const struct resolved_launches *launches, const struct exec *exec,
                             struct source_location *location)
{
	struct launch_chain chain;
	resolved_launches_chain(launches, exec, &chain);
	for (size_t i = 0; i < chain.count; i++) {
		struct exec_site site = exec_site_choose(chain.steps[i].script, chain.steps[i].stack);
		if (!site.is_own || !chain.steps[i].launch.parent)
			continue;
		if (!site.script)
			*location = site.location;
		return !site.script;
	}
	return false;
}

json_t *launch_site_json(const struct resolved_launches *launches, const struct exec *exec)
{
	const struct exec_context *context = exec_context(exec);
	const struct script_frame *frame = context->site;
	struct source_location site = {0};
	bool is_native = launches && find_native_site(launches, exec, &site);
	if (!is_native && frame)
		site = (struct source_location){script_frame_has_target(frame) ? SLICE("") : frame->function,
		                                frame->file, frame->line};
	if (!is_native && !frame && !context->target.length)
		return json_null();
	json_t *object = json_object();
	json_set(object, "file", json_from_slice_or_null(site.file));
	json_set(object, "line", site.line ? json_integer(site.line) : json_null());
	json_set(object, "function", json_from_slice_or_null(site.function));
	json_set(object, "target", json_from_slice_or_null(context->target));
	return object;
}

json_t *launch_call_json(const struct call *call)
{
	struct source_location location = call->location ? *call->location : (struct source_location){0};
	json_t *object = json_object();
	const struct frame *frame = call->frame;
	json_set(object, "object",
	         !frame || frame_has_run_time_address(frame) ? json_null() : json_from_slice(frame->object));
	json_set(object, "address", frame ? json_sprintf("0x%" PRIx64, frame->address) : json_null());
	json_set(object, "function", json_from_slice_or_null(location.function));
	json_set(object, "file", json_from_slice_or_null(location.file));
	json_set(object, "line", location.line ? json_integer(location.line) : json_null());
	json_set(object, "inlined", json_boolean(location.inlined));
	return object;
}

static void free_frames(void *frames)
{
	buffer_deinit(frames);
	free(frames);
}

void launch_json_deinit(struct launch_json *writer)
{
	idmap_deinit(&writer->frames, free_frames);
	buffer_deinit(&writer->text);
}

static struct buffer *render_frames(const struct resolved_stack *stack)
{
	struct buffer *frames = xcalloc(1, sizeof(*frames));
	struct calls calls = {0};
	launch_list_shown_calls(stack, STACKS_FULL, &calls);
	VECTOR_EACH(call, &calls) {
		buffer_add_string(frames, call == calls.items ? "" : ", ");
		json_add(frames, launch_call_json(call));
	}
	VECTOR_FREE(&calls);
	return frames;
}

static void add_string_or_null(struct buffer *out, struct slice text)
{
	if (text.length)
		json_add_string(out, text);
	else
		buffer_add_string(out, "null");
}

/* Leaves the object open. */
static void open_step(struct launch_json *writer, const struct resolved_launch *step)
{
	struct buffer *out = &writer->text, *frames = idmap_get(&writer->frames, (intptr_t)step->stack);
	if (!frames)
		idmap_put(&writer->frames, (intptr_t)step->stack, frames = render_frames(step->stack));
	buffer_add_string(out, "{\"path\": ");
	add_string_or_null(out, step->launch.path);
	buffer_add_string(out, ", \"pid\": ");
	if (step->launch.pid == TID_UNNAMED)
		buffer_add_string(out, "null");
	else
		buffer_add_integer(out, step->launch.pid);
	buffer_add_string(out, ", \"evidence\": ");
	add_string_or_null(out, launch_evidence_name(step->launch.evidence));
	buffer_add_string(out, ", \"frames\": [");
	buffer_add(out, buffer_slice(frames));
	buffer_add_char(out, ']');
}

/* An exec without a fork is listed under the exec that it started: the requested one, or an ancestor. */
static void add_if_replacement(struct launch_json *writer, const struct launch_chain *chain, size_t index)
{
	if (index == chain->count || chain->steps[index].launch.parent)
		return;
	buffer_add_string(&writer->text, ", \"replaced\": ");
	open_step(writer, &chain->steps[index]);
	buffer_add_char(&writer->text, '}');
}

struct slice launch_json_members(struct launch_json *writer, const struct exec *exec)
{
	if (!writer->launches)
		return SLICE("");
	struct launch_chain chain;
	resolved_launches_chain(writer->launches, exec, &chain);
	struct buffer *out = &writer->text;
	out->length = 0;
	buffer_add_string(out, ", \"launch\": [");
	const char *separator = "";
	for (size_t i = 0; i < chain.count; i++) {
		if (!chain.steps[i].launch.parent)
			continue;
		buffer_add_string(out, separator);
		separator = ", ";
		open_step(writer, &chain.steps[i]);
		add_if_replacement(writer, &chain, i + 1);
		buffer_add_char(out, '}');
	}
	buffer_add_char(out, ']');
	add_if_replacement(writer, &chain, 0);
	if (chain.is_cut)
		buffer_add_string(out, ", \"launch_truncated\": true");
	return buffer_slice(out);
}
