/*
 * Adds as candidates the commands that a child of bash can run without another fork: the last command of a
 * subshell, of a substitution or of a function that these call, and any command that starts with `exec`.
 */
#pragma once
#include "bash_state.h"

/** The parsed file that contains the commands. */
struct bash_source {
	const struct script_fork *fork;
	const struct bash_state *state;
	struct script_file *file;
};

/** Adds the command or, if it calls a function, the last command of that function. */
void bash_tails_add(const struct bash_source *source, const struct shell_command *command);
/** Adds the last command of each substitution in the command at `index`. */
void bash_tails_add_substitutions(const struct bash_source *source, uint32_t index);
void bash_tails_add_itself(const struct bash_source *source, const struct shell_command *command,
                           bool is_fallback);
