/* CMake keeps the objects and rules of a target in FOLDER/CMakeFiles/TARGET.dir. */
#include "generators.h"

#define PRIVATE_FOLDER "CMakeFiles/"

/* Projects wrap these commands in their own, such as add_llvm_library or qt_add_executable. */
static bool defines_target(struct slice function)
{
	static const char *const kinds[] = {"library", "executable", "custom_target", "module", "plugin", "tool"};
	for (size_t i = 0; i < COUNT_OF(kinds); i++)
		if (slice_find(function, "add_") && slice_find(function, kinds[i]))
			return true;
	return false;
}

static bool is_project(struct slice function)
{
	return slice_is(function, "project");
}

/* The first line of a build folder's cmake_install.cmake names the source folder that belongs to it. */
static struct slice read_lists(struct build_files files, struct slice folder, struct slice subfolder,
                               struct buffer *path)
{
	AUTO_FREE char *name = xasprintf("%.*scmake_install.cmake", SLICE_ARGS(subfolder));
	struct cursor cur = cursor_from_slice(build_text_read(files, folder, slice_from_string(name), path));
	struct slice text = SLICE("");
	if (cursor_skip(&cur, "# Install script for directory: "))
		text = build_text_read(files, slice_until(cursor_rest(&cur), "\r\n"), SLICE("CMakeLists.txt"), path);
	if (!text.length)
		path->length = 0;
	return text;
}

void cmake_find_target(struct build_files files, struct slice folder, struct slice path,
                       struct target_definition *out)
{
	/* CMake builds its own checks as projects inside that folder. */
	if (slice_find(folder, "/" PRIVATE_FOLDER))
		return;
	out->language = SCRIPT_CMAKE;
	const char *private = slice_find(path, PRIVATE_FOLDER);
	if (!private) {
		/* It is a standard target such as `install`, or the output of a custom command. */
		if (!slice_starts_with(path, "cmake_"))
			buffer_add(&out->name, path);
		return;
	}
	struct slice name = slice_until(slice_between(private + strlen(PRIVATE_FOLDER), slice_end(path)), "/");
	bool is_standard = slice_ends_with(name, ".util");
	name.length -= is_standard ? strlen(".util") : slice_ends_with(name, ".dir") ? strlen(".dir") : 0;
	buffer_add(&out->name, name);
	if (is_standard)
		return;
	struct slice text = read_lists(files, folder, slice_between(path.data, private), &out->file);
	out->line = build_text_only_call(text, name, defines_target);
	if (!out->line && build_text_only_call(text, name, is_project))
		out->line = build_text_only_call(text, SLICE("${PROJECT_NAME}"), defines_target);
}
