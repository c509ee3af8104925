#include "bash_tails.h"

/* How many nested function calls are followed. A function's last command may run without a fork. */
#define MAX_TAIL_CALLS 4

struct bash_step {
	struct script_file *file;
	const struct shell_command *command;
};

/* The last step runs the program. Each earlier step calls the function that contains the next one. */
static void add_candidate(struct site_candidates *candidates, const struct bash_step *steps, size_t count,
                          bool is_fallback)
{
	const struct shell_command *command = steps[count - 1].command;
	struct slice words = shell_script_words_of(&steps[count - 1].file->shell, command);
	if (!words.length)
		return;
	(is_fallback ? site_candidates_add_fallback : site_candidates_add)(candidates, words);
	/* It is not known which line of a multi-line `eval` is running. */
	if (command->kind == SHELL_EVAL && command->has_code_on_later_line)
		return;
	site_candidates_add_frame(candidates, script_frame_at(steps[--count].file, command));
	while (count--)
		site_candidates_add_frame(candidates, script_frame_of_call(steps[count].file, steps[count].command));
}

static const struct shell_function *find_only_function(const struct shell_script *script, struct slice name)
{
	const struct shell_function *found = NULL;
	VECTOR_EACH(function, &script->functions) {
		if (!slice_equals(function->name, name))
			continue;
		if (found)
			return NULL;
		found = function;
	}
	return found;
}

/*
 * Adds the `exec` commands of the function that steps[count - 1] calls, and stores its last command in
 * steps[count]. Returns false if that command is not found.
 */
static bool enter_function(const struct bash_source *source, struct slice file_name, struct bash_step *steps,
                           size_t count)
{
	const struct bash_frame *outermost = &source->state->frames[source->state->frame_count - 1];
	bool is_first_script =
	    outermost->is_in_first_script && slice_equals(file_name, buffer_slice(&outermost->file));
	struct script_matches matches = script_fork_find(source->fork, file_name, is_first_script);
	if (matches.count != 1)
		return false;
	const struct shell_script *script = script_file_as_shell(matches.files[0]);
	const struct shell_function *function = find_only_function(script, steps[count - 1].command->program);
	const struct shell_command *last = NULL;
	for (uint32_t i = function ? function->body.first : 0; function && i < function->body.end; i++) {
		const struct shell_command *command = &script->commands.items[i];
		if (command->parent != SHELL_NONE || command->function != function - script->functions.items)
			continue;
		steps[count] = (struct bash_step){matches.files[0], command};
		if (command->is_last)
			last = command;
		else if (command->is_exec)
			add_candidate(source->fork->candidates, steps, count + 1, false);
	}
	steps[count] = (struct bash_step){matches.files[0], last};
	return last;
}

void bash_tails_add(const struct bash_source *source, const struct shell_command *command)
{
	struct bash_step steps[MAX_TAIL_CALLS + 1] = {{source->file, command}};
	AUTO_BUFFER struct buffer file_name = {0};
	for (size_t count = 1;; count++) {
		command = steps[count - 1].command;
		if (command->has_prefix || !command->program.length ||
		    !bash_state_function_file(source->fork, command->program, &file_name)) {
			add_candidate(source->fork->candidates, steps, count, command->kind == SHELL_EVAL);
			return;
		}
		if (count > MAX_TAIL_CALLS || !enter_function(source, buffer_slice(&file_name), steps, count))
			return;
	}
}

void bash_tails_add_substitutions(const struct bash_source *source, uint32_t index)
{
	struct shell_range range = shell_script_range_within(&source->file->shell, index);
	for (uint32_t i = range.first; i < range.end; i++) {
		const struct shell_command *command = &source->file->shell.commands.items[i];
		if (command->parent == index && (command->is_last || command->is_exec))
			bash_tails_add(source, command);
	}
}

void bash_tails_add_itself(const struct bash_source *source, const struct shell_command *command,
                           bool is_fallback)
{
	add_candidate(source->fork->candidates, &(struct bash_step){source->file, command}, 1, is_fallback);
}
