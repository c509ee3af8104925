/*
 * Finds the command that bash is forking for in the script's own text.
 *
 * bash's line number is right for a simple command in a file, and wrong in a string: an `eval`, a substitution
 * or a trap. So each place where the command could be is searched for what bash has printed of it, and whatever
 * is found becomes a choice.
 */
#include "bash_state.h"

/* Calls that are followed into a function, whose last command needs no fork of its own. */
#define MOST_TAIL_CALLS 4

struct bash_search {
	const struct script_fork *fork;
	const struct bash_state *state;
	const struct bash_frame *frame;
	struct script_file *file;
	const struct shell_script *script;

	/* For the innermost frame. */
	const struct shell_script *printed;
	VECTOR(uint32_t) printed_commands; /* those outside substitutions */
	bool is_compound, has_found_simple;

	/* For the others. */
	struct script_frame call;
	bool is_call_in_doubt;
};

/** Where in a file the running command may be. */
struct bash_scope {
	enum {
		AT_LINE,
		IN_SUBSTITUTION
	} kind;
	uint32_t line;
};

struct bash_step {
	struct script_file *file;
	const struct shell_command *command;
};

static struct script_frame frame_of(struct bash_step step)
{
	return script_frame_in(SCRIPT_SHELL, step.file, step.command->first_line,
	                       shell_script_function_of(&step.file->shell, step.command));
}

/* The last step runs the program, and each other one calls the function that the next is in. */
static void add_choice(struct site_choices *choices, const struct bash_step *steps, size_t count,
                       bool is_fallback)
{
	const struct shell_command *command = steps[count - 1].command;
	struct slice words = shell_script_words_of(&steps[count - 1].file->shell, command);
	if (!words.length)
		return;
	(is_fallback ? site_choices_add_fallback : site_choices_add)(choices, words);
	/* Which of its lines it is on is not known. */
	if (command->kind == SHELL_EVAL && command->has_multiline_word)
		return;
	while (count--)
		site_choices_add_frame(choices, frame_of(steps[count]));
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

/* Adds the `exec` commands of the function that steps[count - 1] calls. False unless its last one is found. */
static bool enter_function(const struct bash_search *search, struct slice file_name, struct bash_step *steps,
                           size_t count)
{
	const struct bash_frame *outermost = &search->state->frames[search->state->frame_count - 1];
	bool is_first_script =
	    outermost->is_in_first_script && slice_equals(file_name, buffer_slice(&outermost->file));
	struct script_matches matches = script_fork_find(search->fork, file_name, is_first_script);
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
			add_choice(search->fork->choices, steps, count + 1, false);
	}
	steps[count] = (struct bash_step){matches.files[0], last};
	return last;
}

/* The new process may come to this command without another fork. */
static void add_tail(const struct bash_search *search, const struct shell_command *command)
{
	struct bash_step steps[MOST_TAIL_CALLS + 1] = {{search->file, command}};
	AUTO_BUFFER struct buffer file_name = {0};
	for (size_t count = 1;; count++) {
		command = steps[count - 1].command;
		if (command->has_prefix || !command->program.length ||
		    !bash_state_function_file(search->fork, command->program, &file_name)) {
			add_choice(search->fork->choices, steps, count, command->kind == SHELL_EVAL);
			return;
		}
		if (count > MOST_TAIL_CALLS || !enter_function(search, buffer_slice(&file_name), steps, count))
			return;
	}
}

static void add_substitutions(const struct bash_search *search, uint32_t index)
{
	struct shell_range range = shell_script_range_within(search->script, index);
	for (uint32_t i = range.first; i < range.end; i++) {
		const struct shell_command *command = &search->script->commands.items[i];
		if (command->parent == index && (command->is_last || command->is_exec))
			add_tail(search, command);
	}
}

static bool is_in_frame(const struct bash_search *search, const struct shell_command *command)
{
	return slice_equals(shell_script_function_of(search->script, command),
	                    buffer_slice(&search->frame->function));
}

/* bash has no line for the redirections of a compound command, so they count wherever they are. */
static bool is_in_substitution_at(const struct shell_script *script, const struct shell_command *command,
                                  uint32_t line)
{
	while (command->parent != SHELL_NONE) {
		command = &script->commands.items[command->parent];
		if (shell_command_spans(command, line) || command->kind == SHELL_REDIRECTIONS)
			return true;
	}
	return false;
}

static bool is_in_scope(const struct bash_search *search, struct bash_scope scope,
                        const struct shell_command *command)
{
	/* Nor has it one for a compound command itself. */
	bool is_there = scope.kind == IN_SUBSTITUTION
	                    ? is_in_substitution_at(search->script, command, scope.line)
	                    : search->is_compound || shell_command_spans(command, scope.line);
	return is_there && is_in_frame(search, command);
}

static bool is_same_command(const struct shell_command *a, const struct shell_command *b)
{
	return a->kind == b->kind && a->signature == b->signature;
}

/* Where the printed commands end if they start at `first`, or 0. With `adds`, they become choices. */
static uint32_t match_compound(const struct bash_search *search, uint32_t first, uint32_t end, bool adds)
{
	const struct shell_command *commands = search->script->commands.items;
	size_t matched = 0, count = search->printed_commands.count;
	for (uint32_t i = first; i < end; i++) {
		if (commands[i].parent != commands[first].parent || commands[i].kind == SHELL_REDIRECTIONS)
			continue;
		if (!is_same_command(&commands[i],
		                     &search->printed->commands.items[search->printed_commands.items[matched]]))
			return 0;
		matched++;
		if (adds && (matched == count || commands[i].is_exec))
			add_tail(search, &commands[i]);
		if (matched == count)
			return i + 1;
	}
	return 0;
}

static void find_printed(struct bash_search *search, struct bash_scope scope)
{
	const struct shell_command *wanted = &search->printed->commands.items[search->printed_commands.items[0]];
	struct shell_range range = shell_script_statement_at(search->script, scope.line);
	for (uint32_t i = range.first, tries = 0; i < range.end && !search->fork->choices->is_overfull; i++) {
		const struct shell_command *command = &search->script->commands.items[i];
		/* Up to 5.0, `command` prints the expanded words over its own. */
		bool is_reprinted = command->has_prefix && !command->is_exec && !search->is_compound;
		if (!(is_reprinted || is_same_command(command, wanted)) || !is_in_scope(search, scope, command))
			continue;
		if (++tries > SITE_MOST_CHOICES) {
			search->fork->choices->is_overfull = true;
		} else if (!search->is_compound) {
			search->has_found_simple = true;
			add_choice(search->fork->choices, &(struct bash_step){search->file, command}, 1,
			           command->kind == SHELL_EVAL);
			add_substitutions(search, i);
		} else if (match_compound(search, i, range.end, false)) {
			match_compound(search, i, range.end, true);
		}
	}
}

/* The words of a `for` are expanded before it is printed. */
static void find_heads(const struct bash_search *search, struct bash_scope scope)
{
	struct shell_range range = shell_script_statement_at(search->script, scope.line);
	for (uint32_t i = range.first; i < range.end; i++) {
		const struct shell_command *command = &search->script->commands.items[i];
		if (command->kind == SHELL_HEAD && shell_command_spans(command, scope.line) &&
		    is_in_frame(search, command))
			add_substitutions(search, i);
	}
}

static void note_call(struct bash_search *search, const struct shell_command *command)
{
	struct script_frame call = frame_of((struct bash_step){search->file, command});
	search->is_call_in_doubt |=
	    search->call.line && (search->call.line != call.line || search->call.file.data != call.file.data);
	search->is_call_in_doubt |= command->kind == SHELL_EVAL && command->has_multiline_word;
	search->call = call;
}

static void find_call(struct bash_search *search, struct bash_scope scope)
{
	struct slice callee = buffer_slice(&search->frame[-1].function);
	/* A line that may have drifted must name the function. */
	bool may_be_expansion = scope.kind == IN_SUBSTITUTION || !search->frame->input_count;
	struct shell_range range = shell_script_statement_at(search->script, scope.line);
	for (uint32_t i = range.first; i < range.end; i++) {
		const struct shell_command *command = &search->script->commands.items[i];
		bool is_call = callee.length ? slice_equals(command->program, callee) : command->kind == SHELL_SOURCE;
		is_call |= may_be_expansion && command->word_count && !command->program.length;
		if (is_call && is_in_scope(search, scope, command))
			note_call(search, command);
	}
}

static void find_command(struct bash_search *search, struct bash_scope scope)
{
	if (search->frame != search->state->frames) {
		find_call(search, scope);
		return;
	}
	if (search->printed_commands.count)
		find_printed(search, scope);
	if (scope.kind == AT_LINE)
		find_heads(search, scope);
}

/* Whatever an `eval` runs is put on the line of the `eval`. */
static void find_eval(struct bash_search *search, struct bash_scope scope)
{
	struct shell_range range = shell_script_statement_at(search->script, scope.line);
	for (uint32_t i = range.first; i < range.end; i++) {
		const struct shell_command *command = &search->script->commands.items[i];
		if (command->kind != SHELL_EVAL || !is_in_scope(search, scope, command) ||
		    (scope.kind == AT_LINE && !shell_command_spans(command, scope.line)))
			continue;
		if (search->frame == search->state->frames)
			add_choice(search->fork->choices, &(struct bash_step){search->file, command}, 1, false);
		else
			note_call(search, command);
	}
}

/* Tries the frame's own line, and each string as the first one that the frame has entered. */
static void search_file(struct bash_search *search)
{
	const struct bash_frame *frame = search->frame;
	bool is_innermost = frame == search->state->frames, has_inner_eval = false;
	if (frame->function.length || !is_innermost || !frame->input_count)
		find_command(search, (struct bash_scope){AT_LINE, frame->line});
	for (size_t i = 0; i < frame->input_count && frame->inputs[i].kind != BASH_OTHER_STRING; i++) {
		bool is_eval = frame->inputs[i].kind == BASH_EVAL;
		struct bash_scope scope = {is_eval ? AT_LINE : IN_SUBSTITUTION, frame->inputs[i].met_at_line};
		has_inner_eval |= is_eval;
		if (!frame->function.length && i + 1 < frame->input_count)
			continue;
		if (has_inner_eval)
			find_eval(search, scope);
		if (!is_eval && !(has_inner_eval && is_innermost))
			find_command(search, scope);
	}
}

static void search_files(struct bash_search *search, const struct script_matches *matches)
{
	for (size_t i = 0; i < matches->count; i++) {
		search->file = matches->files[i];
		search->script = script_file_as_shell(search->file);
		search_file(search);
	}
}

/*
 * For `done < <(command)`, bash prints nothing and sets no line. Only the arguments speak for such a command,
 * so one that would fit any arguments is never the answer.
 */
static void add_redirections(struct bash_search *search, struct script_file *file, uint32_t line)
{
	search->script = script_file_as_shell(file);
	struct shell_range range = shell_script_statement_at(search->script, line);
	for (uint32_t i = range.first; i < range.end; i++) {
		const struct shell_command *commands = search->script->commands.items, *command = &commands[i];
		if (command->parent == SHELL_NONE || commands[command->parent].kind != SHELL_REDIRECTIONS ||
		    !command->is_last || !is_in_frame(search, command))
			continue;
		search->file = file;
		if (command->program.length && command->kind == SHELL_SIMPLE)
			add_tail(search, command);
		else
			site_choices_add(search->fork->choices, shell_script_words_of(search->script, command));
	}
}

static void take_printed(struct bash_search *search, struct shell_script *printed, struct slice text,
                         bool is_whole)
{
	shell_script_parse(printed, text);
	search->printed = printed;
	search->printed_commands.count = 0;
	for (uint32_t i = 0; i < printed->commands.count; i++)
		if (printed->commands.items[i].parent == SHELL_NONE &&
		    printed->commands.items[i].kind != SHELL_REDIRECTIONS)
			VECTOR_PUSH(&search->printed_commands, i);
	search->is_compound =
	    search->printed_commands.count > 1 || slice_starts_with(text, "( ") || slice_starts_with(text, "{ ");
	if (search->is_compound && !is_whole)
		search->printed_commands.count = 0;
}

static void search_innermost(struct bash_search *search, const struct script_matches *matches)
{
	AUTO_BUFFER struct buffer latest = {0}, outside_traps = {0};
	CLEANUP(shell_script_deinit) struct shell_script printed = {0};
	bool is_whole = bash_state_printed(search->fork, BASH_PRINTED_COMMAND, &latest);
	take_printed(search, &printed, buffer_slice(&latest), is_whole);
	search_files(search, matches);

	/* A DEBUG trap, or exporting a function, prints over the command. This copy is only of simple ones. */
	is_whole = bash_state_printed(search->fork, BASH_PRINTED_OUTSIDE_TRAPS, &outside_traps);
	if (!slice_equals(buffer_slice(&outside_traps), buffer_slice(&latest))) {
		take_printed(search, &printed, buffer_slice(&outside_traps), is_whole);
		if (!search->is_compound)
			search_files(search, matches);
	}
	if (!search->has_found_simple && (search->frame->function.length || !search->frame->input_count))
		for (size_t i = 0; i < matches->count; i++)
			add_redirections(search, matches->files[i], search->frame->line);
	VECTOR_FREE(&search->printed_commands);
}

/* False if not even the file is known. */
static bool add_caller(struct bash_search *search, const struct script_matches *matches)
{
	search_files(search, matches);
	if (!search->call.line || search->is_call_in_doubt) {
		if (matches->count != 1)
			return false;
		search->call =
		    script_frame_in(SCRIPT_SHELL, matches->files[0], 0, buffer_slice(&search->frame->function));
	}
	site_choices_add_caller(search->fork->choices, search->call);
	return true;
}

static void read_bash(const struct script_fork *fork)
{
	CLEANUP(bash_state_deinit) struct bash_state state;
	bash_state_read(fork, &state);
	struct script_matches matches;
	for (size_t i = 0; i < state.frame_count && (i == 0 || fork->choices->list.count); i++) {
		const struct bash_frame *frame = &state.frames[i];
		struct bash_search search = {.fork = fork, .state = &state, .frame = frame};
		if (i == 0 || !slice_equals(buffer_slice(&frame->file), buffer_slice(&frame[-1].file)))
			matches = script_fork_find(fork, buffer_slice(&frame->file), frame->is_in_first_script);
		if (i == 0)
			search_innermost(&search, &matches);
		else if (!add_caller(&search, &matches))
			break;
	}
}

const struct script_reader bash_reader = {
    .name = "bash",
    .layout_size = sizeof(struct bash_layout),
    .recognise = bash_state_recognise,
    .check = bash_state_check,
    .read = read_bash,
    .fits = shell_words_fit,
};
