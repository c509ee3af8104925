#include "build_jobs.h"

#include "label/label.h"
#include "tools/targets.h"

static struct slice source_of(const struct exec *exec)
{
	const char *suffixes = tool_find(slice_basename(exec_path(exec)))->source_suffixes;
	struct slice rest = label_subject_onwards(exec);
	for (struct slice word; slice_split(&rest, '\0', &word);) {
		const char *dot = slice_find_last(word, ".");
		if (!suffixes || (dot && slice_is_in_list(slice_between(dot, slice_end(word)), suffixes)))
			return word;
	}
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
	bool may_compile = tool_compiles(tool) || tool->label == LABEL_WRAPPER;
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
