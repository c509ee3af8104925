/*
 * Finds the command that dash is forking for in the script's own text.
 *
 * A command in dash's parse tree has a line but no file. So it is looked for in the statement that dash has
 * just read, and in the functions of each file that dash has been seen to read.
 */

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
	struct dash_calls calls;  /* looked up only where a helper function may need its caller */
};

struct dash_search {
	const struct script_fork *fork;
	struct dash_position position;
	struct script_file *files[DASH_MAX_SCRIPTS]; /* those of `seen_scripts`; NULL where one is unreadable */
	bool has_calls;                              /* the position's calls include those of this process */
};

struct dash_match {
	struct script_file *file;
	const struct shell_command *command;
};

struct dash_matches VECTOR_OF(struct dash_match);

static size_t note_script(const struct script_fork *fork, int descriptor)
{
	AUTO_BUFFER struct buffer target = {0};
	if (!proc_read_link(proc_descriptor_path(fork->tid, "fd", descriptor), &target))
		return DASH_MAX_SCRIPTS;
	struct slice path = script_path_under(fork->root, buffer_slice(&target));
	struct strings *seen = fork->seen_scripts;
	size_t index = 0;
	while (index < seen->count && !slice_is(path, seen->items[index]))
		index++;
	if (index == seen->count && index < DASH_MAX_SCRIPTS)
		VECTOR_PUSH(seen, slice_dup(path));
	return index;
}

static struct script_file *seen_script(const struct script_fork *fork, size_t index)
{
	return script_files_get(fork->files, fork->tid, slice_from_string(fork->seen_scripts->items[index]));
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

static void find_in_range(struct dash_matches *matches, struct script_file *file, struct shell_range range,
                          uint32_t function, struct dash_command wanted)
{
	for (uint32_t i = range.first; i < range.end && matches->count <= SITE_MAX_CANDIDATES; i++) {
		const struct shell_command *command = &file->shell.commands.items[i];
		if (command->signature == wanted.signature && command->function == function &&
		    is_on_line(command, wanted.line) && follows_first_stage(&file->shell, i, wanted.first_stage))
			VECTOR_PUSH(matches, {file, command});
	}
}

/*
 * Only the functions that dash has already read are searched, because configure defines the same functions as
 * the copy of itself that it runs.
 */
static void find_in_script(struct dash_matches *matches, const struct dash_search *search, size_t index,
                           bool may_be_at_top_level, struct dash_command wanted)
{
	struct script_file *file = search->files[index];
	const struct shell_script *script = script_file_as_shell(file);
	uint32_t next_line = search->position.next_lines[index];
	struct shell_range latest =
	    next_line ? find_statement(file, next_line) : (struct shell_range){0, UINT32_MAX};
	if (may_be_at_top_level && index == search->position.script && next_line)
		find_in_range(matches, file, latest, SHELL_NONE, wanted);
	for (uint32_t i = 0; i < script->functions.count && script->functions.items[i].body.first < latest.end; i++)
		find_in_range(matches, file, script->functions.items[i].body, i, wanted);
}

/* Returns the commands in the text that a node may have been parsed from. */
static struct dash_matches find_matches(const struct dash_search *search, bool may_be_at_top_level,
                                        struct dash_command wanted)
{
	struct dash_matches matches = {0};
	for (size_t i = 0; i < search->fork->seen_scripts->count; i++)
		if (search->files[i])
			find_in_script(&matches, search, i, may_be_at_top_level, wanted);
	return matches;
}

static void find_calls(struct dash_search *search)
{
	if (search->has_calls)
		return;
	search->has_calls = true;
	struct dash_calls calls = dash_state_calls(search->fork), *inherited = &search->position.calls;
	for (size_t i = 0; i < MIN(inherited->count, DASH_MAX_CALLS) && calls.count < DASH_MAX_CALLS; i++)
		calls.items[calls.count++] = inherited->items[i];
	*inherited = calls;
}

/* Adds the call of a helper function, and so on while that is in a helper too. An empty name is any function.
 */
static void add_callers(struct dash_search *search, struct slice function)
{
	find_calls(search);
	const struct dash_calls *calls = &search->position.calls;
	for (size_t i = 0; i < calls->count; i++) {
		struct dash_matches matches = find_matches(search, true, calls->items[i]);
		struct dash_match call = matches.count == 1 ? matches.items[0] : (struct dash_match){0};
		VECTOR_FREE(&matches);
		if (call.command && call.command->kind == SHELL_EVAL)
			continue;
		if (!call.command ||
		    (function.length && call.command->program.length && !slice_equals(call.command->program, function)))
			return;
		struct script_frame frame = script_frame_of_call(call.file, call.command);
		site_candidates_add_frame(search->fork->candidates, frame);
		function = frame.function;
		if (!(frame.flags & SCRIPT_HELPER) || !function.length)
			return;
	}
}

static void add_candidates(struct dash_search *search, struct dash_command wanted, bool is_running_eval)
{
	/* From inside a string, only the functions of a file can be running. */
	struct dash_matches matches =
	    find_matches(search, is_running_eval || !search->position.string_lines, wanted);
	VECTOR_EACH(match, &matches) {
		if ((match->command->kind == SHELL_EVAL) != is_running_eval)
			continue;
		site_candidates_add(search->fork->candidates,
		                    shell_script_words_of(&match->file->shell, match->command));
		if (is_running_eval && match->command->has_code_on_later_line)
			continue;
		struct script_frame frame = script_frame_at(match->file, match->command);
		site_candidates_add_frame(search->fork->candidates, frame);
		if (frame.flags == SCRIPT_HELPER && frame.function.length)
			add_callers(search, frame.function);
	}
	/* The command is "$@", in a file that dash sourced without starting a program. Only its call can be found.
	 */
	if (!matches.count && !search->position.string_lines && wanted.signature == shell_hash_add(0, 0)) {
		site_candidates_add_fallback(search->fork->candidates, shell_words_any());
		add_callers(search, SLICE(""));
	}
	VECTOR_FREE(&matches);
}

static void add_forked_commands(struct dash_search *search)
{
	struct dash_commands commands;
	dash_state_forked_commands(search->fork, &commands);
	bool may_be_in_string = false;
	for (size_t i = 0; i < commands.count && !commands.is_incomplete; i++) {
		may_be_in_string |= commands.items[i].line <= search->position.string_lines;
		add_candidates(search, commands.items[i], false);
	}
	if (may_be_in_string && search->position.eval.line)
		add_candidates(search, search->position.eval, true);
}

static void read_dash(const struct script_fork *fork)
{
	struct dash_search search = {fork, find_position(fork)};
	bool has_helper = false;
	for (size_t i = 0; i < fork->seen_scripts->count; i++) {
		struct script_file *file = search.files[i] = seen_script(fork, i);
		has_helper |= file && !file->flags && script_file_as_shell(file)->has_helper_function;
	}
	if (fork->seen_scripts->count)
		add_forked_commands(&search);
	if (has_helper && !fork->is_vfork)
		find_calls(&search);
	buffer_add(fork->for_child, SLICE_OF_BYTES(search.position));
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
