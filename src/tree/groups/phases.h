/*
 * Splits a run into the steps that a person would name: configure, build, test, install. From the root it goes
 * down through wrappers to the first exec at which several steps matter. Each child of that one is a phase.
 */
#pragma once
#include "tree/critical_path.h"

/**
 * By exec, for the caller to free: the exec that heads its phase and names it. FOREST_NONE for those above the
 * phases.
 */
NEVER_NULL uint32_t *phases_find(const struct forest *forest, const struct critical_path *path);

/** Appends the words that distinguish `make install` from `make`, or `ci.sh test` from `ci.sh build`, each word
 * after a space.
 */
void phases_add_words(const struct forest *forest, uint32_t head, struct buffer *out);
