/*
 * Recognises the commands of a helper such as `run() { "$@"; }`, which only pass on the arguments that their
 * function or script was given. The caller's line says more than theirs.
 */
#pragma once
#include "shell_script.h"

#define SHELL_MAX_ARGUMENT_VARIABLES 8

/** The variables that were last assigned an argument, as in `local command=$1`. All zeroes is an empty one. */
struct shell_argument_variables {
	uint32_t hashes[SHELL_MAX_ARGUMENT_VARIABLES];
	size_t count;
};

/** What the words of one command have been so far. All zeroes is the start of a command. */
struct shell_word_kinds {
	bool has_argument, has_all_arguments;
	bool has_other_expansion;
	bool has_own_word; /* a literal operand, and not an option, a number or an assignment */
};

/** Notes the next word of a command, as it is typed. `is_program` is true up to and including the program. */
void shell_helpers_add_word(struct shell_argument_variables *variables, struct shell_word_kinds *kinds,
                            struct slice word, bool is_program);

static inline bool shell_helpers_passes_arguments(struct shell_word_kinds kinds)
{
	return !kinds.has_own_word &&
	       (kinds.has_all_arguments || (kinds.has_argument && !kinds.has_other_expansion));
}

/** Whether a command passes on its arguments as a command to be run: directly, by `eval` or by a wrapper. */
bool shell_helpers_runs_arguments(const struct shell_command *command);
