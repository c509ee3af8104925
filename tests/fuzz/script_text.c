/* What the recorder parses to find a script's line: shell scripts, makefiles and CPython's line tables. */
#include <stdint.h>

#include "record/scripts/make_recipe.h"
#include "record/scripts/python_helpers.h"
#include "record/scripts/python_lines.h"
#include "record/shell/shell_script.h"
#include "tools/paths.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static void require(bool condition)
{
	if (!condition)
		abort();
}

/* The readers index by these without a check. */
static void check_shell(struct slice text)
{
	struct shell_script script = {0};
	shell_script_parse(&script, text);
	for (uint32_t i = 0; i < script.commands.count; i++) {
		const struct shell_command *command = &script.commands.items[i];
		require(command->first_line && command->first_line <= command->last_line);
		require(command->parent == SHELL_NONE || command->parent < i);
		require(command->function == SHELL_NONE || command->function < script.functions.count);
		require(command->first_word + command->word_count <= script.words.count);
		struct shell_range range = shell_script_statements(&script, command->first_line, command->first_line);
		require(range.first <= i && range.end <= script.commands.count);
		shell_words_match(shell_script_words_of(&script, command), slice_take(text, 64));
	}
	VECTOR_EACH(function, &script.functions)
		require(function->body.first <= function->body.end && function->body.end <= script.commands.count);
	VECTOR_EACH(statement, &script.statements)
		require(statement->subshell_line <= statement->last_line &&
		        statement->piped_subshell_line <= statement->last_line);
	shell_script_deinit(&script);
}

static void check_recipe(struct slice text)
{
	struct slice rest = text;
	uint32_t lines = 0, distance;
	struct recipe_command command = {.first_text = make_recipe_take_line(&rest, &lines), .prefix = '\t'};
	command.text = make_recipe_take_line(&rest, &lines);
	command.duplicates_before = text.length % 3;
	require(!make_recipe_find(text, &command, &distance) || distance <= text.length);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct slice text = {(const char *)data, size};
	check_shell(text);
	check_recipe(text);
	python_helpers_passes_parameter(text, slice_drop(text, size / 2));
	file_is_generated(SLICE("/compile"), text);
	for (int minor_version = 9; minor_version <= 11; minor_version++)
		python_lines_find(minor_version, text, 1, size);
	return 0;
}
