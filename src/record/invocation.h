/* Recovers what was passed to execve from the stack that the kernel has just built for the new program. */
#pragma once
#include "memory.h"
#include "tools/packages.h"

/** The only variables that are kept from an environment, since any other may hold a secret. */
enum known_variable {
	VARIABLE_PRELOAD = PACKAGE_VARIABLE_COUNT, /* after those of enum package_variable */
	VARIABLE_COUNT,
};

/** Start from a zeroed struct, which can be reused for each exec. */
struct invocation {
	struct buffer path;
	struct buffer variable;                     /* scratch */
	struct buffer arguments;                    /* each followed by a NUL */
	uint64_t path_address, environment_address; /* in the process; 0 if they are not known */
	size_t environment_count;
	uint64_t environment_hash;               /* of the variables that a user may have set, in any order */
	uint64_t last_hashes[256];               /* by position: most variables are those of the exec before */
	struct buffer variables[VARIABLE_COUNT]; /* their values; empty if unset */
	size_t word_size;                        /* of the program, in bytes; 0 if it is not known */
};

/**
 * The process `memory->tid` is at its exec event. A script appears as it was called, without the interpreter
 * that the kernel put in front; its argv[0] is gone by then, and its path stands in. Where the process's memory
 * is private, as that of an unreadable program is, argv[0] stands in for the path.
 */
void invocation_read(struct invocation *invocation, struct memory *memory);
void invocation_deinit(struct invocation *invocation);
