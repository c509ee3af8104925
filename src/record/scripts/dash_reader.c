/*
 * Finds the command that dash is forking for in the script's own text.
 *
 * A command in dash's parse tree has a line but no file. So it is looked for in the statement that dash has
 * just read, and in the functions of each file that dash has been seen to read.
 */
#include <stdio.h>

#include "dash_state.h"

/**
 * Where dash is reading. A subshell closes its inputs and drops its handlers, so it inherits this from the
 * process that forked it.
 */
struct dash_position {
	size_t script;                         /* an index into `seen_scripts`; out of range if there is no file */
	uint32_t next_lines[DASH_MAX_SCRIPTS]; /* for each script; 0 once it has been read to its end */
	uint32_t string_lines;
	struct dash_command eval; /* the running `eval`, or all zeroes */
};

static size_t note_script(const struct script_fork *fork, int descriptor)
{
	char name[32];
	snprintf(name, sizeof(name), "fd/%d", descriptor);
	AUTO_BUFFER struct buffer path = {0};
	if (!script_files_read_link(fork->tid, name, fork->root, &path))
		return DASH_MAX_SCRIPTS;
	struct strings *seen = fork->seen_scripts;
	size_t index = 0;
	while (index < seen->count && !slice_is(buffer_slice(&path), seen->items[index]))
		index++;
	if (index == seen->count && index < DASH_MAX_SCRIPTS)
		VECTOR_PUSH(seen, slice_dup(buffer_slice(&path)));
	return index;
}

static struct dash_position find_position(const struct script_fork *fork)
{
	struct dash_position position = {.script = DASH_MAX_SCRIPTS};
	struct dash_input input = dash_state_input(fork);
	if (fork->from_parent.length == sizeof(position))
		memcpy(&position, fork->from_parent.data, sizeof(position));
	for (size_t i = input.file_count; i--;) {
		position.script = note_script(fork, input.files[i].descriptor);
		position.string_lines = 0;
		if (position.script < DASH_MAX_SCRIPTS)
			position.next_lines[position.script] = input.files[i].next_line;
	}

	position.string_lines = MAX(position.string_lines, input.string_lines);
	if (input.string_lines && fork->seen_scripts->count && !dash_state_running_eval(fork, &position.eval))
		position.eval = (struct dash_command){0};
	return position;
}

static bool is_on_line(const struct shell_command *command, uint32_t line)
{
	/* Between backquotes dash counts from 1, and does not count continued lines. */
	return command->backquote_line ? line <= command->last_line - command->backquote_line + 1
	                               : shell_command_spans(command, line);
}

/*
 * dash has consumed the statement's last newline, so its line counter is one past the statement, unless the
 * file ends without a newline.
 */
static struct shell_range find_statement(struct script_file *file, uint32_t next_line)
{
	struct shell_range range = shell_script_statements(&file->shell, next_line - 1, next_line - 1);
	if (file->text[file->length - 1] != '\n' && !script_file_from_line(file, next_line + 1).length)
		range.end = (uint32_t)file->shell.commands.count;
	return range;
}

/*
 * dash keeps no line for backquotes, and a here-document may have hundreds that end in the same command. The
 * first stage of their pipelines distinguishes them.
 */
static bool follows_first_stage(const struct shell_script *script, uint32_t index, uint32_t first_stage)
{
	const struct shell_command *commands = script->commands.items;
	if (!first_stage || !commands[index].backquoted.length)
		return true;
	for (uint32_t i = index; i-- > commands[index].parent + 1 && index - i <= DASH_MAX_COMMANDS;)
		if (commands[i].backquoted.data == commands[index].backquoted.data &&
		    commands[i].signature == first_stage)
			return true;
	return false;
}

static void add_matches_in(const struct script_fork *fork, struct script_file *file, struct shell_range range,
                           uint32_t function, struct dash_command wanted, bool is_running_eval)
{
	for (uint32_t i = range.first; i < range.end; i++) {
		const struct shell_command *command = &file->shell.commands.items[i];
		if (command->signature != wanted.signature || command->function != function ||
		    !is_on_line(command, wanted.line) || (command->kind == SHELL_EVAL) != is_running_eval ||
		    !follows_first_stage(&file->shell, i, wanted.first_stage))
			continue;
		site_candidates_add(fork->candidates, shell_script_words_of(&file->shell, command));
		if (!is_running_eval || !command->has_code_on_later_line)
			site_candidates_add_frame(fork->candidates, script_frame_at(file, command));
	}
}

/*
 * Only the functions that dash has already read are searched, because configure defines the same functions as
 * the copy of itself that it runs.
 */
static void add_matches(const struct script_fork *fork, struct script_file *file, uint32_t next_line,
                        bool is_current, struct dash_command wanted, bool is_running_eval)
{
	const struct shell_script *script = script_file_as_shell(file);
	struct shell_range latest =
	    next_line ? find_statement(file, next_line) : (struct shell_range){0, UINT32_MAX};
	if (is_current && next_line)
		add_matches_in(fork, file, latest, SHELL_NONE, wanted, is_running_eval);
	for (uint32_t i = 0; i < script->functions.count && script->functions.items[i].body.first < latest.end; i++)
		add_matches_in(fork, file, script->functions.items[i].body, i, wanted, is_running_eval);
}

static void read_dash(const struct script_fork *fork)
{
	struct dash_position position = find_position(fork);
	buffer_add(fork->for_child, (struct slice){(const char *)&position, sizeof(position)});
	if (!fork->seen_scripts->count)
		return;
	struct dash_commands commands;
	dash_state_forked_commands(fork, &commands);
	if (commands.is_incomplete)
		return;
	bool may_be_in_string = false;
	for (size_t i = 0; i < commands.count; i++)
		may_be_in_string |= commands.items[i].line <= position.string_lines;

	for (size_t script = 0; script < fork->seen_scripts->count; script++) {
		struct script_file *file =
		    script_files_get(fork->files, fork->tid, slice_from_string(fork->seen_scripts->items[script]));
		if (!file)
			continue;
		uint32_t next_line = position.next_lines[script];
		bool is_current = script == position.script;
		/* From inside a string, only the functions of a file can be running. */
		for (size_t i = 0; i < commands.count; i++)
			add_matches(fork, file, next_line, is_current && !position.string_lines, commands.items[i], false);
		if (may_be_in_string && position.eval.line)
			add_matches(fork, file, next_line, is_current, position.eval, true);
	}
}

const struct script_reader dash_reader = {
    .name = "dash",
    .layout_size = sizeof(struct dash_layout),
    .needs_registers = true,
    .recognise = dash_state_recognise,
    .check = dash_state_check,
    .read = read_dash,
    .matches = shell_words_match,
};
