/*
 * The simple commands of a shell script: where each one is, and enough of its words to recognise it.
 *
 * A shell's own idea of its line is often wrong, so the readers of bash and dash look for the running command
 * in this list. Any bytes can be parsed. Syntax that is not understood loses commands, and so only sites.
 */
#pragma once
#include <stdint.h>

#include "base/slice.h"
#include "base/vector.h"

/** The index that means no command, or no function. */
#define SHELL_NONE UINT32_MAX
/** The hash of a word that has an expansion, and so may become any number of arguments. */
#define SHELL_ANY_WORDS 0

enum shell_command_kind {
	SHELL_SIMPLE,
	SHELL_EVAL,
	SHELL_SOURCE,
	/* These two run no program, but may hold substitutions. */
	SHELL_HEAD,         /* the words of `for`, `case`, `[[ ]]` or `(( ))` */
	SHELL_REDIRECTIONS, /* on their own, or after a compound command */
};

struct shell_command {
	enum shell_command_kind kind;
	uint32_t first_line, last_line; /* with its here-documents */
	uint32_t backquote_line;        /* where the backquotes around it open, or 0 */
	struct slice backquoted;        /* the text between the backquotes, unless a $(...) is nearer */
	uint32_t substitution_line;     /* where the nearest substitution of any kind around it opens, or 0 */
	uint32_t group_line;            /* where the subshell or compound command that it ends opens, or 0 */
	uint32_t parent;                /* the command that holds the substitution that it is in */
	uint32_t function;              /* the innermost enclosing function */
	uint32_t signature; /* a hash of its assignments and words, without substitutions and redirections */
	uint32_t first_word, word_count; /* from the program on */
	struct slice program;            /* as typed; empty if it has an expansion */
	bool is_exec;                    /* it starts with `exec` */
	bool has_prefix;                 /* `exec` or `command`, after which the program is no function */
	bool is_last;                    /* it is the last command of its substitution or function */
	bool passes_arguments;           /* see shell_helpers.h */
	bool has_code_on_later_line; /* in a quoted word, as `eval` may have; an expansion there does not count */
};

/** The commands from index `first` up to, but not including, `end`. */
struct shell_range {
	uint32_t first, end;
};

struct shell_function {
	struct slice name;
	struct shell_range body;
	bool is_in_substitution;
};

/** What the shell reads in one go at the top level, such as a line or a whole `if`. */
struct shell_statement {
	uint64_t first_line;
	uint32_t last_line, first_command;
	/*
	 * The lines on which its first subshell and its first piped subshell close, or 0. See `enum bash_drift`.
	 */
	uint32_t subshell_line, piped_subshell_line;
};

/** All zeroes is an empty one. Its slices point into the text that was parsed. */
struct shell_script {
	VECTOR(struct shell_command) commands; /* in the order in which they begin */
	VECTOR(uint32_t) words;                /* hashes; of a program, that of its base name */
	VECTOR(struct shell_function) functions;
	VECTOR(struct shell_statement) statements;
	bool has_helper_function; /* a command in a function passes on its arguments */
};

/** Replaces the contents of `script`. */
void shell_script_parse(struct shell_script *script, struct slice text);
void shell_script_deinit(struct shell_script *script);

/** Returns the commands of the statements on these lines. A blank line belongs to the statement before it. */
struct shell_range shell_script_statements(const struct shell_script *script, uint32_t first_line,
                                           uint32_t last_line);
/** Returns the later commands that may be in this command's substitutions. Check their `parent` to be sure. */
struct shell_range shell_script_range_within(const struct shell_script *script, uint32_t index);
/** Returns the name of the enclosing function, which is empty at the top level. */
struct slice shell_script_function_of(const struct shell_script *script, const struct shell_command *command);
/** Returns the hashes of a command's words, as bytes for shell_words_match(). An `eval` matches anything. */
struct slice shell_script_words_of(const struct shell_script *script, const struct shell_command *command);

/** Words that match any arguments. */
struct slice shell_words_any(void);
/** Whether the words could expand to the arguments, each of which is followed by a NUL. */
bool shell_words_match(struct slice words, struct slice arguments);

static inline bool shell_command_spans(const struct shell_command *command, uint32_t line)
{
	return command->first_line <= line && line <= command->last_line;
}

/**
 * Hashes start from 0. A text that hashes to SHELL_ANY_WORDS, such as the empty one, only matches too much.
 */
static inline uint32_t shell_hash_add(uint32_t hash, uint32_t value)
{
	return (hash ^ value ^ 0x9e3779b9) * 16777619;
}

static inline uint32_t shell_hash(struct slice text)
{
	uint32_t hash = 0;
	for (size_t i = 0; i < text.length; i++)
		hash = shell_hash_add(hash, (unsigned char)text.data[i]);
	return hash;
}

/**
 * A word's signature hashes only its letters and digits, since shells keep quotes and expansions in forms of
 * their own. A command's signature hashes those of its words.
 */
static inline uint32_t shell_signature_add(uint32_t signature, char byte)
{
	bool counts = (byte >= '0' && byte <= '9') || ((byte | 0x20) >= 'a' && (byte | 0x20) <= 'z');
	return counts ? shell_hash_add(signature, (unsigned char)byte) : signature;
}
