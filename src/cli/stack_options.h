/* The options of every command that resolves stacks. */
#pragma once
#include "options.h"
#include "report/launch_chain.h"

/** All zeroes is the default. */
struct stack_options {
	int detail;   /* enum stack_detail */
	int unwinder; /* enum unwinder */
	const char *sysroot, *perf_map_dir, *addr2line;
	struct arguments debug_dirs;
	size_t jobs, memory_mib;
	int64_t timeout_ns;
	bool debuginfod;
};

/** --stacks and the rest. */
extern const struct option_spec stack_option_specs[];
/** Those without --stacks, for a command that prints no launch chains. */
#define symbol_option_specs (stack_option_specs + 1)

/** Call before reading the log, so that a mistyped folder is found at once. */
MUST_CHECK struct error *stack_options_check(const struct stack_options *options);
/** The result borrows from `options`. */
struct resolver_options stack_options_for_resolver(const struct stack_options *options, int64_t log_written_ns);
/** NULL if the log has no stacks or none are wanted. Add execs to it, then resolve it. */
struct resolved_launches *stack_options_launches(const struct stack_options *options,
                                                 const struct log_facts *facts);
