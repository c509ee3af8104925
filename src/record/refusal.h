/* Finds out why ptrace was refused, and what the user can do about it. */
#pragma once
#include <stdint.h>
#include <sys/types.h>

#include "base/error.h"

/** Each number is UNKNOWN where the kernel does not have it. */
struct refusal {
	int code; /* errno */
	int64_t tracer_pid, yama_scope, seccomp_mode;
};

MUST_CHECK struct error *refusal_describe(struct refusal refusal);
/** Gathers the facts about a process that could not be seized, and describes them. */
MUST_CHECK struct error *refusal_explain(pid_t pid, int code);
