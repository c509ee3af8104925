#include "tools/command.h"

#define LOADER_VALUED                                                                                          \
	"--library-path --preload --audit --argv0 --inhibit-rpath --glibc-hwcaps-prepend --glibc-hwcaps-mask"

/* A program that was started through a descriptor has its name only in argv[0]. */
static bool is_anonymous(struct slice path)
{
	return !slice_basename(path).length || slice_starts_with(path, "/proc/") ||
	       slice_starts_with(path, "/dev/fd/");
}

static bool is_loader(struct slice path)
{
	struct slice name = slice_basename(path);
	if (!name.length || name.data[0] != 'l')
		return false;
	if (slice_is_in_list(name, "linker linker64"))
		return slice_starts_with(path, "/system/") || slice_starts_with(path, "/apex/");
	return (slice_starts_with(name, "ld-") || slice_starts_with(name, "ld.so") ||
	        slice_starts_with(name, "ld64.so")) &&
	       slice_find(name, ".so");
}

/* With any other option, such as the --list that ldd gives, the loader runs nothing and keeps its own name. */
static struct tool_command skip_loader(const struct exec *exec, struct tool_command loader)
{
	struct tool_command command = loader;
	for (struct slice word; slice_split(&command.arguments, '\0', &word);) {
		size_t index = command.first_index++;
		if (!slice_starts_with(word, "-")) {
			command.path = word;
			return exec_argument_is_cut(exec, index) || !slice_basename(word).length ? loader : command;
		}
		if (slice_is_in_list(word, LOADER_VALUED))
			command.first_index += slice_split(&command.arguments, '\0', &word);
		else if (!slice_is_in_list(word, "--inhibit-cache --"))
			break;
	}
	return loader;
}

struct tool_command tool_command_of(const struct exec *exec)
{
	exec = exec_named(exec);
	struct tool_command command = {exec_path(exec), exec_arguments(exec), 1};
	struct slice first;
	if (slice_split(&command.arguments, '\0', &first) && is_anonymous(command.path) &&
	    !exec_argument_is_cut(exec, 0) && slice_basename(first).length)
		command.path = first;
	return is_loader(command.path) ? skip_loader(exec, command) : command;
}

struct slice tool_path_of(const struct exec *exec)
{
	struct slice path = exec_path(exec_named(exec));
	return is_anonymous(path) || is_loader(path) ? tool_command_of(exec).path : path;
}
