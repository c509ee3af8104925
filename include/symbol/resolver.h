/*
 * Resolves the stacks of one log to functions and source lines. A frame is resolved correctly or not at all:
 * the unwinder's numbers are converted to addresses, and each object is checked against the log.
 */
#pragma once
#include "addr2line/pool.h"

/** strace's two builds count addresses differently, and a log does not say which wrote it. */
enum unwinder {
	UNWINDER_AUTO,
	UNWINDER_LIBUNWIND, /* offsets in the file; return addresses. The recorder does likewise. */
	UNWINDER_LIBDW,     /* the file's own addresses; one byte back for callers */
};

/** All zeroes is the default. The strings are borrowed for the resolver's life. */
struct resolver_options {
	struct pool_options pool;
	enum unwinder unwinder;
	const char *sysroot; /* a prefix for each path in the log; file times are then not checked */
	const char *const *debug_dirs;
	size_t debug_dir_count;
	bool uses_debuginfod;
	const char *perf_map_dir; /* by default /tmp, under the sysroot */
	int64_t log_written_ns;   /* Unix time of the log file's last change, or 0 */
};

/** Where and when a stack was taken. */
struct sighting {
	int32_t pid;     /* whose perf map names its generated code, or 0 */
	int64_t time_ns; /* Unix time, or UNKNOWN */
};

struct resolver;

struct resolver *resolver_create(const struct resolver_options *options);
/** NULL is allowed. */
void resolver_destroy(struct resolver *resolver);

/**
 * Starts resolving a stack. The resolver owns the result, returns the same one for the same stack, and fills
 * it in at the next resolver_finish(). All stacks must come from one table until resolver_forget_stacks().
 */
const struct resolved_stack *resolver_add(struct resolver *resolver, const struct stack *stack,
                                          struct sighting sighting);
void resolver_finish(struct resolver *resolver);
/** Frees the finished results, so that their stacks can be freed. The cache of addresses is kept. */
void resolver_forget_stacks(struct resolver *resolver);

/** Call once, at the end: why frames stayed unresolved, and what would help. Each object is named once. */
void resolver_take_warnings(struct resolver *resolver, struct strings *warnings);
