/* Names for generated code from the perf maps at hand, and what to tell a user whose runtime wrote none. */
#pragma once
#include "base/idmap.h"
#include "symbol/resolver.h"

/** Set `options`, and zero the rest. */
struct generated_code {
	const struct resolver_options *options;
	struct idmap processes; /* by pid */
	unsigned hints;         /* a bit for each runtime */
};

void generated_code_deinit(struct generated_code *code);
/** The result lasts as long as `code`. */
struct source_locations generated_code_name(struct generated_code *code, int32_t pid, uint64_t address);
/** Notes whether the stack passes through generated code of which nothing has a name. */
void generated_code_review(struct generated_code *code, const struct resolved_stack *stack);
void generated_code_add_hints(const struct generated_code *code, struct strings *warnings);
