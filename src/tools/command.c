#include "tools/command.h"

/* A program that was started through a descriptor has its name only in argv[0]. */
static bool is_anonymous(struct slice path)
{
	return !slice_basename(path).length || slice_starts_with(path, "/proc/") ||
	       slice_starts_with(path, "/dev/fd/");
}

struct tool_command tool_command_of(const struct exec *exec)
{
	exec = exec_named(exec);
	struct tool_command command = {exec_path(exec), exec_arguments(exec), 1};
	struct slice first;
	if (slice_split(&command.arguments, '\0', &first) && is_anonymous(command.path) &&
	    !exec_argument_is_cut(exec, 0) && slice_basename(first).length)
		command.path = first;
	return command;
}
