/* Puts the words and operators of a shell script together into commands, functions and statements. */
#include "shell_parser.h"

static struct shell_command *command_at(const struct shell_parser *parser, uint32_t index)
{
	return &parser->script->commands.items[index];
}

uint32_t shell_grammar_command(struct shell_parser *parser, struct shell_nest *list)
{
	if (list->command != SHELL_NONE)
		return list->command;
	uint32_t line = list->word.start ? list->word.line : parser->line;
	bool is_head = list->expects != EXPECT_COMMAND && list->expects != EXPECT_ARGUMENT;
	list->command = (uint32_t)parser->script->commands.count;
	list->first_open_word = parser->open_words.count;
	list->word_kinds = (struct shell_word_kinds){0};
	VECTOR_PUSH(
	    &parser->script->commands,
	    {.kind = is_head ? SHELL_HEAD : SHELL_REDIRECTIONS,
	     .first_line = line,
	     .last_line = line,
	     .backquote_line = list->backquote_line,
	     .backquoted = list->backquoted,
	     .substitution_line = list->substitution_line,
	     .parent = list->parent,
	     .function = parser->pending_function == SHELL_NONE ? list->function : parser->pending_function});
	parser->pending_function = SHELL_NONE;
	return list->command;
}

static void end_command(struct shell_parser *parser, enum shell_expectation next)
{
	struct shell_nest *list = parser->top;
	list->expects = next;
	list->redirection = REDIRECT_NONE;
	list->head_words = 0;
	if (list->command == SHELL_NONE)
		return;
	struct shell_command *command = command_at(parser, list->command);
	command->last_line = MAX(command->last_line, parser->line);
	command->passes_arguments = shell_helpers_passes_arguments(list->word_kinds);
	parser->script->has_helper_function |= command->passes_arguments && command->function != SHELL_NONE;
	command->first_word = (uint32_t)parser->script->words.count;
	command->word_count = (uint32_t)(parser->open_words.count - list->first_open_word);
	for (size_t i = list->first_open_word; i < parser->open_words.count; i++)
		VECTOR_PUSH(&parser->script->words, parser->open_words.items[i]);
	parser->open_words.count = list->first_open_word;
	if (command->kind != SHELL_REDIRECTIONS)
		list->last_command = list->command;
	list->command = SHELL_NONE;
}

struct shell_nest *shell_grammar_push(struct shell_parser *parser, enum shell_nest_kind kind)
{
	if (parser->top == &parser->nests[SHELL_MAX_NESTING - 1]) {
		parser->has_given_up = true;
		return NULL;
	}
	const struct shell_nest *outer = parser->top;
	struct shell_nest *nest = ++parser->top;
	*nest = (struct shell_nest){.kind = kind,
	                            .end = outer->end,
	                            .list = kind <= NEST_HEREDOC ? nest : outer->list,
	                            .parent = outer->parent,
	                            .function = outer->function,
	                            .backquote_line = outer->backquote_line,
	                            .substitution_line = outer->substitution_line,
	                            .first_line = parser->line,
	                            .backquoted = kind == NEST_SUBSTITUTION ? SLICE("") : outer->backquoted,
	                            .keeps_line_count = outer->keeps_line_count || kind != NEST_COMPOUND,
	                            .command = SHELL_NONE,
	                            .last_command = SHELL_NONE};
	if ((kind == NEST_COMPOUND || kind == NEST_SUBSHELL) && parser->pending_function != SHELL_NONE) {
		nest->function = parser->pending_function;
		nest->is_function_body = nest->keeps_line_count = true;
		parser->pending_function = SHELL_NONE;
	}
	return nest;
}

static void end_group(struct shell_parser *parser, const struct shell_nest *group)
{
	struct shell_command *last = command_at(parser, group->last_command);
	if (group->kind == NEST_SUBSHELL || !last->group_line)
		last->group_line = group->first_line;
	parser->top->last_command = group->last_command;
}

void shell_grammar_pop(struct shell_parser *parser)
{
	const struct shell_nest *nest = parser->top;
	if (nest->kind < NEST_HEREDOC)
		end_command(parser, EXPECT_COMMAND);
	if (nest->kind == NEST_SCRIPT)
		return;
	parser->top--;
	if (nest->kind == NEST_SUBSHELL && !nest->is_function_body && !parser->top->keeps_line_count) {
		parser->top->subshell_line = shell_parser_statement(parser)->last_line = parser->line;
		if (!shell_parser_statement(parser)->subshell_line)
			shell_parser_statement(parser)->subshell_line = parser->line;
	}
	if (nest->is_function_body)
		parser->script->functions.items[nest->function].body.end = (uint32_t)parser->script->commands.count;
	if (nest->last_command == SHELL_NONE)
		return;
	if (nest->is_function_body || nest->kind == NEST_SUBSTITUTION || nest->kind == NEST_BACKQUOTES)
		command_at(parser, nest->last_command)->is_last = true;
	else
		end_group(parser, nest);
}

void shell_grammar_begin_token(struct shell_parser *parser)
{
	/* A here-document comes after the newline, but still belongs to the statement. */
	if (!parser->is_in_statement && parser->top->kind == NEST_SCRIPT) {
		VECTOR_PUSH(&parser->script->statements,
		            {parser->line, parser->line, (uint32_t)parser->script->commands.count});
		parser->is_in_statement = true;
	}
	parser->expects_operand = false;
}

static void add_function(struct shell_parser *parser, struct slice name)
{
	uint32_t next = (uint32_t)parser->script->commands.count;
	parser->pending_function = (uint32_t)parser->script->functions.count;
	parser->argument_variables.count = 0;
	VECTOR_PUSH(&parser->script->functions, {name, {next, next}, parser->top->parent != SHELL_NONE});
}

static void open_compound(struct shell_parser *parser, enum shell_expectation first)
{
	struct shell_nest *nest = shell_grammar_push(parser, NEST_COMPOUND);
	if (!nest)
		return;
	nest->expects = first;
	nest->keeps_line_count |= first != EXPECT_COMMAND;
	if (first != EXPECT_COMMAND)
		shell_grammar_command(parser, nest);
}

static void close_compound(struct shell_parser *parser)
{
	if (parser->top->kind == NEST_COMPOUND)
		shell_grammar_pop(parser);
}

static bool read_reserved_word(struct shell_parser *parser, struct slice word)
{
	if (!slice_is_in_list(
	        word,
	        "{ if while until for select case [[ function } fi done esac then elif else do ! time coproc"))
		return false;
	/* In `done >file }`, the redirections end here. */
	end_command(parser, EXPECT_COMMAND);
	if (slice_is_in_list(word, "{ if while until"))
		open_compound(parser, EXPECT_COMMAND);
	else if (slice_is_in_list(word, "for select"))
		open_compound(parser, EXPECT_LOOP_WORD);
	else if (slice_is(word, "case"))
		open_compound(parser, EXPECT_CASE_WORD);
	else if (slice_is(word, "[["))
		open_compound(parser, EXPECT_TEST_WORD);
	else if (slice_is(word, "function"))
		parser->top->expects = EXPECT_FUNCTION_NAME;
	else if (slice_is_in_list(word, "} fi done esac"))
		close_compound(parser);
	return true;
}

static bool is_assignment(struct slice word)
{
	struct cursor cur = cursor_from_slice(word);
	while (cursor_peek(&cur) == '_' || shell_signature_add(0, cursor_peek(&cur)))
		cur.at++;
	if (cur.at == word.data || (cursor_skip_char(&cur, '[') && !cursor_skip_past(&cur, ']')))
		return false;
	return cursor_skip(&cur, "=") || cursor_skip(&cur, "+=");
}

static void add_program(struct shell_parser *parser, struct shell_command *command,
                        const struct shell_word *word, struct slice text)
{
	if (!command->has_prefix && is_assignment(text))
		return;
	if (slice_is_in_list(text, "exec command builtin")) {
		command->has_prefix = true;
		command->is_exec |= slice_is(text, "exec");
		return;
	}
	if (word->has_expansion || (command->has_prefix && text.data[0] == '-')) {
		VECTOR_PUSH(&parser->open_words, SHELL_ANY_WORDS);
		return;
	}
	VECTOR_PUSH(&parser->open_words, word->base_name_hash);
	command->program = text;
	if (slice_is(text, "eval"))
		command->kind = SHELL_EVAL;
	else if (slice_is_in_list(text, ". source"))
		command->kind = SHELL_SOURCE;
}

static bool has_code_on_later_line(struct slice word)
{
	for (struct cursor cur = cursor_from_slice(word); cursor_skip_past(&cur, '\n');) {
		cursor_skip_blanks(&cur);
		if (!cursor_at_end(&cur) && !is_one_of(*cur.at, "$\"'\n"))
			return true;
	}
	return false;
}

static void add_word(struct shell_parser *parser, const struct shell_word *word, struct slice text)
{
	struct shell_nest *list = parser->top;
	struct shell_command *command = command_at(parser, shell_grammar_command(parser, list));
	command->first_line = MIN(command->first_line, word->line);
	if (slice_starts_with(text, "((")) {
		command->kind = SHELL_HEAD;
		end_command(parser, EXPECT_COMMAND);
		return;
	}
	list->expects = EXPECT_ARGUMENT;
	if (command->kind == SHELL_REDIRECTIONS)
		command->kind = SHELL_SIMPLE;
	command->signature = shell_hash_add(command->signature, word->signature);
	command->has_code_on_later_line |= word->line != parser->line && has_code_on_later_line(text);
	bool is_program = parser->open_words.count == list->first_open_word;
	shell_helpers_add_word(&parser->argument_variables, &list->word_kinds, text, is_program);
	if (is_program)
		add_program(parser, command, word, text);
	else if (command->has_prefix && !command->program.length)
		return; /* options such as `exec -a` rearrange the arguments */
	else
		VECTOR_PUSH(&parser->open_words, word->has_expansion ? SHELL_ANY_WORDS : word->hash);
}

static void add_redirection_target(struct shell_parser *parser, const struct shell_word *word)
{
	struct shell_nest *list = parser->top;
	if (list->redirection != REDIRECT_FILE && parser->heredoc_count < SHELL_MAX_PENDING_HEREDOCS)
		parser->heredocs[parser->heredoc_count++] =
		    (struct shell_heredoc){shell_grammar_command(parser, list), word->hash,
		                           list->redirection == REDIRECT_INDENTED_HEREDOC, word->has_quotes};
	list->redirection = REDIRECT_NONE;
}

/* The 2 of `2>file`, or the {name} of `{name}>file`. */
static bool is_descriptor(const struct shell_parser *parser, struct slice text)
{
	struct cursor next = shell_parser_rest(parser), cur = {text.data, slice_end(text)};
	int64_t number;
	return (cursor_peek(&next) == '<' || cursor_peek(&next) == '>') &&
	       ((cursor_decimal(&cur, &number) && cursor_at_end(&cur)) ||
	        (slice_starts_with(text, "{") && slice_ends_with(text, "}")));
}

void shell_grammar_end_word(struct shell_parser *parser)
{
	struct shell_nest *list = parser->top;
	struct shell_word word = list->word;
	struct slice text = slice_between(word.start, parser->at);
	list->word.start = NULL;
	while (slice_ends_with(text, "\\\n") && text.length > 2)
		text.length -= 2;
	if (list->redirection) {
		add_redirection_target(parser, &word);
		return;
	}
	/* zsh needs no semicolon in `f() { command }`, which no other shell's script has a use for. */
	bool ends_function = list->is_function_body && list->first_line == parser->line && slice_is(text, "}");
	switch (list->expects) {
	case EXPECT_COMMAND:
	case EXPECT_ARGUMENT:
		if (!is_descriptor(parser, text) &&
		    ((list->expects == EXPECT_ARGUMENT && !ends_function) || !read_reserved_word(parser, text)))
			add_word(parser, &word, text);
		break;
	case EXPECT_FUNCTION_NAME:
		end_command(parser, EXPECT_COMMAND);
		add_function(parser, text);
		break;
	case EXPECT_LOOP_WORD:
		if (list->head_words++ == 1 && slice_is_in_list(text, "do {"))
			end_command(parser, EXPECT_COMMAND);
		break;
	case EXPECT_CASE_WORD:
		if (list->head_words++ == 1)
			end_command(parser, EXPECT_PATTERN);
		break;
	case EXPECT_PATTERN:
		if (list->head_words++ == 0 && slice_is(text, "esac"))
			close_compound(parser);
		break;
	case EXPECT_TEST_WORD:
		if (slice_is(text, "]]"))
			close_compound(parser);
		break;
	}
}

/* Reads the rest of `name ()`, after the opening parenthesis. */
static bool read_function_parentheses(struct shell_parser *parser)
{
	struct cursor cur = shell_parser_rest(parser);
	cursor_skip_blanks(&cur);
	if (!cursor_skip_char(&cur, ')'))
		return false;
	parser->at = cur.at;
	uint32_t index = parser->top->command;
	end_command(parser, EXPECT_COMMAND);
	if (index != SHELL_NONE) {
		struct shell_command *name = command_at(parser, index);
		add_function(parser, name->program);
		/* Its entry stays, emptied, since other commands may refer to it. */
		name->kind = SHELL_REDIRECTIONS;
		name->word_count = 0;
		name->program.length = 0;
	}
	return true;
}

static void close_parenthesis(struct shell_parser *parser)
{
	while (parser->top->kind == NEST_COMPOUND)
		shell_grammar_pop(parser);
	if (parser->top->kind == NEST_SUBSHELL || parser->top->kind == NEST_SUBSTITUTION)
		shell_grammar_pop(parser);
}

static enum shell_redirection read_redirection(struct shell_parser *parser)
{
	static const char *const to_files[] = {"&>>", "&>", ">>", ">&", ">|", ">", "<&", "<>", "<"};
	if (shell_parser_skip(parser, "<<<"))
		return REDIRECT_FILE;
	if (shell_parser_skip(parser, "<<"))
		return shell_parser_skip(parser, "-") ? REDIRECT_INDENTED_HEREDOC : REDIRECT_HEREDOC;
	for (size_t i = 0; i < COUNT_OF(to_files); i++)
		if (shell_parser_skip(parser, to_files[i]))
			return REDIRECT_FILE;
	return REDIRECT_NONE;
}

static void read_separator(struct shell_parser *parser)
{
	bool is_logical = shell_parser_skip(parser, "&&") || shell_parser_skip(parser, "||");
	bool is_pipe = !is_logical && (shell_parser_skip(parser, "|&") || shell_parser_skip(parser, "|"));
	parser->expects_operand = is_logical || is_pipe;
	parser->at += !parser->expects_operand;
	if (is_pipe && !shell_parser_statement(parser)->piped_subshell_line)
		shell_parser_statement(parser)->piped_subshell_line = parser->top->subshell_line;
	parser->top->subshell_line = 0;
	end_command(parser, EXPECT_COMMAND);
}

void shell_grammar_read_operator(struct shell_parser *parser)
{
	struct shell_nest *list = parser->top;
	shell_grammar_begin_token(parser);
	if (list->expects == EXPECT_TEST_WORD || list->expects == EXPECT_PATTERN) {
		if (*parser->at++ == ')' && list->expects == EXPECT_PATTERN)
			end_command(parser, EXPECT_COMMAND);
	} else if ((list->redirection = read_redirection(parser))) {
		shell_grammar_command(parser, list);
	} else if (shell_parser_skip(parser, "(")) {
		if (!read_function_parentheses(parser)) {
			end_command(parser, EXPECT_COMMAND);
			shell_grammar_push(parser, NEST_SUBSHELL);
		}
	} else if (shell_parser_skip(parser, ")")) {
		close_parenthesis(parser);
	} else if (shell_parser_skip(parser, ";;") || shell_parser_skip(parser, ";&")) {
		end_command(parser, list->kind == NEST_COMPOUND ? EXPECT_PATTERN : EXPECT_COMMAND);
	} else {
		read_separator(parser);
	}
}

void shell_grammar_end_line(struct shell_parser *parser)
{
	if (parser->is_in_statement)
		shell_parser_statement(parser)->last_line = parser->line;
	parser->top->subshell_line = 0;
	enum shell_expectation expects = parser->top->expects;
	bool awaits_in = expects == EXPECT_LOOP_WORD && parser->top->head_words == 1;
	if (expects == EXPECT_COMMAND || expects == EXPECT_ARGUMENT || (expects == EXPECT_LOOP_WORD && !awaits_in))
		end_command(parser, EXPECT_COMMAND);
	if (parser->top->kind == NEST_SCRIPT && !parser->expects_operand && parser->pending_function == SHELL_NONE)
		parser->is_in_statement = false;
}
