#include "launch/exec_site.h"

#include <inttypes.h>

static struct exec_site choose(const struct script_stack *script, struct native_site native)
{
	const struct script_frame *frame = script_stack_site(script);
	if (frame && !native.is_in_an_extension)
		return (struct exec_site){{frame->function, frame->file, frame->line}, frame, .is_own = true};
	struct exec_site site = {.call = native.call, .is_own = native.is_own};
	if (native.call.location)
		site.location = *native.call.location;
	return site;
}

struct exec_site exec_site_choose(const struct script_stack *script, const struct resolved_stack *stack)
{
	return choose(script, stack ? launch_native_site(stack) : (struct native_site){0});
}

const struct resolved_stack *exec_site_request(struct resolved_launches *launches, const struct exec *exec)
{
	if (!launches)
		return NULL;
	struct launch launch = launch_origin_of(exec);
	return resolved_launches_add_one(launches, &launch);
}

struct exec_site exec_site_of(struct resolved_launches *launches, const struct exec *exec)
{
	const struct resolved_stack *stack = exec_site_request(launches, exec);
	return choose(exec_context(exec)->script,
	              stack ? resolved_launches_site(launches, stack) : (struct native_site){0});
}

struct slice exec_site_home(const struct exec *exec)
{
	while (exec_parent(exec))
		exec = exec_parent(exec);
	return exec_context(exec)->cwd;
}

/* Nothing counts as lying in "/", where a path without its first slash would only mislead. */
static bool lies_in(struct slice path, struct slice folder)
{
	return folder.length > 1 && slice_equals(slice_take(path, folder.length), folder) &&
	       slice_starts_with(slice_drop(path, folder.length), "/");
}

void exec_site_add_path(struct buffer *out, struct slice path, struct slice home)
{
	const char *slash = slice_find_last(home, "/");
	struct slice above = slash ? slice_between(home.data, slash) : (struct slice){0};
	if (lies_in(path, home)) {
		path = slice_drop(path, home.length + 1);
	} else if (lies_in(path, above)) {
		buffer_add_string(out, "..");
		path = slice_drop(path, above.length);
	}
	buffer_add(out, path);
}

bool exec_site_add_name(struct buffer *out, const struct exec_site *site, struct slice home)
{
	if (site->is_own && (site->script || site->location.line)) {
		exec_site_add_path(out, site->location.file, home);
		if (site->location.line)
			buffer_addf(out, ":%" PRIu32, site->location.line);
	} else if (site->is_own) {
		buffer_add(out, site->location.function);
	}
	return site->is_own;
}

struct error *exec_site_explain_absence(const struct log_facts *facts)
{
	if (facts->from_recorder)
		return error_format(
		    "--by site finds no exec here with a line of a shell script, Makefile or Python program; "
		    "for compiled programs, record with `exectime record -k`");
	return error_format(
	    "--by site needs lines or stacks, and this strace log has none; `exectime record` gives "
	    "the lines of scripts and Makefiles, and with -k those of compiled programs");
}
