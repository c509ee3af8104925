/* Names generated code from the available perf maps, and gives a hint for a runtime that wrote none. */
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
/** Records whether the stack passes through generated code that has no names at all. */
void generated_code_review(struct generated_code *code, const struct resolved_stack *stack);
void generated_code_add_hints(const struct generated_code *code, struct strings *warnings);
