#include "steps/sources.h"

#include "label/label.h"

/* "parser" for "src/parser.c", "parser.o", CMake's "parser.c.o" and Automake's "libx_la-parser.lo". */
static struct slice object_name(struct slice path)
{
	struct slice rest = slice_basename(path), stem = rest;
	slice_split(&rest, '.', &stem);
	const char *dash = slice_find_last(stem, "-");
	return dash ? slice_between(dash + 1, slice_end(stem)) : stem;
}

struct slice sources_object_name(const struct step *step)
{
	return object_name(step_subject(step));
}

/* An absolute path is that of a temporary file, or of the C library's start-up code. */
static bool is_project_object(struct slice argument)
{
	return (slice_ends_with(argument, ".o") || slice_ends_with(argument, ".lo")) &&
	       !is_one_of(argument.data[0], "/-");
}

struct slice sources_subject(const struct exec *exec)
{
	struct slice rest = exec_arguments(exec), argument;
	size_t index = label_subject_index(exec);
	for (size_t i = 0; index && slice_split(&rest, '\0', &argument); i++)
		if (i == index)
			return argument;
	return SLICE("");
}

void sources_add_exec(struct run_set *set, struct step *step, const struct exec *exec)
{
	struct slice path = step->names_source && !step->source_path ? sources_subject(exec) : SLICE("");
	if (slice_starts_with(path, "/"))
		step->source_path = slice_dup(path);
	else if (path.length && exec_context(exec)->cwd.length)
		step->source_path = xasprintf("%.*s/%.*s", SLICE_ARGS(exec_context(exec)->cwd), SLICE_ARGS(path));
	for (struct slice rest = exec_arguments(exec), argument;
	     !step->names_source && slice_split(&rest, '\0', &argument);)
		if (is_project_object(argument))
			map_obtain(&set->objects, object_name(argument), sizeof(struct object_file));
}

void sources_finish_run(struct run_set *set)
{
	for (const struct step *step = map_first(&set->steps); step; step = map_next(step)) {
		struct object_file *object =
		    step->names_source ? map_find(&set->objects, sources_object_name(step)) : NULL;
		if (object)
			object->was_compiled = true;
	}
}

bool sources_was_reused(const struct run_set *set, const struct step *step)
{
	const struct object_file *object = map_find(&set->objects, sources_object_name(step));
	return object && !object->was_compiled;
}
