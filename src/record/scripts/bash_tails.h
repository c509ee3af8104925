/*
 * Makes choices of the commands that a child of bash can come to without another fork: the last one of a
 * subshell, a substitution or a function that these call, and any that starts with `exec`.
 */
#pragma once
#include "bash_state.h"

/** The file that the commands are in. It has been parsed. */
struct bash_source {
	const struct script_fork *fork;
	const struct bash_state *state;
	struct script_file *file;
};

/** Adds the command, or if it calls a function, what that ends with. */
void bash_tails_add(const struct bash_source *source, const struct shell_command *command);
/** Adds what the substitutions in a command end with. */
void bash_tails_add_substitutions(const struct bash_source *source, uint32_t index);
void bash_tails_add_itself(const struct bash_source *source, const struct shell_command *command,
                           bool is_fallback);
