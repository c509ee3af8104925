#include "shell_helpers.h"

#include "base/cursor.h"
#include "tools/tool.h"

/* Returns the variable of a word that is one expansion and nothing else, such as "$1" or ("${list[@]}"). */
static struct slice only_variable_of(struct slice word)
{
	struct cursor cur = cursor_from_slice(slice_drop(word, slice_span(word, "(\"")));
	if (!cursor_skip_char(&cur, '$'))
		return SLICE("");
	bool has_braces = cursor_skip_char(&cur, '{');
	/* ${1+"$@"} is how old scripts write "$@". */
	bool is_all = cursor_skip(&cur, "@") || cursor_skip(&cur, "*") || cursor_skip(&cur, "1+\"$@\"");
	struct slice name = is_all ? SLICE("@") : cursor_take_name(&cur, "_");
	if (has_braces && !cursor_skip_past(&cur, '}'))
		return SLICE("");
	return slice_span(cursor_rest(&cur), "\")") == cursor_rest(&cur).length ? name : SLICE("");
}

static bool is_argument(const struct shell_argument_variables *variables, struct slice name)
{
	if (!name.length)
		return false;
	for (size_t i = 0; i < MIN(variables->count, SHELL_MAX_ARGUMENT_VARIABLES); i++)
		if (variables->hashes[i] == shell_hash(name))
			return true;
	return is_one_of(name.data[0], "@123456789");
}

void shell_helpers_add_word(struct shell_argument_variables *variables, struct shell_word_kinds *kinds,
                            struct slice word, bool is_program)
{
	struct cursor cur = cursor_from_slice(word);
	struct slice assigned = cursor_take_name(&cur, "_");
	if (assigned.length && cursor_skip_char(&cur, '=')) {
		if (is_argument(variables, only_variable_of(cursor_rest(&cur))))
			variables->hashes[variables->count++ % SHELL_MAX_ARGUMENT_VARIABLES] = shell_hash(assigned);
		return;
	}
	struct slice name = only_variable_of(word);
	kinds->has_all_arguments |= slice_is(name, "@");
	if (is_argument(variables, name))
		kinds->has_argument = true;
	else if (name.length)
		kinds->has_other_expansion = true;
	else if (!is_program && !is_one_of(word.data[0], "-0123456789"))
		kinds->has_own_word = true;
}

bool shell_helpers_runs_arguments(const struct shell_command *command)
{
	if (!command->passes_arguments)
		return false;
	const struct tool *tool = tool_find(slice_basename(command->program));
	return !command->program.length || command->kind == SHELL_EVAL || tool->label == LABEL_WRAPPER ||
	       tool_has_role(tool, ROLE_SHELL);
}
