/*
 * Shares one struct exec_context among all the execs that began in the same setting. Each is reference-counted,
 * so it lasts as long as any of its execs and no longer.
 */
#pragma once
#include "base/arena.h"
#include "base/map.h"
#include "model/exec.h"

/** All zeroes is ready for use. */
struct contexts {
	struct map by_content; /* it holds each context, and a sweep releases those that nothing else holds */
	size_t sweep_count;    /* the size at which the next sweep is due */
	struct buffer key;
	bool has_scripts;    /* until one has frames, there is nothing to inherit */
	struct arena *arena; /* if set, contexts are allocated there and last as long as it does */
};

/**
 * Returns a context with this content, which the caller must release. It inherits what `before`, the same
 * exec's context so far, inherited. `before` may be NULL.
 */
const struct exec_context *contexts_obtain(struct contexts *contexts, const struct event_context *content,
                                           const struct exec_context *before);
/** Returns the first context of an exec, which has only the site and target of `above`. Both may be NULL. */
const struct exec_context *contexts_inherit(struct contexts *contexts, const struct exec_context *above);
void contexts_deinit(struct contexts *contexts);

/* Both allow NULL. */
const struct exec_context *context_retain(const struct exec_context *context);
void context_release(const struct exec_context *context);
