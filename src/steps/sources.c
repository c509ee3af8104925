#include "steps/sources.h"

#include "label/label.h"

struct slice sources_object_name(struct slice path)
{
	struct slice rest = slice_basename(path), stem = rest;
	slice_split(&rest, '.', &stem);
	const char *dash = slice_find_last(stem, "-");
	return dash ? slice_between(dash + 1, slice_end(stem)) : stem;
}

static struct object_file *obtain_object(struct run_set *set, struct slice path)
{
	return map_obtain(&set->objects, sources_object_name(path), sizeof(struct object_file));
}

static char *absolute_path(struct slice folder, struct slice path)
{
	if (slice_starts_with(path, "/"))
		return slice_dup(path);
	return folder.length ? xasprintf("%.*s/%.*s", SLICE_ARGS(folder), SLICE_ARGS(path)) : NULL;
}

void sources_add_exec(struct run_set *set, struct step *step, const struct exec *exec)
{
	size_t subject = step->names_source ? label_subject_index(exec) : 0, index = 0;
	for (struct slice rest = exec_arguments(exec), argument; slice_split(&rest, '\0', &argument); index++) {
		if (subject && index == subject) {
			obtain_object(set, argument)->was_compiled = true;
			if (!step->source_path)
				step->source_path = absolute_path(exec_context(exec)->cwd, argument);
		} else if ((slice_ends_with(argument, ".o") || slice_ends_with(argument, ".lo")) &&
		           !is_one_of(argument.data[0], "/-")) {
			/* An absolute path is that of a temporary file, or of the C library's start-up code. */
			obtain_object(set, argument);
		}
	}
}

bool sources_was_reused(const struct run_set *set, struct slice source)
{
	const struct object_file *object = map_find(&set->objects, sources_object_name(source));
	return object && !object->was_compiled;
}
