/*
 * Recognises a shim: a stand-in, such as pyenv's, rustup's or asdf's, that finds the real program of the same
 * name and replaces itself with it.
 */
#pragma once
#include "tree/forest.h"

/** If the exec is a shim, the later exec of its process that is the real program; else FOREST_NONE. */
uint32_t shims_real_program(const struct forest *forest, uint32_t exec);
/**
 * By exec, for the caller to free: the shim on whose way to the real program it ran, which may be itself; or
 * FOREST_NONE.
 */
NEVER_NULL uint32_t *shims_find(const struct forest *forest);
/**
 * The exec that this one only led up to, which may be itself. It goes past shims, and past programs such as env
 * that start nothing and replace themselves. A script that runs other programs first does work of its own.
 */
uint32_t shims_skip_wrappers(const struct forest *forest, uint32_t exec);
/** The tool that a shim belongs to, such as "pyenv"; empty if the paths do not show it. */
struct slice shims_manager(const struct forest *forest, uint32_t shim);
