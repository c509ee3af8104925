/* The program that an exec ran, and the arguments that it was given. */
#pragma once
#include "model/exec.h"
#include "tools/tool.h"

struct tool_command {
	struct slice path;      /* empty if the log does not show it */
	struct slice arguments; /* those after the program, each followed by a NUL */
	size_t first_index;     /* of those arguments in the exec's argv */
};

/** For the interpreter of a `#!/usr/bin/env` script, it is the script's command: see exec_named(). */
struct tool_command tool_command_of(const struct exec *exec);

/** In a forest, forest_tool() is quicker. */
static inline const struct tool *tool_of(const struct exec *exec)
{
	return tool_find(slice_basename(tool_command_of(exec).path));
}
