/*
 * The finders of targets. The input is up to four files with a NUL between them: a build file, what it
 * includes, a list of targets or an install script, and the file that the user wrote.
 */
#include <stdint.h>

#include "tools/targets.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

enum {
	BUILD_FILE,
	INCLUDED_FILE,
	INDEX_FILE,
	USER_FILE,
	FILE_COUNT
};

static struct slice read_file(void *context, struct slice path)
{
	const struct slice *texts = context;
	struct slice name = slice_basename(path);
	return texts[slice_is_in_list(name, "build.ninja package.json")                 ? BUILD_FILE
	             : slice_is_in_list(name, "intro-targets.json cmake_install.cmake") ? INDEX_FILE
	             : slice_is_in_list(name, "CMakeLists.txt meson.build Makefile.am Makefile.in")
	                 ? USER_FILE
	                 : INCLUDED_FILE];
}

static void check_and_clear(struct target_definition *definition, size_t size)
{
	if (definition->line > size + 1 || (definition->line && !definition->file.length))
		abort();
	target_definition_deinit(definition);
	*definition = (struct target_definition){0};
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct slice texts[FILE_COUNT], rest = {(const char *)data, size};
	for (size_t i = 0; i < FILE_COUNT; i++)
		if (!slice_split(&rest, '\0', &texts[i]))
			texts[i] = SLICE("");
	struct build_files files = {read_file, texts};
	struct target_definition definition = {0};

	struct ninja_build *build = ninja_build_read(files, SLICE("/b"), SLICE("build.ninja"));
	targets_find_for_ninja(files, build, SLICE("cc a.c"), &definition);
	check_and_clear(&definition, size);
	ninja_build_destroy(build);

	struct make_job job = {SLICE("/b"),
	                       SLICE("/b/Makefile"),
	                       texts[BUILD_FILE],
	                       SLICE("\tcc -c a.c"),
	                       {SLICE("CMakeFiles/app.dir/a.o"), SLICE("app")},
	                       2};
	targets_find_for_make(files, &job, &definition);
	check_and_clear(&definition, size);

	targets_find_for_npm(files, SLICE("/b"), SLICE("build"), SLICE("cc a.c"), &definition);
	check_and_clear(&definition, size);
	return 0;
}
