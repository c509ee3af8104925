/*
 * Finds the command that bash is forking for in the script's own text.
 *
 * bash's line number is right for a simple command in a file, and wrong in a string: an `eval`, a substitution
 * or a trap. So each place where the command could be is searched for what bash has printed of it, and whatever
 * is found becomes a candidate.
 */
#include "bash_drift.h"
#include "bash_tails.h"

struct bash_search {
	struct bash_source source;
	const struct bash_frame *frame;
	const struct shell_script *script;
	struct bash_position position;

	/* For the innermost frame. */
	const struct shell_script *printed;
	VECTOR(uint32_t) printed_commands; /* those outside substitutions */
	bool is_compound, has_found_simple;

	/* For the outer frames. */
	struct script_frame call;
	bool is_call_ambiguous;
};

/** Where in a file the running command may be. */
struct bash_scope {
	bool is_in_substitution;        /* it is in a substitution of a command on these lines */
	uint32_t first_line, last_line; /* more than one if bash's count may have drifted */
	struct shell_range statements;
};

static struct bash_scope scope_at(const struct bash_search *search, uint32_t line, bool is_in_substitution)
{
	struct bash_lines lines = bash_drift_lines(&search->position, line);
	return (struct bash_scope){is_in_substitution, lines.first, lines.last,
	                           shell_script_statements(search->script, lines.first, lines.last)};
}

static bool is_on_lines(const struct shell_command *command, struct bash_scope scope)
{
	return command->first_line <= scope.last_line && scope.first_line <= command->last_line;
}

static bool is_in_frame(const struct bash_search *search, const struct shell_command *command)
{
	/* A function that is defined in a substitution was parsed from a string, so its lines are unreliable. */
	if (command->function != SHELL_NONE &&
	    search->script->functions.items[command->function].is_in_substitution)
		return false;
	return slice_equals(shell_script_function_of(search->script, command),
	                    buffer_slice(&search->frame->function));
}

/* bash keeps no line for the redirections of a compound command, so they match on any line. */
static bool is_in_substitution_at(const struct shell_script *script, const struct shell_command *command,
                                  struct bash_scope scope)
{
	while (command->parent != SHELL_NONE) {
		command = &script->commands.items[command->parent];
		if (is_on_lines(command, scope) || command->kind == SHELL_REDIRECTIONS)
			return true;
	}
	return false;
}

static bool is_in_scope(const struct bash_search *search, struct bash_scope scope,
                        const struct shell_command *command)
{
	/* bash keeps no line for a compound command, so any line of the statement matches. */
	bool is_there = scope.is_in_substitution ? is_in_substitution_at(search->script, command, scope)
	                                         : search->is_compound || is_on_lines(command, scope);
	return is_there && is_in_frame(search, command);
}

static bool is_same_command(const struct shell_command *a, const struct shell_command *b)
{
	return a->kind == b->kind && a->signature == b->signature;
}

/* Whether the printed commands occur at index `first`. With `should_add`, they become candidates. */
static bool match_compound(const struct bash_search *search, uint32_t first, uint32_t end, bool should_add)
{
	const struct shell_command *commands = search->script->commands.items;
	size_t matched = 0, count = search->printed_commands.count;
	for (uint32_t i = first; i < end; i++) {
		if (commands[i].parent != commands[first].parent || commands[i].kind == SHELL_REDIRECTIONS)
			continue;
		if (!is_same_command(&commands[i],
		                     &search->printed->commands.items[search->printed_commands.items[matched]]))
			return false;
		matched++;
		if (should_add && (matched == count || commands[i].is_exec))
			bash_tails_add(&search->source, &commands[i]);
		if (matched == count)
			return true;
	}
	return false;
}

/*
 * A here-document may have hundreds of backquotes that end in the same command. bash runs those without
 * escapes exactly as they are typed, so the text of its current input identifies the right one.
 */
static bool is_in_other_backquotes(const struct bash_search *search, const struct shell_command *command)
{
	struct slice text = command->backquoted;
	return text.length && !slice_find(text, "\\") && !slice_find(text, "\n") &&
	       !bash_state_input_ends_with(search->source.fork, text);
}

static void find_printed(struct bash_search *search, struct bash_scope scope)
{
	const struct shell_command *wanted = &search->printed->commands.items[search->printed_commands.items[0]];
	struct shell_range range = scope.statements;
	for (uint32_t i = range.first, tries = 0; i < range.end && !search->source.fork->candidates->has_overflowed;
	     i++) {
		const struct shell_command *command = &search->script->commands.items[i];
		/* Up to bash 5.0, the `command` builtin overwrites the printed command with its expanded words. */
		bool is_reprinted = command->has_prefix && !command->is_exec && !search->is_compound;
		if (!(is_reprinted || is_same_command(command, wanted)) || !is_in_scope(search, scope, command) ||
		    (scope.is_in_substitution && is_in_other_backquotes(search, command)))
			continue;
		if (++tries > SITE_MAX_CANDIDATES) {
			search->source.fork->candidates->has_overflowed = true;
		} else if (!search->is_compound) {
			search->has_found_simple = true;
			bash_tails_add_itself(&search->source, command, command->kind == SHELL_EVAL);
			bash_tails_add_substitutions(&search->source, i);
		} else if (match_compound(search, i, range.end, false)) {
			match_compound(search, i, range.end, true);
		}
	}
}

/* bash expands the words of a `for` before it prints the command, so there is no printed text to match. */
static void find_heads(const struct bash_search *search, struct bash_scope scope)
{
	struct shell_range range = scope.statements;
	for (uint32_t i = range.first; i < range.end; i++) {
		const struct shell_command *command = &search->script->commands.items[i];
		if (command->kind == SHELL_HEAD && is_on_lines(command, scope) && is_in_frame(search, command))
			bash_tails_add_substitutions(&search->source, i);
	}
}

static void note_call(struct bash_search *search, const struct shell_command *command)
{
	struct script_frame call = script_frame_of_call(search->source.file, command);
	search->is_call_ambiguous |=
	    search->call.line && (search->call.line != call.line || search->call.file.data != call.file.data);
	search->is_call_ambiguous |= command->kind == SHELL_EVAL && command->has_code_on_later_line;
	search->call = call;
}

static void find_call(struct bash_search *search, struct bash_scope scope)
{
	struct slice callee = buffer_slice(&search->frame[-1].function);
	/* If the line may have drifted, the call must name the function literally. */
	bool may_be_expansion = scope.is_in_substitution || !search->frame->input_count;
	struct shell_range range = scope.statements;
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
	if (search->frame != search->source.state->frames) {
		find_call(search, scope);
		return;
	}
	if (search->printed_commands.count)
		find_printed(search, scope);
	if (!scope.is_in_substitution)
		find_heads(search, scope);
}

/* Everything that an `eval` runs is attributed to the line of the `eval`. */
static void find_eval(struct bash_search *search, struct bash_scope scope)
{
	bool is_innermost = search->frame == search->source.state->frames;
	struct shell_range range = scope.statements;
	for (uint32_t i = range.first; i < range.end; i++) {
		const struct shell_command *command = &search->script->commands.items[i];
		/* configure keeps `eval sed ...` in variables. */
		bool is_expansion = is_innermost && command->word_count && !command->program.length;
		if ((command->kind != SHELL_EVAL && !is_expansion) || !is_in_scope(search, scope, command) ||
		    (!scope.is_in_substitution && !is_on_lines(command, scope)))
			continue;
		if (is_innermost)
			bash_tails_add_itself(&search->source, command, is_expansion);
		else
			note_call(search, command);
	}
}

/*
 * Searches the frame's own line. bash does not record which frame entered which string, so each string is also
 * tried as the outermost one of this frame.
 */
static void search_file(struct bash_search *search)
{
	const struct bash_frame *frame = search->frame;
	bool is_innermost = frame == search->source.state->frames, has_inner_eval = false;
	if (frame->function.length || !is_innermost || !frame->input_count)
		find_command(search, scope_at(search, frame->line, false));
	for (size_t i = 0; i < frame->input_count && frame->inputs[i].kind != BASH_OTHER_STRING; i++) {
		bool is_eval = frame->inputs[i].kind == BASH_EVAL;
		struct bash_scope scope = scope_at(search, frame->inputs[i].caller_line, !is_eval);
		has_inner_eval |= is_eval;
		if (!frame->function.length && i + 1 < frame->input_count)
			continue;
		if (has_inner_eval)
			find_eval(search, scope);
		if (!is_eval && !(has_inner_eval && is_innermost))
			find_command(search, scope);
	}
}

static void enter_file(struct bash_search *search, struct script_file *file)
{
	search->source.file = file;
	search->script = script_file_as_shell(file);
	if (search->position.file != file)
		search->position = bash_drift_check(search->source.fork, search->frame, file);
}

static void search_files(struct bash_search *search, const struct script_matches *matches)
{
	for (size_t i = 0; i < matches->count; i++) {
		enter_file(search, matches->files[i]);
		search_file(search);
	}
}

/* The counter may be behind although its line is in the right statement. The command then lies further on. */
static void search_rest_of_statement(struct bash_search *search)
{
	struct bash_position *position = &search->position;
	struct bash_error known = position->error;
	if (!position->statement || search->frame->input_count || search->is_compound ||
	    !search->printed_commands.count || position->statement->last_line <= search->frame->line)
		return;
	position->error.behind = MAX(known.behind, position->statement->last_line - search->frame->line);
	find_printed(search, scope_at(search, search->frame->line, false));
	if (search->has_found_simple)
		bash_drift_remember(search->source.fork, position);
	else
		position->error = known;
}

/*
 * For `done < <(command)`, bash prints nothing and sets no line. The exec's arguments are then the only
 * evidence, so a command that would match any arguments is added without a frame.
 */
static void add_redirections(struct bash_search *search, struct script_file *file, uint32_t line)
{
	enter_file(search, file);
	struct shell_range range = scope_at(search, line, false).statements;
	for (uint32_t i = range.first; i < range.end; i++) {
		const struct shell_command *commands = search->script->commands.items, *command = &commands[i];
		if (command->parent == SHELL_NONE || commands[command->parent].kind != SHELL_REDIRECTIONS ||
		    !command->is_last || !is_in_frame(search, command))
			continue;
		if (command->program.length && command->kind == SHELL_SIMPLE)
			bash_tails_add(&search->source, command);
		else
			site_candidates_add(search->source.fork->candidates,
			                    shell_script_words_of(search->script, command));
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
	bool is_whole = bash_state_printed(search->source.fork, BASH_PRINTED_COMMAND, &latest);
	take_printed(search, &printed, buffer_slice(&latest), is_whole);
	search_files(search, matches);

	/*
	 * A DEBUG trap or an exported function overwrites the printed command. bash keeps a second copy, but only
	 * of simple commands.
	 */
	is_whole = bash_state_printed(search->source.fork, BASH_PRINTED_OUTSIDE_TRAPS, &outside_traps);
	if (!slice_equals(buffer_slice(&outside_traps), buffer_slice(&latest))) {
		take_printed(search, &printed, buffer_slice(&outside_traps), is_whole);
		if (!search->is_compound)
			search_files(search, matches);
	}
	if (!search->has_found_simple && (search->frame->function.length || !search->frame->input_count))
		for (size_t i = 0; i < matches->count; i++)
			add_redirections(search, matches->files[i], search->frame->line);
	if (!search->source.fork->candidates->list.count && !search->has_found_simple && matches->count == 1)
		search_rest_of_statement(search);
	VECTOR_FREE(&search->printed_commands);
	search->printed = NULL;
}

/* Returns false if not even the caller's file is known. */
static bool add_caller(struct bash_search *search, const struct script_matches *matches)
{
	search_files(search, matches);
	if (!search->call.line || search->is_call_ambiguous) {
		if (matches->count != 1)
			return false;
		search->call =
		    script_frame_in(SCRIPT_SHELL, matches->files[0], 0, buffer_slice(&search->frame->function));
	}
	site_candidates_add_caller(search->source.fork->candidates, search->call);
	return true;
}

static void read_bash(const struct script_fork *fork)
{
	CLEANUP(bash_state_deinit) struct bash_state state;
	bash_state_read(fork, &state);
	struct script_matches matches;
	/* An error in the count shows at the top level, but also affects the functions that were defined since. */
	for (struct bash_frame *frame = state.frames + 1; frame < state.frames + state.frame_count; frame++) {
		if (!frame->file_input)
			continue;
		matches = script_fork_find(fork, buffer_slice(&frame->file), frame->is_in_first_script);
		if (matches.count == 1)
			bash_drift_check(fork, frame, matches.files[0]);
	}
	for (size_t i = 0; i < state.frame_count && (i == 0 || fork->candidates->list.count); i++) {
		const struct bash_frame *frame = &state.frames[i];
		struct bash_search search = {.source = {fork, &state}, .frame = frame};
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
    .symbols = {"dist_version", "line_number", "the_printed_command", "the_printed_command_except_trap",
                "global_variables", "shell_functions", "shell_function_defs", "bash_input", "stream_list"},
    .check = bash_state_check,
    .read = read_bash,
    .matches = shell_words_match,
};
