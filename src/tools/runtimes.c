#include "tools/runtimes.h"

#include "tools/paths.h"
#include "tools/tool_options.h"

#define C_LIBRARY_OBJECTS "libc.so libc-2. libc.musl libpthread ld-linux ld-2. ld-musl- ld.so ld64.so [vdso"
#define C_LIBRARY_PREFIXES                                                                                     \
	"__libc_ __GI_ _IO_ __spawni __posix_spawn __clone __exec __wait __vfork __fork __sig _dl_ __pthread "     \
	"__run_exit"
#define C_LIBRARY_FUNCTIONS                                                                                    \
	"_start _Fork fork vfork clone clone3 system do_system popen execl execle execlp execv execve execvp "     \
	"execvpe wait waitpid wait4 pclose posix_spawn posix_spawnp spawn_process start_thread daemon"
#define RUNTIME_SOURCES                                                                                        \
	"/usr/include/ /usr/lib/gcc/ /usr/bin/../lib/gcc/ /rustc/ library/std/ library/core/ /usr/lib/go "         \
	"/usr/share/go /usr/local/go/"
#define RUNTIME_FUNCTIONS                                                                                      \
	"std:: core:: alloc:: <std:: <core:: <alloc:: __gnu_cxx:: runtime. syscall. os. os/exec."
#define RUNTIME_OBJECTS "python2 python3 libpython libjvm. libjava. libjli. libstd-"
#define JVM_PACKAGES "java. javax. jdk. sun. com.sun. kotlin. scala."
#define JVM_STUBS "Interpreter StubRoutines I2C/C2I call_stub"
/* `python -X perf` writes "py::FUNCTION:FILE". */
#define PYTHON_PREFIX "py::"

bool runtime_is_c_library(const struct frame *frame)
{
	return tool_has_any_prefix(slice_basename(frame->object), C_LIBRARY_OBJECTS);
}

bool runtime_is_c_library_function(struct slice name)
{
	return slice_is_in_list(name, C_LIBRARY_FUNCTIONS) || tool_has_any_prefix(name, C_LIBRARY_PREFIXES);
}

bool runtime_is_system_object(const struct frame *frame)
{
	return tool_has_any_prefix(frame->object, "/usr/bin/ /usr/sbin/ /usr/lib /bin/ /sbin/ /lib/ /lib64/");
}

bool runtime_is_native_library(const struct frame *frame, const struct source_location *location)
{
	return tool_has_any_prefix(location->file, RUNTIME_SOURCES) || path_is_in_package(location->file) ||
	       (!location->file.length && tool_has_any_prefix(location->function, RUNTIME_FUNCTIONS)) ||
	       tool_has_any_prefix(slice_basename(frame->object), RUNTIME_OBJECTS) ||
	       slice_find(frame->object, "/lib-dynload/") || path_is_in_package(frame->object);
}

bool runtime_is_package_script(const struct source_location *location)
{
	return path_is_in_package(slice_starts_with(location->function, PYTHON_PREFIX) ? location->function
	                                                                               : location->file);
}

/* The JVM's perf map has "TYPE package.Class.method(TYPES)", and any other name there is a stub of its own. */
static bool is_jvm_runtime(struct slice name)
{
	const char *arguments = slice_find(name, "(");
	struct slice head = arguments ? slice_between(name.data, arguments) : (struct slice){0};
	const char *space = slice_find_last(head, " ");
	bool is_method = slice_find(head, ".");
	return is_method ? tool_has_any_prefix(space ? slice_between(space + 1, arguments) : head, JVM_PACKAGES)
	                 : tool_has_any_prefix(name, JVM_STUBS);
}

bool runtime_is_builtin_script(const struct source_location *location)
{
	struct slice name = location->function;
	if (location->file.length)
		return slice_starts_with(location->file, "node:");
	if (slice_starts_with(name, PYTHON_PREFIX))
		return tool_has_any_mark(name, "/lib/python3 /lib64/python3") || slice_find(name, ":<frozen ");
	return is_jvm_runtime(name) || slice_find(name, " [System.") || slice_find(name, " [Microsoft.");
}
