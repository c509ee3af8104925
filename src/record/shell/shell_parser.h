/* The state that shell_grammar.c and shell_lexer.c share while they parse a script. */
#pragma once
#include "base/cursor.h"
#include "shell_helpers.h"

#define SHELL_MAX_NESTING 100
#define SHELL_MAX_PENDING_HEREDOCS 16

enum shell_nest_kind {
	/* Lists of commands. */
	NEST_SCRIPT,
	NEST_SUBSTITUTION,
	NEST_BACKQUOTES,
	NEST_SUBSHELL,
	NEST_COMPOUND, /* ends with a reserved word */
	/* Parts of a word. */
	NEST_HEREDOC,
	NEST_DOUBLE_QUOTES,
	NEST_BRACES,
	NEST_PARENTHESES, /* arithmetic, an array or an extended glob */
};

/** What the next word of a list would be. */
enum shell_expectation {
	EXPECT_COMMAND,
	EXPECT_ARGUMENT,
	EXPECT_FUNCTION_NAME,
	EXPECT_LOOP_WORD,
	EXPECT_CASE_WORD,
	EXPECT_PATTERN,
	EXPECT_TEST_WORD,
};

enum shell_redirection {
	REDIRECT_NONE,
	REDIRECT_FILE,
	REDIRECT_HEREDOC,
	REDIRECT_INDENTED_HEREDOC,
};

struct shell_word {
	const char *start; /* NULL between words */
	uint32_t line;
	uint32_t hash, base_name_hash; /* without quotes */
	uint32_t signature;
	bool has_expansion, has_quotes;
};

struct shell_nest {
	enum shell_nest_kind kind;
	const char *end;         /* of the text, or of the backquotes or here-document that it is in */
	struct shell_nest *list; /* whose word and command are being read; for a list or a document, itself */
	uint32_t parent, function, backquote_line, substitution_line; /* for its commands */
	struct slice backquoted;
	uint32_t first_line;
	bool is_function_body;
	bool ends_at_brace;    /* it is bash's ${ command; } */
	bool keeps_line_count; /* subshells inside it do not make bash's line counter drift */

	struct shell_word word;
	enum shell_expectation expects;
	enum shell_redirection redirection; /* the redirection whose target is the next word */
	uint32_t command, last_command;     /* the command being read, and the last one that ended */
	uint32_t head_words;
	struct shell_word_kinds word_kinds;
	uint32_t subshell_line; /* where the command that was just read closed, if it was a subshell */
	size_t first_open_word;
};

struct shell_heredoc {
	uint32_t command, delimiter_hash;
	bool is_indented, is_literal;
};

struct shell_parser {
	struct shell_script *script;
	const char *at;
	uint32_t line;
	bool has_given_up;
	bool is_in_statement, expects_operand; /* an operand is expected after &&, || or | */
	uint32_t pending_function;             /* the function whose name has been read, but not yet its body */

	struct shell_nest nests[SHELL_MAX_NESTING], *top;
	struct shell_heredoc heredocs[SHELL_MAX_PENDING_HEREDOCS]; /* whose text starts on the next line */
	size_t heredoc_count;
	struct shell_argument_variables argument_variables; /* of the latest function */
	VECTOR(uint32_t) open_words;                        /* of the commands being read, which nest */
};

/* In shell_grammar.c. */

/** Returns NULL, and gives up, if it is too deep. */
struct shell_nest *shell_grammar_push(struct shell_parser *parser, enum shell_nest_kind kind);
void shell_grammar_pop(struct shell_parser *parser);
/** The index of the command that `list` is reading, which begins here if there is none yet. */
uint32_t shell_grammar_command(struct shell_parser *parser, struct shell_nest *list);
void shell_grammar_begin_token(struct shell_parser *parser);
void shell_grammar_end_word(struct shell_parser *parser);
/** Reads the operator that comes next in a list. */
void shell_grammar_read_operator(struct shell_parser *parser);
/** At a newline in a list. */
void shell_grammar_end_line(struct shell_parser *parser);

/** Returns the current statement, which exists as soon as a token has begun. */
static inline struct shell_statement *shell_parser_statement(const struct shell_parser *parser)
{
	return &parser->script->statements.items[parser->script->statements.count - 1];
}

static inline struct cursor shell_parser_rest(const struct shell_parser *parser)
{
	return (struct cursor){parser->at, parser->top->end};
}

static inline bool shell_parser_skip(struct shell_parser *parser, const char *text)
{
	struct cursor cur = shell_parser_rest(parser);
	bool is_there = cursor_skip(&cur, text);
	parser->at = cur.at;
	return is_there;
}
