/* Names the package that a build script or an install hook runs for: these have the same name in every package.
 */
#include "label_walk.h"

#define CARGO_HASH_LENGTH 16
/* Not the scripts of `npm run`: those belong to the project at hand, as does all that they start. */
#define INSTALL_HOOKS "preinstall install postinstall prepare"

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

static struct slice value_of_option(const struct exec *exec, const char *option)
{
	struct label_walk walk = {exec, exec_arguments(exec)};
	for (struct argument argument; label_walk_next(&walk, &argument);)
		if (slice_is(argument.text, option))
			return label_walk_next(&walk, &argument) && !argument.is_cut ? argument.text : SLICE("");
	return SLICE("");
}

void label_package(struct labelling *work)
{
	const struct exec *exec = work->walk.exec;
	const struct exec_context *context = exec_context(exec);
	struct slice label = buffer_slice(work->out), path = exec_path(exec), package = {0};
	bool runs_build_script = slice_starts_with(label, "build-script-");
	if (runs_build_script || slice_starts_with(label, "rustc build_script_")) {
		struct slice folder =
		    runs_build_script
		        ? slice_take(path, path.length - MIN(path.length, slice_basename(path).length + 1))
		        : value_of_option(exec, "--out-dir");
		/* The folder comes first, so that a log from strace gives the same label as a recorded one. */
		package = package_from_folder(folder);
		package = package.length ? package : context->package;
		if (package.length)
			buffer_addf(work->out, " (%.*s)", SLICE_ARGS(package));
	} else if (context->package.length && slice_is_in_list(context->hook, INSTALL_HOOKS) && work->tool &&
	           (work->tool->label == LABEL_SHELL || work->tool->label == LABEL_SCRIPT)) {
		buffer_addf(work->out, " (%.*s %.*s)", SLICE_ARGS(context->package), SLICE_ARGS(context->hook));
	}
}
