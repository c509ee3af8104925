#include "tools/packages.h"

#include "tools/tool_options.h"

#define CARGO_HASH_LENGTH 16
/* Not the scripts of `npm run`: those belong to the project at hand, as does all that they start. */
#define INSTALL_HOOKS "preinstall install postinstall prepare"

const char *const package_variables[PACKAGE_VARIABLE_COUNT] = {
    [VARIABLE_CARGO_PACKAGE] = "CARGO_PKG_NAME=",
    [VARIABLE_NPM_PACKAGE] = "npm_package_name=",
    [VARIABLE_NPM_HOOK] = "npm_lifecycle_event=",
};

/*
 * Each of cargo and npm can run the other, whose variables are then inherited. The one that ran later is the
 * nearer ancestor, so `inherited_order` is set once an ancestor has had the variables of cargo alone.
 */
struct package package_of_variables(const struct buffer *values, bool *inherited_order)
{
	bool has_cargo = values[VARIABLE_CARGO_PACKAGE].length;
	bool has_npm = values[VARIABLE_NPM_PACKAGE].length || values[VARIABLE_NPM_HOOK].length;
	if (!has_cargo || !has_npm)
		*inherited_order = has_cargo;
	if (has_npm && (!has_cargo || *inherited_order))
		return (struct package){buffer_slice(&values[VARIABLE_NPM_PACKAGE]),
		                        buffer_slice(&values[VARIABLE_NPM_HOOK])};
	return (struct package){buffer_slice(&values[VARIABLE_CARGO_PACKAGE]), SLICE("")};
}

/* cargo gives each build script a folder NAME-HASH. */
static struct slice package_from_folder(struct slice folder)
{
	struct slice name = slice_basename(folder);
	if (name.length <= CARGO_HASH_LENGTH + 1)
		return (struct slice){0};
	struct slice package = slice_take(name, name.length - CARGO_HASH_LENGTH - 1),
	             hash = slice_drop(name, package.length);
	return slice_take(package, hash.data[0] == '-' && slice_span(hash, "-0123456789abcdef") == hash.length
	                               ? package.length
	                               : 0);
}

void package_add_to_label(struct buffer *label, const struct exec *exec, const struct tool *tool)
{
	const struct exec_context *context = exec_context(exec);
	struct slice path = exec_path(exec);
	bool runs_build_script = slice_starts_with(buffer_slice(label), "build-script-");
	if (runs_build_script || slice_starts_with(buffer_slice(label), "rustc build_script_")) {
		struct slice folder =
		    runs_build_script
		        ? slice_take(path, path.length - MIN(path.length, slice_basename(path).length + 1))
		        : tool_value_of(exec_arguments(exec), "--out-dir");
		/* The folder comes first, so that a log from strace gives the same label as a recorded one. */
		struct slice package = package_from_folder(folder);
		package = package.length ? package : context->package;
		if (package.length)
			buffer_addf(label, " (%.*s)", SLICE_ARGS(package));
	} else if (context->package.length && slice_is_in_list(context->hook, INSTALL_HOOKS) && tool &&
	           tool_is_interpreter(tool)) {
		buffer_addf(label, " (%.*s %.*s)", SLICE_ARGS(context->package), SLICE_ARGS(context->hook));
	}
}
