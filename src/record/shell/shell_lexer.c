/* Splits a shell script into words and operators: quotes, expansions, comments and here-documents. */
#include "shell_parser.h"

#define MAX_COMMANDS 500000

static char peek(const struct shell_parser *parser, size_t ahead)
{
	return (size_t)(parser->top->end - parser->at) > ahead ? parser->at[ahead] : '\0';
}

static char take(struct shell_parser *parser)
{
	char byte = *parser->at++;
	parser->line += byte == '\n';
	return byte;
}

static const char *line_end(const char *at, const char *end)
{
	const char *newline = memchr(at, '\n', (size_t)(end - at));
	return newline ? newline : end;
}

static struct shell_word *current_word(const struct shell_parser *parser)
{
	return &parser->top->list->word;
}

static void add_byte(struct shell_parser *parser, char byte)
{
	struct shell_word *word = current_word(parser);
	word->hash = shell_hash_add(word->hash, (unsigned char)byte);
	word->base_name_hash = byte == '/' ? 0 : shell_hash_add(word->base_name_hash, (unsigned char)byte);
	word->signature = shell_signature_add(word->signature, byte);
}

static void read_single_quotes(struct shell_parser *parser)
{
	current_word(parser)->has_quotes = true;
	for (char byte; parser->at < parser->top->end && (byte = take(parser)) != '\'';)
		add_byte(parser, byte);
}

/* bash keeps $'...' decoded. What the escapes stand for is hardly ever a letter or a digit. */
static void read_escaped_quotes(struct shell_parser *parser)
{
	for (char byte; parser->at < parser->top->end && (byte = take(parser)) != '\'';) {
		if (byte != '\\' || parser->at == parser->top->end) {
			add_byte(parser, byte);
			continue;
		}
		byte = take(parser);
		int base = is_digit(byte) ? 8 : 16;
		int digits = byte == 'U' ? 8 : byte == 'u' ? 4 : byte == 'x' || is_digit(byte) ? 2 : 0;
		for (; digits > 0 && (unsigned)hex_digit_value(peek(parser, 0)) < (unsigned)base; digits--)
			parser->at++;
	}
}

static struct shell_nest *open_substitution(struct shell_parser *parser, enum shell_nest_kind kind)
{
	current_word(parser)->has_expansion = true;
	uint32_t parent = shell_grammar_command(parser, parser->top->list);
	struct shell_nest *nest = shell_grammar_push(parser, kind);
	if (nest) {
		nest->parent = parent;
		nest->substitution_line = parser->line;
	}
	return nest;
}

static void open_backquotes(struct shell_parser *parser)
{
	const char *at = parser->at, *end = parser->top->end;
	while (at < end && *at != '`')
		at += *at == '\\' && at + 1 < end ? 2 : 1;
	struct shell_nest *nest = open_substitution(parser, NEST_BACKQUOTES);
	if (nest) {
		nest->end = at;
		nest->backquote_line = parser->line;
		nest->backquoted = slice_between(parser->at, at);
	}
}

/* From bash 5.3 on, ${ command; } and ${| command; } are substitutions. */
static void open_braces(struct shell_parser *parser)
{
	if (!shell_parser_skip(parser, "|") && !is_one_of(peek(parser, 0), " \t\n")) {
		shell_grammar_push(parser, NEST_BRACES);
		return;
	}
	struct shell_nest *nest = open_substitution(parser, NEST_SUBSTITUTION);
	if (nest)
		nest->ends_at_brace = true;
}

static void read_dollar(struct shell_parser *parser, bool is_quoted)
{
	current_word(parser)->has_expansion = true;
	if (peek(parser, 1) == '(' && shell_parser_skip(parser, "("))
		shell_grammar_push(parser, NEST_PARENTHESES);
	else if (shell_parser_skip(parser, "("))
		open_substitution(parser, NEST_SUBSTITUTION);
	else if (shell_parser_skip(parser, "{"))
		open_braces(parser);
	else if (!is_quoted && shell_parser_skip(parser, "'"))
		read_escaped_quotes(parser);
	else
		shell_parser_skip(parser, "$");
}

static void read_backslash(struct shell_parser *parser, bool is_quoted)
{
	if (parser->at == parser->top->end)
		return;
	char byte = take(parser);
	if (byte == '\n')
		return;
	current_word(parser)->has_quotes = true;
	/* Backquotes take off one level of backslashes before their commands are read. */
	current_word(parser)->has_expansion |= parser->top->list->backquote_line != 0;
	if (is_quoted && !is_one_of(byte, "$`\"\\"))
		add_byte(parser, '\\');
	add_byte(parser, byte);
}

/* Handles the bytes that have the same meaning in every part of a word. */
static void read_word_byte(struct shell_parser *parser, char byte, bool is_quoted)
{
	if (byte == '\\') {
		read_backslash(parser, is_quoted);
	} else if (byte == '$') {
		read_dollar(parser, is_quoted);
	} else if (byte == '`') {
		open_backquotes(parser);
	} else if (byte == '\'' && !is_quoted) {
		read_single_quotes(parser);
	} else if (byte == '"' && !is_quoted) {
		current_word(parser)->has_quotes = true;
		shell_grammar_push(parser, NEST_DOUBLE_QUOTES);
	} else {
		add_byte(parser, byte);
	}
}

/* Shells disagree about "${name:-it's}". A single quote counts as an apostrophe unless it closes soon. */
static bool is_apostrophe(const struct shell_parser *parser)
{
	if (parser->top[-1].kind != NEST_DOUBLE_QUOTES && parser->top[-1].kind != NEST_HEREDOC)
		return false;
	const char *limit = parser->at + MIN(parser->top->end - parser->at, 200);
	return !memchr(parser->at, '\'', (size_t)(line_end(parser->at, limit) - parser->at));
}

static void step_in_word(struct shell_parser *parser)
{
	enum shell_nest_kind kind = parser->top->kind;
	char byte = take(parser);
	if ((kind == NEST_DOUBLE_QUOTES && byte == '"') || (kind == NEST_BRACES && byte == '}') ||
	    (kind == NEST_PARENTHESES && byte == ')'))
		shell_grammar_pop(parser);
	else if (kind == NEST_PARENTHESES && byte == '(')
		shell_grammar_push(parser, NEST_PARENTHESES);
	else if (kind == NEST_PARENTHESES && byte == '#' && is_one_of(parser->at[-2], " \t\n("))
		parser->at = line_end(parser->at, parser->top->end);
	else if (kind != NEST_BRACES || byte != '\'' || !is_apostrophe(parser))
		read_word_byte(parser, byte, kind == NEST_DOUBLE_QUOTES || kind == NEST_HEREDOC);
}

/* Returns the start of the line that holds the delimiter, and stores its number in `line`. */
static const char *find_delimiter(const struct shell_parser *parser, const struct shell_heredoc *heredoc,
                                  uint32_t *line)
{
	const char *at = parser->at, *end = parser->top->end;
	for (*line = parser->line; at < end; ++*line) {
		struct slice text = slice_between(at, line_end(at, end));
		while (heredoc->is_indented && slice_starts_with(text, "\t"))
			text = slice_drop(text, 1);
		if (shell_hash(text) == heredoc->delimiter_hash)
			break;
		at = slice_end(text) + (slice_end(text) < end);
	}
	return at;
}

static void skip_line(struct shell_parser *parser)
{
	parser->at = line_end(parser->at, parser->top->end);
	if (parser->at < parser->top->end)
		take(parser);
}

/* Skips the pending here-documents, up to the first one that has to be searched for substitutions. */
static void read_heredocs(struct shell_parser *parser)
{
	while (parser->heredoc_count) {
		struct shell_heredoc heredoc = parser->heredocs[0];
		memmove(parser->heredocs, parser->heredocs + 1, --parser->heredoc_count * sizeof(heredoc));
		uint32_t line;
		const char *end = find_delimiter(parser, &heredoc, &line);
		parser->script->commands.items[heredoc.command].last_line = line;
		shell_parser_statement(parser)->last_line = line;
		if (!heredoc.is_literal) {
			struct shell_nest *nest = shell_grammar_push(parser, NEST_HEREDOC);
			if (nest) {
				nest->end = end;
				nest->command = heredoc.command;
			}
			return;
		}
		parser->at = end;
		parser->line = line;
		skip_line(parser);
	}
}

/* Whether a parenthesis belongs to a word: an array, an extended glob or arithmetic. */
static bool is_word_parenthesis(const struct shell_parser *parser)
{
	const struct shell_nest *list = parser->top;
	if (list->word.start)
		return is_one_of(parser->at[-1], "=@?*+!");
	return peek(parser, 1) == '(' && (list->expects == EXPECT_COMMAND || list->expects == EXPECT_LOOP_WORD);
}

static void read_unquoted(struct shell_parser *parser)
{
	struct shell_word *word = &parser->top->word;
	if (!word->start) {
		shell_grammar_begin_token(parser);
		*word = (struct shell_word){.start = parser->at, .line = parser->line};
	}
	char byte = take(parser);
	word->has_expansion |= is_one_of(byte, "*?[{~(");
	if (byte == '(')
		shell_grammar_push(parser, NEST_PARENTHESES);
	else if (is_one_of(byte, "<>") && shell_parser_skip(parser, "("))
		open_substitution(parser, NEST_SUBSTITUTION);
	else
		read_word_byte(parser, byte, false);
}

static void step_in_list(struct shell_parser *parser)
{
	char byte = *parser->at;
	bool is_in_word = parser->top->word.start;
	if (shell_parser_skip(parser, "\\\n")) {
		parser->line++;
	} else if (byte == '}' && !is_in_word && parser->top->ends_at_brace &&
	           parser->top->expects == EXPECT_COMMAND) {
		parser->at++;
		shell_grammar_pop(parser);
	} else if (byte == '#' && !is_in_word) {
		parser->at = line_end(parser->at, parser->top->end);
	} else if (!is_one_of(byte, " \t\n;&|()<>") || (byte == '(' && is_word_parenthesis(parser)) ||
	           (is_one_of(byte, "<>") && peek(parser, 1) == '(')) {
		read_unquoted(parser);
	} else if (is_in_word) {
		shell_grammar_end_word(parser);
	} else if (byte == '\n') {
		shell_grammar_end_line(parser);
		take(parser);
		read_heredocs(parser);
	} else if (byte == ' ' || byte == '\t') {
		parser->at++;
	} else {
		shell_grammar_read_operator(parser);
	}
}

/* The text of the innermost nest has run out. Returns false at the end of the script. */
static bool close_nest(struct shell_parser *parser)
{
	enum shell_nest_kind kind = parser->top->kind;
	if (kind < NEST_HEREDOC && parser->top->word.start) {
		shell_grammar_end_word(parser);
		return true;
	}
	shell_grammar_pop(parser);
	if (kind == NEST_BACKQUOTES) {
		shell_parser_skip(parser, "`");
	} else if (kind == NEST_HEREDOC) {
		skip_line(parser);
		read_heredocs(parser);
	}
	return kind != NEST_SCRIPT;
}

void shell_script_parse(struct shell_script *script, struct slice text)
{
	script->commands.count = script->words.count = script->functions.count = script->statements.count = 0;
	script->has_helper_function = false;
	/* The parser is not zeroed, because it is large and bash's current command is parsed at every fork. */
	struct shell_parser parser;
	parser.script = script;
	parser.at = text.data;
	parser.line = 1;
	parser.has_given_up = parser.is_in_statement = parser.expects_operand = false;
	parser.pending_function = SHELL_NONE;
	parser.heredoc_count = parser.argument_variables.count = 0;
	memset(&parser.open_words, 0, sizeof(parser.open_words));
	parser.top = parser.nests;
	*parser.top = (struct shell_nest){.end = slice_end(text),
	                                  .list = parser.top,
	                                  .parent = SHELL_NONE,
	                                  .function = SHELL_NONE,
	                                  .command = SHELL_NONE,
	                                  .last_command = SHELL_NONE};

	while (!parser.has_given_up && script->commands.count + script->statements.count < MAX_COMMANDS) {
		if (parser.at == parser.top->end) {
			if (!close_nest(&parser))
				break;
		} else if (parser.top->kind < NEST_HEREDOC) {
			step_in_list(&parser);
		} else {
			step_in_word(&parser);
		}
	}
	VECTOR_FREE(&parser.open_words);
}
