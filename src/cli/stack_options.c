#include "stack_options.h"

#include <sys/stat.h>

#define FIELD(name) offsetof(struct stack_options, name)

const struct option_spec stack_option_specs[] = {
    {"stacks", 0, OPTION_CHOICE, FIELD(detail), "short|full|none",
     "how much of the -k stacks to show for each ancestor (default: short)"},
    {"sysroot", 0, OPTION_TEXT, FIELD(sysroot), "DIR", "find the traced programs and libraries under DIR"},
    {"debug-dir", 0, OPTION_TEXTS, FIELD(debug_dirs), "DIR",
     "look for separate debug files here too; may be repeated"},
    {"debuginfod", 0, OPTION_FLAG, FIELD(debuginfod), NULL,
     "fetch missing debug files from the servers in DEBUGINFOD_URLS"},
    {"perf-map-dir", 0, OPTION_TEXT, FIELD(perf_map_dir), "DIR",
     "where the perf-PID.map files of JIT runtimes are (default: /tmp)"},
    {"unwinder", 0, OPTION_CHOICE, FIELD(unwinder), "auto|libunwind|libdw",
     "which library strace was built with (default: detect it from the frames)"},
    {"addr2line", 0, OPTION_TEXT, FIELD(addr2line), "PROGRAM",
     "use this one, such as llvm-addr2line or a cross build (default: addr2line)"},
    {"jobs", 0, OPTION_NUMBER, FIELD(jobs), "N",
     "keep up to N addr2line processes busy (default: the cores, at most 4)"},
    {"symbol-timeout", 0, OPTION_DURATION, FIELD(timeout_ns), "DURATION",
     "replace an addr2line that is silent for this long (default: 30s)"},
    {"symbol-memory", 0, OPTION_NUMBER, FIELD(memory_mib), "MIB",
     "replace one that grows past this (default: its share of half the memory)"},
    {0},
};

static struct error *check_folder(const char *option, const char *path)
{
	struct stat status;
	if (path && stat(path, &status) != 0)
		return error_errno("cannot use %s '%s'", option, path);
	if (path && !S_ISDIR(status.st_mode))
		return error_format("%s '%s' is not a folder; name one", option, path);
	return NULL;
}

struct error *stack_options_check(const struct stack_options *options)
{
	VECTOR_EACH(folder, &options->debug_dirs)
		TRY(check_folder("--debug-dir", *folder));
	TRY(check_folder("--perf-map-dir", options->perf_map_dir));
	return check_folder("--sysroot", options->sysroot);
}

struct resolver_options stack_options_for_resolver(const struct stack_options *options, int64_t log_written_ns)
{
	return (struct resolver_options){
	    .pool = {.program = options->addr2line,
	             .jobs = options->jobs,
	             .timeout_ns = options->timeout_ns,
	             .memory_cap = MIN(options->memory_mib, SIZE_MAX >> 20) << 20},
	    .uses_debuginfod = options->debuginfod,
	    .unwinder = (enum unwinder)options->unwinder,
	    .sysroot = options->sysroot,
	    .debug_dirs = options->debug_dirs.items,
	    .debug_dir_count = options->debug_dirs.count,
	    .perf_map_dir = options->perf_map_dir,
	    .log_written_ns = log_written_ns,
	};
}

struct resolved_launches *stack_options_launches(const struct stack_options *options,
                                                 const struct log_facts *facts)
{
	if (!facts->has_stacks || options->detail == STACKS_NONE)
		return NULL;
	struct resolver_options resolver_options = stack_options_for_resolver(options, facts->written_ns);
	return resolved_launches_create(&resolver_options, facts);
}
