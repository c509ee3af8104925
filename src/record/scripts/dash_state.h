/*
 * What dash has in memory about the command that it is running. It exports no symbols, so its input is found by
 * its shape, and the command among the variables of the functions that called fork().
 */
#pragma once
#include "script_reader.h"

#define DASH_MAX_INPUT_VARIABLES 4
#define DASH_MAX_COMMANDS 32
#define DASH_MAX_SCRIPTS 16
#define DASH_MAX_CALLS 6

struct dash_layout {
	struct elf_span data; /* the range of all its global variables */
	struct elf_span code;
	uint64_t fork_slot;
	uint64_t first_input;
	uint64_t input_variables[DASH_MAX_INPUT_VARIABLES]; /* one of which points to the innermost input */
	size_t input_variable_count;
	unsigned failed_checks;
};

/** A simple command in a parse tree. */
struct dash_command {
	uint64_t node;
	uint32_t line; /* counted from the start of its file, string or backquotes */
	uint32_t signature;
	uint32_t first_stage; /* the signature of the first command of its pipeline; 0 if it is not known */
};

struct dash_commands {
	struct dash_command items[DASH_MAX_COMMANDS];
	size_t count;
	bool is_incomplete;
};

/** The commands that called the running functions and built-in commands, innermost first. */
struct dash_calls {
	struct dash_command items[DASH_MAX_CALLS];
	size_t count;
};

/** The inputs that dash is reading. A subshell closes all of them. */
struct dash_input {
	struct {
		int descriptor;
		uint32_t next_line;
	} files[DASH_MAX_SCRIPTS]; /* innermost first */
	size_t file_count;
	uint32_t string_lines; /* how far it has read any strings inside the innermost file; 0 if there are none */
};

enum script_recognition dash_state_recognise(struct elf_tables *file, void *layout);
bool dash_state_check(const struct script_fork *fork, struct buffer *why);

struct dash_input dash_state_input(const struct script_fork *fork);
/** The commands that the new process could run without another fork, and perhaps a few others. */
void dash_state_forked_commands(const struct script_fork *fork, struct dash_commands *commands);
/** False unless the innermost built-in command or function that is running is an `eval`. */
bool dash_state_running_eval(const struct script_fork *fork, struct dash_command *eval);
/** A subshell has only the calls that it has made itself. */
struct dash_calls dash_state_calls(const struct script_fork *fork);
