/* What bash has in memory about the command that it is running. */
#pragma once
#include "script_reader.h"

#define BASH_MAX_INPUTS 64

enum bash_symbol {
	BASH_VERSION,
	BASH_LINE_NUMBER,
	BASH_PRINTED_COMMAND,
	BASH_PRINTED_OUTSIDE_TRAPS,
	BASH_GLOBAL_VARIABLES,
	BASH_FUNCTIONS,
	BASH_FUNCTION_DEFINITIONS,
	BASH_CURRENT_INPUT,
	BASH_SAVED_INPUTS,
	BASH_SYMBOL_COUNT,
};

/**
 * Some subshells at the top level of a file leave bash's line number at their closing parenthesis. It reads on
 * from there, so that every later line of the file is short by the rest of that statement.
 */
enum bash_drift {
	BASH_NEVER_DRIFTS,
	BASH_DRIFTS_AFTER_PIPES,
	BASH_DRIFTS_AFTER_ANY
};

struct bash_layout {
	uint64_t symbols[BASH_SYMBOL_COUNT];
	uint32_t array_head_offset, hash_seed;
	enum bash_drift drift;
};

/** A string that bash is running. It counts the lines of one on from where it met it, so they mean nothing. */
struct bash_input {
	enum {
		BASH_EVAL,
		BASH_SUBSTITUTION,
		BASH_OTHER_STRING
	} kind;
	uint32_t met_at_line;
};

struct bash_frame {
	struct buffer file, function; /* the latter is empty at the top level of a file */
	uint32_t line;
	bool is_in_first_script;
	/* Innermost first. Those of a function are among them; bash does not say which. */
	const struct bash_input *inputs;
	size_t input_count;
};

struct bash_state {
	struct bash_frame frames[SCRIPT_MAX_FRAMES]; /* innermost first */
	size_t frame_count;
	struct bash_input inputs[BASH_MAX_INPUTS];
};

enum script_recognition bash_state_recognise(struct elf_tables *file, void *layout);
bool bash_state_check(const struct script_fork *fork, struct buffer *why);

/** There are no frames if it cannot be read, or if no file is running. */
void bash_state_read(const struct script_fork *fork, struct bash_state *state);
void bash_state_deinit(struct bash_state *state);
/** One of the two commands that bash has written out again from its parse tree. False if it is not whole. */
bool bash_state_printed(const struct script_fork *fork, enum bash_symbol which, struct buffer *text);
/** Whether the string that bash is running ends with the text. */
bool bash_state_input_ends_with(const struct script_fork *fork, struct slice text);
/** False if there is no function of that name. */
bool bash_state_function_file(const struct script_fork *fork, struct slice name, struct buffer *file);
