#include "tools/depfiles.h"

#include "tools/tool_options.h"

/* Finds the last value of an option, whether it is attached, follows "=" or is the next argument. */
static struct slice value_of(struct slice arguments, const char *option)
{
	struct slice value = {0};
	for (struct slice word; slice_split(&arguments, '\0', &word);) {
		if (slice_is(word, option)) {
			slice_split(&arguments, '\0', &value);
		} else if (slice_starts_with(word, option)) {
			value = slice_drop(word, strlen(option));
			value = slice_drop(value, slice_starts_with(value, "="));
		}
	}
	return value;
}

static void find_for_c(struct slice arguments, struct buffer *path)
{
	static const char *const options[] = {"-MF", "-Wp,-MD,", "-Wp,-MMD,"};
	for (size_t i = 0; i < COUNT_OF(options) && !path->length; i++)
		buffer_add(path, value_of(arguments, options[i]));
	if (path->length || !tool_has_argument(arguments, "-MD -MMD"))
		return;

	/* The file is named after the object, or else after the source and in the working folder. */
	struct slice named = value_of(arguments, "-o");
	if (!named.length)
		named = slice_basename(value_of(arguments, "-c"));
	const char *extension = slice_find_last(slice_basename(named), ".");
	if (extension)
		buffer_addf(path, "%.*s.d", SLICE_ARGS(slice_between(named.data, extension)));
}

static void find_for_rust(struct slice arguments, struct buffer *path)
{
	struct slice folder = value_of(arguments, "--out-dir"), crate = value_of(arguments, "--crate-name");
	if (!folder.length || !crate.length)
		return;
	buffer_addf(path, "%.*s/%.*s", SLICE_ARGS(folder), SLICE_ARGS(crate));
	buffer_add(path, value_of(arguments, "extra-filename"));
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
