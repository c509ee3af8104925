/* Meson lists its targets in meson-info/intro-targets.json, and keeps the objects of FILE in FILE.p. */
#include "generators.h"

/* The list holds an object for each target, and that a list of file names. */
#define MEMBER_DEPTH 2
#define RUN_TARGET_PREFIX "meson-internal__"

struct meson_target {
	struct slice name, defined_in;
};

void meson_targets_read(struct meson_targets *targets, struct build_files files, struct slice folder)
{
	AUTO_BUFFER struct buffer text = {0};
	struct cursor cur =
	    cursor_from_slice(build_text_read(files, folder, SLICE("meson-info/intro-targets.json"), &text));
	struct meson_target target = {0};
	struct slice key = SLICE("");
	/* Meson writes the name and the defining file before the file names. */
	for (struct json_word word = {0}; json_word_next(&cur, &word);) {
		if (word.is_key && word.depth == MEMBER_DEPTH)
			key = word.quoted;
		else if (slice_is(key, "\"name\""))
			target = (struct meson_target){map_intern(&targets->strings, json_word_text(&word, &text))};
		else if (slice_is(key, "\"defined_in\""))
			target.defined_in = map_intern(&targets->strings, json_word_text(&word, &text));
		else if (slice_is(key, "\"filename\""))
			*(struct meson_target *)map_obtain(&targets->by_output, json_word_text(&word, &text),
			                                   sizeof(target)) = target;
	}
}

void meson_targets_deinit(struct meson_targets *targets)
{
	map_deinit(&targets->by_output);
	map_deinit(&targets->strings);
}

static bool defines_target(struct slice function)
{
	return slice_is_in_list(function,
	                        "executable library static_library shared_library both_libraries shared_module "
	                        "extension_module custom_target run_target build_target jar");
}

void meson_find_target(const struct meson_targets *targets, struct build_files files, struct slice folder,
                       struct slice output, struct target_definition *out)
{
	const char *objects = slice_find(output, ".p/");
	if (objects)
		output = slice_between(output.data, objects);
	else if (slice_starts_with(output, RUN_TARGET_PREFIX))
		output = slice_drop(output, strlen(RUN_TARGET_PREFIX));
	AUTO_FREE char *path = xasprintf("%.*s/%.*s", SLICE_ARGS(folder), SLICE_ARGS(output));
	const struct meson_target *target = map_find(&targets->by_output, slice_from_string(path));
	out->language = SCRIPT_MESON;
	buffer_add(&out->name, target ? target->name : output);
	if (target && target->defined_in.length)
		out->line = build_text_only_call(build_text_read(files, folder, target->defined_in, &out->file),
		                                 target->name, defines_target);
}
