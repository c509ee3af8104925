#include "interest.h"

static bool starts_with_any(struct slice text, const char *const *prefixes)
{
	for (; *prefixes; prefixes++)
		if (slice_starts_with(text, *prefixes))
			return true;
	return false;
}

static bool contains_any(struct slice text, const char *const *parts)
{
	for (; *parts; parts++)
		if (slice_find(text, *parts))
			return true;
	return false;
}

bool interest_is_c_library(const struct frame *frame)
{
	static const char *const names[] = {"libc.so",  "libc-2.", "libc.musl", "libpthread", "ld-linux", "ld-2.",
	                                    "ld-musl-", "ld.so",   "ld64.so",   "[vdso",      NULL};
	return starts_with_any(slice_basename(frame->object), names);
}

bool interest_is_system_object(const struct frame *frame)
{
	static const char *const folders[] = {"/usr/bin/", "/usr/sbin/", "/usr/lib", "/bin/",
	                                      "/sbin/",    "/lib/",      "/lib64/",  NULL};
	return starts_with_any(frame->object, folders);
}

/* For static programs, where the C library is not a file of its own. */
static bool is_c_library_function(struct slice name)
{
	static const char *const prefixes[] = {"__libc_", "__GI_",  "_IO_",      "__spawni",   "__posix_spawn",
	                                       "__clone", "__exec", "__wait",    "__vfork",    "__fork",
	                                       "__sig",   "_dl_",   "__pthread", "__run_exit", NULL};
	static const char *const names[] = {
	    "_start",       "_Fork",         "fork",         "vfork",   "clone",  "clone3", "system",
	    "do_system",    "popen",         "execl",        "execle",  "execlp", "execv",  "execve",
	    "execvp",       "execvpe",       "wait",         "waitpid", "wait4",  "pclose", "posix_spawn",
	    "posix_spawnp", "spawn_process", "start_thread", "daemon"};
	for (size_t i = 0; i < COUNT_OF(names); i++)
		if (slice_is(name, names[i]))
			return true;
	return starts_with_any(name, prefixes);
}

/* Where package managers put other people's code. */
static bool is_in_a_package(struct slice path)
{
	static const char *const folders[] = {"/node_modules/",
	                                      "/site-packages/",
	                                      "/dist-packages/",
	                                      "/.cargo/registry/",
	                                      "/.cargo/git/",
	                                      "/pkg/mod/",
	                                      NULL};
	return contains_any(path, folders);
}

static bool is_native_library(const struct call *call)
{
	static const char *const sources[] = {
	    "/usr/include/", "/usr/lib/gcc/", "/usr/bin/../lib/gcc/", "/rustc/",        "library/std/",
	    "library/core/", "/usr/lib/go",   "/usr/share/go",        "/usr/local/go/", NULL};
	static const char *const functions[] = {"std::",    "core::",   "alloc::",     "<std::",
	                                        "<core::",  "<alloc::", "__gnu_cxx::", "runtime.",
	                                        "syscall.", "os.",      "os/exec.",    NULL};
	static const char *const objects[] = {"python2",  "python3", "libpython", "libjvm.",
	                                      "libjava.", "libjli.", "libstd-",   NULL};
	struct slice object = call->frame->object, file = call->location->file;
	return starts_with_any(file, sources) || is_in_a_package(file) ||
	       (!file.length && starts_with_any(call->location->function, functions)) ||
	       starts_with_any(slice_basename(object), objects) || slice_find(object, "/lib-dynload/") ||
	       is_in_a_package(object);
}

/* The JVM's perf map has "TYPE package.Class.method(TYPES)", and any other name there is a stub of its own. */
static bool is_jvm_runtime(struct slice name)
{
	static const char *const packages[] = {"java.",    "javax.",  "jdk.",   "sun.",
	                                       "com.sun.", "kotlin.", "scala.", NULL};
	static const char *const stubs[] = {"Interpreter", "StubRoutines", "I2C/C2I", "call_stub", NULL};
	const char *arguments = slice_find(name, "(");
	struct slice head = arguments ? slice_between(name.data, arguments) : (struct slice){0};
	const char *space = slice_find_last(head, " ");
	bool is_method = slice_find(head, ".");
	return is_method ? starts_with_any(space ? slice_between(space + 1, arguments) : head, packages)
	                 : starts_with_any(name, stubs);
}

static enum interest interest_of_generated(const struct source_location *location)
{
	static const char *const python_runtime[] = {"/lib/python3", "/lib64/python3", ":<frozen ", NULL};
	static const char *const dotnet_runtime[] = {" [System.", " [Microsoft.", NULL};
	struct slice name = location->function;
	/* `python -X perf` writes "py::FUNCTION:FILE". */
	bool is_python = slice_starts_with(name, "py::");
	if (is_in_a_package(is_python ? name : location->file))
		return INTEREST_PACKAGE_SCRIPT;
	bool is_runtime = location->file.length ? slice_starts_with(location->file, "node:")
	                  : is_python           ? contains_any(name, python_runtime)
	                                        : is_jvm_runtime(name) || contains_any(name, dotnet_runtime);
	return is_runtime ? INTEREST_RUNTIME_SCRIPT : INTEREST_SCRIPT;
}

enum interest interest_of(const struct call *call, const struct frame *innermost)
{
	const struct source_location *location = call->location;
	if (interest_is_c_library(call->frame))
		return INTEREST_NONE;
	if (!location)
		return call->frame == innermost || !call->frame->object.length ? INTEREST_NONE : INTEREST_ADDRESS;
	bool is_static = !interest_is_c_library(innermost);
	if (slice_is(location->function, "_start") ||
	    (is_static && !location->line && is_c_library_function(location->function)))
		return INTEREST_NONE;
	if (frame_is_generated(call->frame))
		return interest_of_generated(location);
	if (is_native_library(call))
		return INTEREST_LIBRARY;
	return location->line ? INTEREST_LINE : INTEREST_NAME;
}
