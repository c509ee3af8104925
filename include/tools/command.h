/* The program that an exec ran, and the arguments that it was given. */
#pragma once
#include "model/exec.h"
#include "tools/tool.h"

struct tool_command {
	struct slice path;      /* empty if the log does not show it */
	struct slice arguments; /* those after the program, each followed by a NUL */
	size_t first_index;     /* of those arguments in the exec's argv */
};

/**
 * For the interpreter of a `#!/usr/bin/env` script, it is the script's command: see exec_named(). For the
 * dynamic loader, it is the command that the loader was asked to run.
 */
struct tool_command tool_command_of(const struct exec *exec);
/** The same path. It seldom has to read the arguments, which saves masking them. */
struct slice tool_path_of(const struct exec *exec);

/** In a forest, forest_tool() is quicker. */
static inline const struct tool *tool_of(const struct exec *exec)
{
	return tool_find(slice_basename(tool_path_of(exec)));
}
