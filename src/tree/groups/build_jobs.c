#include "build_jobs.h"

#include "label/label.h"
#include "tools/targets.h"

static struct slice source_of(const struct exec *exec)
{
	struct slice rest = exec_arguments(exec), subject = SLICE(""), word;
	for (size_t index = label_subject_index(exec) + 1; index--;)
		slice_split(&rest, '\0', &subject);
	/* The subject of rustc is a crate and that of Go's compiler a package. Their files follow. */
	if (!tool_find(slice_basename(exec_path(exec)))->names_source)
		return subject;
	while (slice_split(&rest, '\0', &word))
		if (slice_ends_with(word, ".rs") || slice_ends_with(word, ".go") || slice_ends_with(word, ".s"))
			return word;
	return SLICE("");
}

/* Appends the folders of a path, which ends with a file's name. It resolves ".." without regard to links. */
static void add_folders(struct buffer *out, struct slice path)
{
	for (struct slice name; slice_split(&path, '/', &name) && path.length;) {
		struct slice last = slice_basename(buffer_slice(out));
		if (slice_is(name, "..") && last.length && !slice_is(last, "..")) {
			out->length -= MIN(out->length, last.length + 1);
		} else if (name.length && !slice_is(name, ".")) {
			buffer_add_char(out, '/');
			buffer_add(out, name);
		}
	}
}

bool build_jobs_source_folder(const struct forest *forest, uint32_t index, struct slice home,
                              struct buffer *out)
{
	const struct exec *exec = forest->execs.items[index].exec;
	const struct tool *tool = forest_tool(forest, index);
	bool may_compile = tool->label == LABEL_COMPILER || tool->label == LABEL_WRAPPER || tool->names_source;
	struct slice source = may_compile && label_names_source(exec) ? source_of(exec) : SLICE("");
	if (!source.length)
		return false;
	struct slice start = source.data[0] == '/' ? SLICE("") : exec_context(exec)->cwd;
	AUTO_BUFFER struct buffer folder = {0};
	buffer_add(&folder, start);
	add_folders(&folder, source);
	/* Without the working folder, a relative path stays as it was typed. */
	struct slice path = slice_drop(buffer_slice(&folder), source.data[0] != '/' && !start.length);
	out->length = 0;
	if (!path.length || slice_equals(path, home))
		buffer_add_char(out, '.');
	else
		exec_site_add_path(out, path, home);
	return true;
}

struct slice build_jobs_own_target(const struct forest *forest, uint32_t index)
{
	const struct forest_exec *node = &forest->execs.items[index];
	const struct script_stack *script = exec_context(node->exec)->script;
	if (!script) {
		bool is_of_ninja = node->parent != FOREST_NONE && tool_is(forest_tool(forest, node->parent), "ninja");
		return is_of_ninja ? targets_guess_from_command(exec_arguments(node->exec)) : SLICE("");
	}
	/* The rules that make and automake bring along are not targets of the user's. */
	const struct script_frame *last = &script->frames[script->count - 1];
	bool is_built_in = last->flags & SCRIPT_GENERATED || (last->language == SCRIPT_MAKE && script->count == 1);
	return last->flags & SCRIPT_DEFINITION && !is_built_in ? last->function : SLICE("");
}
