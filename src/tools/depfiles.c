#include "tools/depfiles.h"

#include "tools/tool_options.h"

static void find_for_c(struct slice arguments, struct buffer *path)
{
	static const char *const options[] = {"-MF", "-Wp,-MD,", "-Wp,-MMD,"};
	for (size_t i = 0; i < COUNT_OF(options) && !path->length; i++)
		buffer_add(path, tool_value_of(arguments, options[i]));
	if (path->length || !tool_has_argument(arguments, "-MD -MMD"))
		return;

	/* The file is named after the object, or else after the source and in the working folder. */
	struct slice named = tool_value_of(arguments, "-o");
	if (!named.length)
		named = slice_basename(tool_value_of(arguments, "-c"));
	const char *extension = slice_find_last(slice_basename(named), ".");
	if (extension)
		buffer_addf(path, "%.*s.d", SLICE_ARGS(slice_between(named.data, extension)));
}

static void find_for_rust(struct slice arguments, struct buffer *path)
{
	struct slice folder = tool_value_of(arguments, "--out-dir"),
	             crate = tool_value_of(arguments, "--crate-name");
	if (!folder.length || !crate.length)
		return;
	buffer_addf(path, "%.*s/%.*s", SLICE_ARGS(folder), SLICE_ARGS(crate));
	buffer_add(path, tool_value_of(arguments, "extra-filename"));
	buffer_add_string(path, ".d");
}

void depfile_find(const struct tool *tool, struct slice arguments, struct buffer *path)
{
	path->length = 0;
	if (tool->label == LABEL_COMPILER)
		find_for_c(arguments, path);
	else if (tool_is(tool, "rustc"))
		find_for_rust(arguments, path);
}
